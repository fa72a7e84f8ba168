"""Finds, for each numbered figure and table of the papers, the one of ours that answers it."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from finsilico.report.caption import Caption
from finsilico.tables import Table


class Counterparts(Table):
    """The `status` is `generated`, `impossible` for the reason in the `note`, or `missing` from this run."""

    paper: str
    item: str
    shows: str
    status: str
    file: str
    note: str


def counterparts(listing: Path, results: Path, folders: Iterable[Path]) -> Counterparts:
    """Find each counterpart, in the first of the `folders` that has one. A `file` is relative to `results`."""
    drawn: dict[str | None, str] = {}
    for table in (table for folder in folders for table in sorted(folder.glob("figures/*/*.parquet"))):
        drawn.setdefault(Caption.read(table).counterpart, table.with_suffix(".png").relative_to(results).as_posix())
    rows = pd.read_csv(listing, sep="\t", comment="#", dtype=str, keep_default_na=False)
    tables = rows["file"].where([(results / file).is_file() for file in rows["file"]])
    files = (rows["paper"] + " " + rows["item"]).map(drawn).astype("str").fillna(tables).fillna("")
    status = pd.Series("missing", rows.index).mask(rows["why_not"] != "", "impossible").mask(files != "", "generated")
    notes = rows["note"].where(status == "generated", rows["why_not"])
    return Counterparts.of(rows.assign(status=status, file=files, note=notes))

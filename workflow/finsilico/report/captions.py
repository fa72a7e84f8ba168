"""The captions of our figures, and which of the papers' figures and tables each one answers."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from finsilico.tables import Simulated, Table


class Caption(Simulated):
    """The caption of a figure, kept in its table, with the paper's figure that it answers and its place in order."""

    caption: str
    counterpart: str | None
    order: int


class Counterparts(Table):
    """The papers' figures and tables: each `generated`, `impossible` as the `note` says, or `missing` from this run."""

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

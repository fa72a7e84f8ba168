"""A pandas table with several levels of headings, out of an HDF5 file.

`pandas.read_hdf` would unpickle the file's attributes, and so run whatever they hold.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from finsilico.errors import UnusableRecording
from finsilico.io.files.arrays import dataset, names_in, text
from finsilico.io.files.limits import MAX_VALUES, check_limit, check_size
from finsilico.io.files.pickles import unpickle
from finsilico.io.readers.exports import Floats

BATCH = 4096  # rows


@dataclass(frozen=True)
class ColumnBlock:
    """Columns of one type, as [row, column]. In the table layout they are one `field` of each row."""

    headings: list[tuple[str, ...]]
    values: Any
    field: str | None = None


@dataclass(frozen=True)
class StoredTable:
    """A pandas table in an open HDF5 file, whose values are yet to be read."""

    path: Path
    blocks: list[ColumnBlock]
    index: Any

    @property
    def headings(self) -> list[tuple[str, ...]]:
        """Return each column's headings, one for each level."""
        return [heading for block in self.blocks for heading in block.headings]

    def frames(self) -> Floats:
        """Read the frame numbers, which are the table's index."""
        if self.index.dtype.kind not in "iuf":
            raise UnusableRecording(f"{self.path}: its rows are labelled images, not frames. Use the analysed video's.")
        return np.asarray(self.index[:], dtype=float)

    def columns(self, wanted: Sequence[int]) -> dict[int, Floats]:
        """Read the columns at these positions, a batch of rows at a time."""
        rows = len(self.index)
        check_limit(self.path, rows * len(wanted), MAX_VALUES, "values", "Name one body part in `point`.")
        found: dict[int, Floats] = {column: np.empty(rows) for column in wanted}
        offset = 0
        for block in self.blocks:
            own = [column for column in wanted if 0 <= column - offset < len(block.headings)]
            for start in range(0, rows if own else 0, BATCH):
                batch = block.values[start : start + BATCH]
                batch = batch[block.field] if block.field else batch
                for column in own:
                    found[column][start : start + BATCH] = batch[:, column - offset]
            offset += len(block.headings)
        return found


def stored_table(path: Path, file: Any) -> StoredTable | None:
    """Find the file's first pandas table, in either of pandas' layouts."""
    for group in file.values():
        layout = text(group.attrs.get("pandas_type", ""))
        if layout == "frame_table":
            table = dataset(path, group, "table")
            check_size(path, 1, len(table))
            fields = [name for name in table.dtype.names if name.startswith("values_block")]
            blocks = [ColumnBlock(_pickled_headings(path, table.attrs[f"{name}_kind"]), table, name) for name in fields]
            return StoredTable(path, blocks, table["index"])
        if layout == "frame" and text(group.attrs.get("axis0_variety")) == "multi":
            names = [f"block{number}" for number in range(min(group.attrs["nblocks"], 100))]
            blocks = [
                ColumnBlock(_headings(path, group, name), dataset(path, group, f"{name}_values")) for name in names
            ]
            check_size(path, 1, len(index := dataset(path, group, "axis1")))
            return StoredTable(path, blocks, index)
    return None


def _pickled_headings(path: Path, pickled: bytes) -> list[tuple[str, ...]]:
    headings = unpickle(path, io.BytesIO(pickled))
    return [tuple(str(part) if isinstance(part, str | int) else "" for part in heading) for heading in headings]


def _headings(path: Path, group: Any, block: str) -> list[tuple[str, ...]]:
    levels = []
    for level in range(group.attrs[f"{block}_items_nlevels"]):
        names = names_in(path, group, f"{block}_items_level{level}")
        levels.append([names[code] for code in dataset(path, group, f"{block}_items_label{level}", 10**6)[:]])
    return list(zip(*levels, strict=True))

"""Chosen columns of a grid as arrays, at eight bytes a value however large the file."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat

import numpy as np
from numpy.typing import NDArray

from finsilico.errors import UnusableRecording
from finsilico.io import numerals
from finsilico.io.cells import TOTALS, Grid
from finsilico.io.limits import MAX_FISH, MAX_POSITIONS, MAX_VALUES, check_limit, check_size

BATCH = 1024  # rows
SPELLINGS = 3  # of one name, such as 1, 1.0 and 1,0


@dataclass(frozen=True)
class Labels:
    """A column of text: its distinct `names` in order of appearance, and each row's index into them."""

    names: list[str]
    codes: NDArray[np.int64]


@dataclass(frozen=True)
class Columns:
    """`numbers` and `labels` are keyed by a column's position in the grid."""

    lines: NDArray[np.int64]
    numbers: dict[int, NDArray[np.float64]]
    labels: dict[int, Labels]

    def stacked(self, columns: Sequence[int]) -> NDArray[np.float64]:
        return np.column_stack([self.numbers[column] for column in columns])


def read_columns(
    grid: Grid,
    after: int,
    numbers: Sequence[int],
    labels: Sequence[int] = (),
    *,
    time: int | None = None,
    width: int | None = None,
    keep_empty: bool = False,
    fish: int | None = None,
) -> Columns:
    """The rows below line `after`.

    The column `time` may hold clock times, and no row may have more cells than `width`. With `keep_empty`, a row of
    empty cells between filled rows is kept, as NaN. The column `fish` is a label that names the animals.
    """
    parsers = dict.fromkeys(numbers, numerals.number) | ({} if time is None else {time: numerals.seconds})
    labels = [*labels] if fish is None else [*labels, fish]
    lines, values = array("q"), {column: array("d") for column in parsers}
    codes = {column: array("q") for column in labels}
    names: dict[int, dict[str, int]] = {column: {} for column in labels}
    rows, mark = _data_rows(grid, after, max([*parsers, *labels]) + 1, width, keep_empty), grid.decimal_mark
    fix = "Name one body part in `point`, or split the recording."
    while batch := list(islice(rows, BATCH)):
        lines.extend(line for line, _ in batch)
        check_limit(grid.path, len(lines), MAX_POSITIONS, "rows")
        check_limit(grid.path, len(lines) * (len(values) + len(codes)), MAX_VALUES, "values", fix)
        for column, parse in parsers.items():
            try:
                for line, cells in batch:  # noqa: B007, the message names the line
                    values[column].append(parse(cells[column], mark))
            except ValueError as error:
                raise UnusableRecording(f"{grid.place(line)}, column {column + 1}: {error}.") from None
        for column, seen in names.items():
            codes[column].extend(seen.setdefault(cells[column].strip(), len(seen)) for _, cells in batch)
            if column == fish and len(seen) > SPELLINGS * MAX_FISH:
                check_size(grid.path, len(seen), 0)
    if not lines:
        raise UnusableRecording(f"{grid.place()}: there are no rows below the header. Export it again.")
    return Columns(
        np.asarray(lines),
        {column: np.asarray(values[column]) for column in values},
        {column: Labels(list(names[column]), np.asarray(codes[column])) for column in labels},
    )


def _data_rows(
    grid: Grid, after: int, needed: int, width: int | None, keep_empty: bool
) -> Iterator[tuple[int, list[str]]]:
    """Rows of at least `needed` cells, without empty rows, comments, notes and totals."""
    last = length = previous = empty = 0
    for line, cells in grid.source():
        if line <= after or (cells and cells[0] in TOTALS):
            continue
        if not (len(cells) > 1 and cells[1].strip() and cells[0][:1] != "#") and _is_note(grid, cells):
            empty += keep_empty and last > 0 and len(cells) > 1 and not "".join(cells).strip()
            continue
        if empty:
            yield from repeat((line, [""] * needed), empty)
            empty = 0
        last, previous, length = line, length, len(cells)
        if width is not None and length > width:
            grid.check_width(line, cells, width)
        if grid.separator == " " and previous and length != previous:
            raise UnusableRecording(
                f"{grid.place(line)}: {length} cells after a row of {previous}. Spaces cannot show which cell is "
                "empty: write NaN for a lost value or, if the file was cut short, copy it again."
            )
        yield line, cells if length >= needed else cells + [""] * (needed - length)
    if grid.open_ended and length < (previous or needed):
        raise UnusableRecording(f"{grid.place(last)}: the file ends in the middle of a row. Export or copy it again.")


def _is_note(grid: Grid, cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    if not filled:
        return True
    return not grid.is_number(filled[0]) and (len(filled) == 1 or cells[0].startswith(("# ", "##")) or cells[0] == "#")

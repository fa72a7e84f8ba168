"""Proposes the columns of a table of numbers that has no header. Only `finsilico init` does so, in plain view."""

from pathlib import Path

import numpy as np

from finsilico.io.files.cells import read_grid
from finsilico.io.readers.exports import Floats

FEWEST_ROWS = 20


def _whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def _clock(values: Floats) -> str | None:
    """Tell frames or times from other columns: they stand still or advance, except where the next fish starts."""
    steps = np.diff(values)
    if np.isfinite(values).all() and (steps < 0).mean() < 0.05 and (steps > 0).any():
        return "frame" if _whole(values) else "time"
    return None


def _names_fish(values: Floats, clock: Floats) -> bool:
    """Say whether a column holds few whole numbers, none of them twice at one time."""
    rows = len(values)
    few = len(np.unique(values)) <= 2 * rows / len(np.unique(clock))
    return _whole(values) and few and len(np.unique(np.column_stack([values, clock]), axis=0)) == rows


def likely_columns(path: Path) -> tuple[str, ...]:
    """Name the leading columns, up to the first x and y. Return none if the file does not look like tracks."""
    grid = read_grid(path)
    rows = [row.cells for row in grid.head if len(row.cells) > 1 or grid.is_number(row.cells[0])]
    width = min(len(rows[0]), 4) if rows else 0
    if len(rows) < FEWEST_ROWS or width < 2 or not all(grid.is_number(cell) for row in rows for cell in row[:4]):
        return ()
    first, second = np.array([[grid.number(cell) for cell in [*row, ""][:2]] for row in rows]).T
    if width == 4 and (clock := _clock(first)) and _names_fish(second, first):
        return clock, "fish", "x", "y"
    if width == 4 and (clock := _clock(second)) and _names_fish(first, second):
        return "fish", clock, "x", "y"
    if width >= 3 and (clock := _clock(first)):
        return clock, "x", "y"
    return ("x", "y") if width == 2 and not _clock(first) else ()

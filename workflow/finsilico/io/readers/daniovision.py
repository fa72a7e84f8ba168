"""DanioVision's exports, which EthoVision XT writes: trial statistics in time bins, or raw data for each arena.

The statistics have several rows of headings (Distance moved, Center-point, Total, mm), and none above the leading
columns, which hold the trial, the arena and a bin such as Start-0:01:00. Each trial is a plate.
"""

import re

import numpy as np

from finsilico.core.activity import MOST_VALUES, mean_present
from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import Grid, Line, key
from finsilico.io.files.columns import read_columns
from finsilico.io.readers import bins
from finsilico.io.readers.bins import CM_PER, SPAN, UNKNOWN_UNIT, column_of
from finsilico.io.readers.exports import ActivityLayout, PlateExport, ReadOptions, WellSeries

DISTANCE = "Distance moved"


def _find_first_bin(grid: Grid) -> Line | None:
    """Find the first row of trial statistics: one with a span of time in a column that has no heading."""
    for index, row in enumerate(grid.head):
        if (time := _time_column(row)) and index:
            above = grid.head[index - 1].cells
            return row if len(above) > time and not above[time] else None
    return None


def _time_column(row: Line) -> int | None:
    return next((column for column, cell in enumerate(row.cells) if ":" in cell and SPAN.fullmatch(cell)), None)


def _read_statistics(grid: Grid, first: Line, options: ReadOptions) -> PlateExport:
    time = _time_column(first)
    assert time is not None
    above = [row for row in grid.head if row.line < first.line and len(row.cells) > time]
    headings = {
        column: [row.cells[column] for row in above if len(row.cells) > column and row.cells[column]]
        for column in range(max(len(row.cells) for row in above))
    }
    activity = _activity_column(grid, headings, options.activity or DISTANCE)
    variables = {c: words[-1] for c, words in headings.items() if words and key(words[0]) == "independent_variable"}
    arena = next(
        (c for c in reversed(range(time)) if not re.match(r"Subject\b", first.cells[c]) and not headings[c]), 0
    )
    trials = [column for column in range(arena) if re.match(r"Trial\b", first.cells[column])][:1]
    table = read_columns(grid, first.line - 1, [activity], [arena, time, *trials, *variables])

    starts = bins.row_starts(grid, "", table.labels[time], None)
    whole = np.array([not span.casefold().endswith("end") for span in table.labels[time]])
    unit = headings[activity][-1]
    values, unit = bins.in_cm(table.numbers[activity], unit if unit in (*CM_PER, "s") else UNKNOWN_UNIT)
    found = bins.rows_by_well(table.labels[arena], table.labels[trials[0]] if trials else None, whole)
    columns = {name: table.labels[column] for column, name in variables.items()}
    factors = bins.constant_factors(grid, columns, list(found.values()))
    wells = [
        WellSeries(name, starts[rows], values[rows], " ".join(trial.split()), levels)
        for ((trial, name), rows), levels in zip(found.items(), factors, strict=True)
    ]
    return PlateExport(unit, wells)


def _activity_column(grid: Grid, headings: dict[int, list[str]], wanted: str) -> int:
    """Find the column whose headings start with the wanted words; its total, if it also has a mean."""
    names = {column: " ".join(words) for column, words in headings.items() if words}
    matches = [column for column, name in names.items() if key(name).startswith(key(wanted))]
    if not matches:
        raise UnusableRecording(
            f"{grid.place()}: there is no column {wanted!r}. Add it to the analysis profile, "
            f"or set `activity` to one of: {'; '.join(names.values())}."
        )
    return next((column for column in matches if "total" in key(names[column])), matches[0])


def _find_raw_header(grid: Grid) -> Line | None:
    return grid.header("Trial time", "X center")


def _read_raw(grid: Grid, header: Line, options: ReadOptions) -> PlateExport:
    """Sum one arena's frames in bins. Frames in which the larva was lost count as the mean of their bin."""
    activity, time = bins.named_column(grid, header, options.activity or DISTANCE), column_of(header, "Trial time")
    assert time is not None
    units = next((row for row in grid.head if row.line > header.line), header)
    table = read_columns(grid, units.line, [activity], time=time)
    timed, length = table.numbers[time] >= 0, options.bin_length or 1.0
    bin_of = np.floor(table.numbers[time][timed] / length + 1e-6).astype(int)
    if not 0 < bin_of.max(initial=0) < MOST_VALUES:
        raise UnusableRecording(f"{grid.place()}: the trial times do not make bins of {length:g} s. Export it again.")
    frames = np.split(table.numbers[activity][timed], np.flatnonzero(np.diff(bin_of)) + 1)
    per_bin = length / np.median(np.diff(table.numbers[time][timed]))
    sums = np.array([mean_present(each, axis=0) * len(each) if len(each) > per_bin / 2 else np.nan for each in frames])
    values, unit = bins.in_cm(sums, units.cells[activity] if len(units.cells) > activity else "")
    arena = next((row.cells[1] for row in grid.head if key(row.cells[0]) == "arena_name" and row.cells[1:]), grid.sheet)
    starts = bin_of[np.r_[True, np.diff(bin_of) != 0]] * length
    return PlateExport(unit, [WellSeries(" ".join(arena.split()), starts, values)])


RAW_DATA = ActivityLayout("daniovision", _find_raw_header, _read_raw)
LAYOUTS = [RAW_DATA, ActivityLayout("daniovision", _find_first_bin, _read_statistics)]

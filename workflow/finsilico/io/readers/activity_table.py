"""Plain activity tables: long (a row per well and bin), or wide (a column per well, or a column per bin)."""

from itertools import zip_longest

import numpy as np
import pandas as pd

from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import Grid, Line, key
from finsilico.io.files.columns import read_columns
from finsilico.io.readers import bins
from finsilico.io.readers.bins import CM_PER, COUNTERS, SECONDS_PER, UNKNOWN_UNIT, column_of, is_bin
from finsilico.io.readers.exports import ActivityLayout, PlateExport, ReadOptions, WellSeries
from finsilico.io.readers.wells import looks_like_well

ANIMAL = ("larva", "fish", "fish_id", "animal", "id")
WELL = ("well", "well_id", "wells", "well_name", "position", "location", "arena", *ANIMAL)
PLATE = ("plate", "plate_id", "plate_name", "plate_number")
TIMES = (*(f"{word}_{unit}" for word in ("start", "time", "t") for unit in SECONDS_PER), "start", "start_time", "time")
TIME = (*TIMES, "t", "timestamp", *(unit for unit in SECONDS_PER if len(unit) > 2), *COUNTERS)
ACTIVITY = ("activity", "value", "distance", "distance_moved", "total_distance", "movement", "middur", "burdur")
SUMMARIES = ("mean", "average", "sum", "total", "grand_total", "sd", "sem")
NOT_WELLS = (*TIME, *SUMMARIES, "end", "clock", "zt", "date", "light", "lights", "phase")


def _find_header(grid: Grid) -> Line | None:
    """Find the first row that heads one of the three layouts. A title such as "Time: 14:00" has no bins below it."""
    for row in grid.head:
        if column_of(row, *WELL) is not None and len(_bin_columns(grid, row)) > 3:
            return row
        time = column_of(row, *TIME)
        if time is not None and len(row.cells) > 1:
            below = [other for other in _below(grid, row) if len(other.cells) > time]
            if any(is_bin(grid, other.cells[time]) and len(other.cells) <= len(row.cells) + 1 for other in below):
                return row
    return None


def _below(grid: Grid, header: Line) -> list[Line]:
    return [row for row in grid.head if row.line > header.line][:2]


def _bin_columns(grid: Grid, header: Line) -> list[int]:
    return [column for column, cell in enumerate(header.cells) if is_bin(grid, cell)]


def _read(grid: Grid, header: Line, options: ReadOptions) -> PlateExport:
    time, well = column_of(header, *TIME), column_of(header, *WELL)
    if well is None:
        assert time is not None
        return _column_per_well(grid, header, time, options)
    if time is None or len(_bin_columns(grid, header)) > 3:
        return _column_per_bin(grid, header, well, options)
    return _long(grid, header, well, time, options)


def _with_second_row(grid: Grid, header: Line) -> Line:
    """Join the headings with any second row of them: units, or start, end, middur, middur, ..."""
    second = next((row for row in _below(grid, header)[:1] if not any(is_bin(grid, cell) for cell in row.cells)), None)
    if second is None:
        return header
    return Line(second.line, [" ".join(pair).strip() for pair in zip_longest(header.cells, second.cells, fillvalue="")])


def _others(header: Line, used: list[int | None]) -> list[int]:
    return [column for column, cell in enumerate(header.cells) if cell and column not in used]


def _activity_column(grid: Grid, header: Line, free: list[int], options: ReadOptions) -> int:
    if options.activity:
        return bins.named_column(grid, header, options.activity)
    found = column_of(header, *ACTIVITY, *(f"{name}_{unit}" for name in ACTIVITY for unit in (*CM_PER, "s")))
    if found is None and len(free) != 1:
        raise UnusableRecording(
            f"{grid.place(header.line)}: it is unclear which column holds the activity. "
            f"Set `activity` in the study to one of: {', '.join(header.cells[column] for column in free)}."
        )
    return free[0] if found is None else found


def _unit(heading: str) -> str:
    last = key(heading).rpartition("_")[2]
    return last if last in CM_PER else "s" if last in ("s", "middur", "burdur") else UNKNOWN_UNIT


def _long(grid: Grid, header: Line, well: int, time: int, options: ReadOptions) -> PlateExport:
    plate = column_of(header, *PLATE)
    activity = _activity_column(grid, header, _others(header, [well, time, plate]), options)
    full = _with_second_row(grid, header)
    table = read_columns(grid, full.line, [activity], _others(header, [activity]), width=len(full.cells))
    starts = bins.row_starts(grid, full.cells[time], table.labels[time], options.bin_length)
    values, unit = bins.in_cm(table.numbers[activity], _unit(full.cells[activity]))
    found = bins.rows_by_well(table.labels[well], None if plate is None else table.labels[plate], np.isfinite(starts))
    others = {header.cells[column]: table.labels[column] for column in _others(header, [well, time, plate, activity])}
    factors = bins.constant_factors(grid, others, list(found.values()))
    wells = [
        WellSeries(name, starts[rows], values[rows], on, levels)
        for ((on, name), rows), levels in zip(found.items(), factors, strict=True)
        if key(name) not in SUMMARIES
    ]
    return PlateExport(unit, wells)


def _column_per_bin(grid: Grid, header: Line, well: int, options: ReadOptions) -> PlateExport:
    plate, timed = column_of(header, *PLATE), _bin_columns(grid, header)
    described = [column for column, cell in enumerate(header.cells) if cell and not is_bin(grid, cell)]
    table = read_columns(grid, header.line, timed, described, width=len(header.cells))
    starts = bins.bin_starts(grid, "", [header.cells[column] for column in timed], options.bin_length)
    values, names = table.stacked(timed), table.labels[well]
    others = {header.cells[column]: table.labels[column] for column in described if column not in (well, plate)}
    factors = bins.constant_factors(grid, others, list(np.arange(len(values))[:, None]))
    plates = [""] * len(values) if plate is None else list(table.labels[plate])
    wells = [
        WellSeries(name, starts, series, on, levels)
        for name, series, on, levels in zip(names, values, plates, factors, strict=True)
        if key(name) not in SUMMARIES
    ]
    return PlateExport(UNKNOWN_UNIT, wells)


def _column_per_well(grid: Grid, header: Line, time: int, options: ReadOptions) -> PlateExport:
    plate = column_of(header, *PLATE)
    candidates = [column for column in _others(header, [time, plate]) if key(header.cells[column]) not in NOT_WELLS]
    usual = [column for column in candidates if looks_like_well(header.cells[column])]
    wells = usual if 2 * len(usual) > len(candidates) else candidates
    if not wells:
        raise UnusableRecording(
            f"{grid.place(header.line)}: no column is a well. Head each with its name, such as A01."
        )
    full = _with_second_row(grid, header)
    ends = [column for column in [column_of(full, "end")] if column is not None]
    table = read_columns(
        grid, full.line, wells, [time, *ends, *([] if plate is None else [plate])], width=len(full.cells)
    )
    starts, *stops = (
        bins.row_starts(grid, full.cells[time], table.labels[column], options.bin_length) for column in [time, *ends]
    )
    whole = bins.whole_bins(starts, stops[0]) if stops else np.ones(len(starts), bool)
    values, unit = bins.in_cm(table.stacked(wells), _unit(full.cells[wells[0]]))
    plates = pd.Categorical([""] * len(starts)) if plate is None else table.labels[plate]
    found = [
        WellSeries(header.cells[column], starts[rows], series, on)
        for (_, on), rows in bins.rows_by_well(plates, None, whole).items()
        for column, series in zip(wells, values[rows].T, strict=True)
    ]
    return PlateExport(unit, found)


LAYOUTS = [ActivityLayout("table", _find_header, _read)]

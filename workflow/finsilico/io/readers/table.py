"""Plain tables: long (a row per fish and frame) or wide (a row per frame, with columns such as x1, y1, x2, y2)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from finsilico.core.arenas import finite
from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import Grid, read_grids
from finsilico.io.files.columns import ColumnData, read_columns
from finsilico.io.files.limits import check_size
from finsilico.io.readers.exports import (
    Animal,
    OfReading,
    ReadOptions,
    TrackExport,
    choose,
    doubtful,
    natural_order,
    rows_by_name,
)
from finsilico.io.readers.headings import ColumnRoles, from_columns, from_header, words_of

MIN_CONFIDENCE = 0.6
BODY_PARTS = {"head", "nose", "snout", "tail", "body", "eye", "fin"}


def recognises(path: Path) -> bool:
    """Say whether any worksheet has a header that names x and y."""
    return any(from_header(grid) for grid in read_grids(path))


def read(path: Path, options: ReadOptions) -> Iterator[TrackExport]:
    """Read each worksheet that holds tracks. With no clock, a row of empty cells is a frame with every fish lost."""
    tables = []
    for grid in read_grids(path):
        if layout := from_columns(grid, options.columns) if options.columns else from_header(grid):
            tables.append((grid, layout))
    if not tables:
        raise UnusableRecording(
            f"{path}: no header names the columns x and y, and no rows of numbers fit `columns`. For a table with no "
            "header, name its columns in the study, as in `columns: [frame, fish, x, y]`; otherwise check `format`."
        )
    for grid, layout in tables:
        yield replace(_export(grid, layout, options), arena=grid.sheet if len(tables) > 1 else None)


def _chosen_points(grid: Grid, layout: ColumnRoles, wanted: str | None) -> dict[str, list[int]]:
    """Return the columns of each fish of a wide table, or of the one point that is followed."""
    names = list(layout.points)
    if wanted is not None and names != [""]:
        parts = {name: name.split("_") for name in names if set(words_of(wanted)) <= set(name.split("_"))}
        if not parts:
            choose(grid.path, wanted, names, "point")
        rest = {name: "_".join(word for word in words if word not in words_of(wanted)) for name, words in parts.items()}
        return {rest[name]: layout.points[name] for name in parts}
    if "" in names or len(names) == 1:
        return {"": layout.points.get("", layout.points[names[0]])}
    if "fish" in layout.roles or BODY_PARTS & {word for name in names for word in name.split("_")}:
        raise UnusableRecording(f"{grid.place()}: there are several points ({', '.join(names)}). Name one in `point`.")
    return layout.points


def _export(grid: Grid, layout: ColumnRoles, options: ReadOptions) -> TrackExport:
    points, roles = _chosen_points(grid, layout, options.point), layout.roles
    scores = {point: layout.scores.get(axes[0], roles.get("confidence")) for point, axes in points.items()}
    check_size(grid.path, len(points), 0)
    columns = read_columns(
        grid,
        layout.after,
        [column for column in (*chain(*points.values()), roles.get("frame"), *scores.values()) if column is not None],
        fish=roles.get("fish"),
        time=roles.get("time"),
        width=layout.width,
        keep_empty=not roles.keys() & {"frame", "time", "fish"},
    )
    frames, times = (columns.numbers.get(roles.get(role, -1)) for role in ("frame", "time"))
    flat = not any(columns.numbers[axes[-1]][np.isfinite(columns.numbers[axes[-1]])].any() for axes in points.values())
    clock = times if frames is None else frames
    animals = []
    for point in sorted(points, key=natural_order):
        positions = columns.stacked(points[point][: 2 if flat else None])  # a 2D tracker may write a z of zero
        if (score := scores[point]) is not None:
            positions[doubtful(columns.numbers[score], options.min_confidence, MIN_CONFIDENCE)] = np.nan
        seen = finite(positions)
        for name, rows in _rows_by_fish(grid, layout, columns, seen, clock):
            own = np.arange(len(rows), dtype=float) if clock is None else None if frames is None else frames[rows]
            seconds = None if times is None else times[rows] * layout.seconds
            animals.append(Animal(name or re.sub(r"^fish_?(?=\d+$)", "", point), positions[rows], own, seconds))
    if clock is None:
        return TrackExport(animals, unit=layout.unit, notes=(OfReading.NO_CLOCK.finding(),))
    cut = "fish" in roles and _stops_in_last_fish(columns.labels[roles["fish"]].codes, clock)
    return TrackExport(animals, unit=layout.unit, stops_in_last_fish=cut)


def _stops_in_last_fish(fish: np.ndarray, clock: np.ndarray) -> bool:
    """Say whether fish are listed in turn and the last ends first. `fish` numbers them in order of appearance."""
    steps = np.diff(fish)
    return bool(steps.any() and (steps >= 0).all() and (clock[-1] < clock[:-1][steps > 0]).all())


def _rows_by_fish(
    grid: Grid, layout: ColumnRoles, columns: ColumnData, seen: np.ndarray, clock: np.ndarray | None
) -> Iterator[tuple[str, np.ndarray]]:
    def refuse(rows: np.ndarray, lack: str) -> None:
        if rows.size:
            place = grid.place(columns.lines[rows[0]])
            raise UnusableRecording(f"{place}: a position with no {lack}. Fill it in, or delete the row.")

    timed = np.ones_like(seen) if clock is None else np.isfinite(clock)
    refuse(np.flatnonzero(seen & ~timed), "frame or time")
    if "fish" not in layout.roles:
        yield "", np.flatnonzero(timed)
        return
    groups = dict(rows_by_name(grid.path, columns.labels[layout.roles["fish"]]))
    if len(groups) > 1 and (unnamed := groups.pop("", None)) is not None:
        refuse(unnamed[seen[unnamed]], "fish")
    for name, rows in groups.items():
        yield name, rows[timed[rows]]

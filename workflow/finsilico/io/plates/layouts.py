"""Finds which layout an activity file has, and reads it. The content decides, not the file's name."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from finsilico.config.larvae import LarvalSettings
from finsilico.errors import UnusableRecording
from finsilico.io.cells import Grid, Line, read_grids
from finsilico.io.plates import daniovision, table, zebralab
from finsilico.io.plates.export import PlateExport


class ActivityLayout(NamedTuple):
    find: Callable[[Grid], Line | None]
    read: Callable[[Grid, Line, LarvalSettings], PlateExport]


RAW = ActivityLayout(daniovision.find_raw_header, daniovision.read_raw)
LAYOUTS = (
    ActivityLayout(zebralab.find_header, zebralab.read),
    RAW,
    ActivityLayout(daniovision.find_first_bin, daniovision.read_statistics),
    ActivityLayout(table.find_header, table.read),
)


def layouts(path: Path) -> Iterator[tuple[Grid, ActivityLayout, Line]]:
    """Each worksheet that holds activity. Those beside raw data hold the hardware's events, and are passed over."""
    candidates: Sequence[ActivityLayout] = LAYOUTS
    for grid in read_grids(path):
        for layout in candidates:
            if row := layout.find(grid):
                yield grid, layout, row
                candidates = [layout]
                break


def read_export(files: Sequence[Path], settings: LarvalSettings) -> PlateExport:
    """The wells of one recording, which may be spread over files or worksheets."""
    parts = []
    for path in files:
        found = [layout.read(grid, row, settings) for grid, layout, row in layouts(path)]
        if not found:
            raise UnusableRecording(
                f"{path}: this is no ZebraLab or DanioVision export, and no row of headings was found. A plain table "
                "needs the columns `well`, `time` and `activity`, or `time` and one column for each well."
            )
        parts += found
    if len(units := {part.unit for part in parts}) > 1:
        raise UnusableRecording(f"{files[0]}: the activity is in {' and in '.join(sorted(units))}. Export one measure.")
    return PlateExport(parts[0].format, parts[0].unit, [well for part in parts for well in part.wells])

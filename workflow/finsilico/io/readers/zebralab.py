"""ViewPoint ZebraLab's results, in tracking or quantization mode: a row per well, bin and area."""

import numpy as np
import pandas as pd

from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import Grid, Line, key
from finsilico.io.files.columns import read_columns
from finsilico.io.readers.bins import column_of, in_cm, named_column, rows_by_well, whole_bins
from finsilico.io.readers.exports import ActivityLayout, PlateExport, ReadOptions, WellSeries
from finsilico.io.readers.wells import looks_like_well

NAMES = ("aname", "animal", "location")
# What adds up to the activity: all of the distance; or the time spent in moderate and in burst movement.
SUMS = (("inadist", "smldist", "lardist"), ("middur", "burdur"), ("actinteg",))


def _find_header(grid: Grid) -> Line | None:
    for parts in SUMS:
        if (header := grid.header("start", "end", *parts)) and column_of(header, *NAMES) is not None:
            return header
    return None


def _read(grid: Grid, header: Line, options: ReadOptions) -> PlateExport:
    at = {key(cell): column for column, cell in enumerate(header.cells)}
    if options.activity:
        summed = [named_column(grid, header, options.activity)]
    else:
        summed = next([at[part] for part in parts] for parts in SUMS if set(parts) <= set(at))
    numbers = [at[name] for name in ("start", "end", "an", "emptydur") if name in at]
    table = read_columns(grid, header.line, [*numbers, *summed], [at[name] for name in (*NAMES, "unit") if name in at])
    start, end = table.numbers[at["start"]], table.numbers[at["end"]]

    kept = np.isfinite(start) & whole_bins(start, end)
    if "an" in at:
        kept &= table.numbers[at["an"]] == 0  # area 0 is the whole well; the others are parts of it
    if not kept.any():
        raise UnusableRecording(f"{grid.place()}: no row is for a whole well (`an` = 0). Export all areas.")

    measured = key(header.cells[summed[0]])
    used = {column: labels[kept].remove_unused_categories() for column, labels in table.labels.items()}
    length = key(used[at["unit"]].categories[0]) if "unit" in at else ""
    unit = length if measured.endswith("dist") else "s" if measured.endswith("dur") else ""
    values, unit = in_cm(table.stacked(summed).sum(axis=1), unit)
    unseen = table.numbers[at["emptydur"]] > 0.99 * (end - start) if "emptydur" in at else np.zeros(len(start), bool)
    names = {at[name]: used[at[name]].categories for name in NAMES if name in at}
    location = list(names)[-1]
    cameras = len(set(map(_camera, names[location])))
    places = len(names[location]) // cameras
    well = next((c for c, own in names.items() if len(own) >= places and all(map(looks_like_well, own))), location)
    plates = pd.Categorical(table.labels[location].map(_camera)) if cameras > 1 else None
    wells = [
        WellSeries(name, start[rows], values[rows], camera, unseen=bool(unseen[rows].all()))
        for (camera, name), rows in rows_by_well(table.labels[well], plates, kept).items()
    ]
    return PlateExport(unit, wells)


def _camera(location: str) -> str:
    """Return the camera, and so the plate, of a location such as c1-001 or c2-001."""
    return location.partition("-")[0] if location[:1] == "c" and "-" in location else ""


LAYOUTS = [ActivityLayout("zebralab", _find_header, _read)]

"""ViewPoint ZebraLab's results, in tracking or quantization mode: a row per well, bin and area."""

import numpy as np

from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import Grid, Line, key
from finsilico.io.files.columns import TextColumn, read_columns
from finsilico.io.readers.bins import column_of, in_cm, named_column, rows_by_well, whole_bins
from finsilico.io.readers.exports import PlateExport, ReadOptions, WellSeries
from finsilico.io.readers.wells import looks_like_well

NAMES = ("aname", "animal", "location")
# What adds up to the activity: all of the distance; or the time spent in moderate and in burst movement.
SUMS = (("inadist", "smldist", "lardist"), ("middur", "burdur"), ("actinteg",))


def find_header(grid: Grid) -> Line | None:
    for parts in SUMS:
        if (header := grid.header("start", "end", *parts)) and column_of(header, *NAMES) is not None:
            return header
    return None


def read(grid: Grid, header: Line, options: ReadOptions) -> PlateExport:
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
    length = key(_used(table.labels[at["unit"]], kept).names[0]) if "unit" in at else ""
    unit = length if measured.endswith("dist") else "s" if measured.endswith("dur") else ""
    values, unit = in_cm(table.stacked(summed).sum(axis=1), unit)
    unseen = table.numbers[at["emptydur"]] > 0.99 * (end - start) if "emptydur" in at else np.zeros(len(start), bool)

    labels = [_used(table.labels[at[name]], kept) for name in NAMES if name in at]
    cameras = _cameras(labels[-1])
    places = len(labels[-1].names) // (len(cameras.names) if cameras else 1)
    names = next((c for c in labels if len(c.names) >= places and all(map(looks_like_well, c.names))), labels[-1])
    wells = [
        WellSeries(name, start[rows], values[rows], camera, unseen=bool(unseen[rows].all()))
        for camera, name, rows in rows_by_well(names, cameras, kept)
    ]
    return PlateExport(unit, wells)


def _used(labels: TextColumn, kept: np.ndarray) -> TextColumn:
    """Without the names that only rows of units or totals have."""
    used = np.unique(labels.codes[kept])
    return TextColumn(
        [labels.names[code] for code in used], np.searchsorted(used, labels.codes).clip(max=len(used) - 1)
    )


def _cameras(locations: TextColumn) -> TextColumn | None:
    """Each row's camera, and so its plate, if the locations are on several: c1-001, c2-001."""
    prefixes = [name.partition("-")[0] if name[:1] == "c" and "-" in name else "" for name in locations.names]
    names, codes = np.unique(prefixes, return_inverse=True)
    return TextColumn(names.tolist(), codes[locations.codes]) if len(names) > 1 else None

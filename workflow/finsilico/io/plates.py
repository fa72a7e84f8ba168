"""From what an instrument exports, and a plate map, to the activity of wells, where each lies and what it holds."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity, on_grid
from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import key
from finsilico.io.plate_maps import WellLabel, read_plate_map
from finsilico.io.readers.exports import PlateExport, WellSeries
from finsilico.io.readers.wells import Well, aliases, place, spelling
from finsilico.tables import Table

MOST_WELLS = 50_000


class WellLevels(Table):
    """Each well's level of each factor that an activity file or a plate map gives."""

    recording: str
    fish: str
    factor: str
    level: str


@dataclass(frozen=True)
class Plates:
    """A recording, which may span several plates. Both tables have a row per well of `activity`, indexed by `fish`.

    `wells` has plate, well, row and column (from 1), and unseen. `levels` has a column per factor, from the activity
    file and the plate map, empty where none is given. `absent` are the plate map's wells that have no activity.
    """

    activity: Activity
    wells: pd.DataFrame
    levels: pd.DataFrame
    absent: tuple[str, ...] = ()

    def listed(self, recording: str) -> WellLevels:
        """Return `levels` with a row for each well and factor."""
        return WellLevels.of((recording, *place, level) for place, level in self.levels.stack().items())


def on_plates(
    recording: str, path: Path, export: PlateExport, plate_map: Path | None, settings: LarvalSettings
) -> Plates:
    """Put the wells that were exported from `path` on their plates and on even bins, and label them."""
    if not 0 < len(export.wells) <= MOST_WELLS:
        raise UnusableRecording(f"{path}: {len(export.wells):,} wells were found. Check the column of wells.")
    if not all(series.name for series in export.wells):
        raise UnusableRecording(f"{path}: some rows name no well. Name it in every row, and delete rows of totals.")
    placed = _place_wells(export.wells)
    several = len(placed) > 1
    own = settings.plate or recording
    rows = {
        f"{plate}:{well.name}" if several else well.name: (plate, well, parts)
        for plate, wells in placed.items()
        for well, parts in wells.items()
    }
    # Plates that a file numbers 1, 2, 3 are not those that another file numbers so.
    wells = pd.DataFrame(
        [(f"{own}:{plate}" if several else own, well.name, well.row, well.column) for plate, well, _ in rows.values()],
        index=pd.Index(rows, name="fish"),
        columns=["plate", "well", "row", "column"],
    ).astype({"row": "Int64", "column": "Int64"})
    wells[["row", "column"]] += 1
    wells["unseen"] = [all(series.unseen for series in parts) for _, _, parts in rows.values()]
    activity = _activity(export, {fish: parts for fish, (_, _, parts) in rows.items()}, path)
    levels = {fish: dict(parts[0].factors) for fish, (_, _, parts) in rows.items()}
    absent: tuple[str, ...] = ()
    if plate_map is not None:
        entries = read_plate_map(plate_map, unnamed=settings.classify or "group")
        names = {plate: aliases(list(wells)) for plate, wells in placed.items()}
        absent = _apply_map(entries, names, own, levels, plate_map)
    return Plates(activity, wells, pd.DataFrame(list(levels.values()), wells.index, dtype="str").fillna(""), absent)


def _place_wells(found: Sequence[WellSeries]) -> dict[str, dict[Well, list[WellSeries]]]:
    """Group the series by plate and well, with the wells in reading order where their places are known."""
    parts: dict[str, dict[str, list[WellSeries]]] = defaultdict(lambda: defaultdict(list))
    for series in found:
        parts[series.plate][spelling(series.name)].append(series)
    placed = {}
    for plate, wells in sorted(parts.items()):
        pairs = zip(place([same[0].name for same in wells.values()]), wells.values(), strict=True)
        placed[plate] = dict(sorted(pairs, key=lambda pair: (pair[0].row or 0, pair[0].column or 0)))
    return placed


def _activity(export: PlateExport, wells: Mapping[str, list[WellSeries]], path: Path) -> Activity:
    times = np.unique(np.concatenate([np.unique(series.time) for series in export.wells]))
    bin_of, start, bin_length = on_grid(times, len(wells), path)
    values = np.full((len(wells), bin_of.max() + 1), np.nan)
    for row, (fish, parts) in zip(values, wells.items(), strict=True):
        time, given = np.concatenate([p.time for p in parts]), np.concatenate([p.values for p in parts])
        time, given = time[~np.isnan(given)], given[~np.isnan(given)]
        if (wrong := (given < 0) | np.isinf(given)).any():
            raise UnusableRecording(
                f"{path}: well {fish} has the activity {given[wrong][0]:g} at {time[wrong][0]:g} s. "
                "Activity is never negative or infinite: export it without a baseline taken off, or empty the cell."
            )
        bins = bin_of[np.searchsorted(times, time)]
        row[bins] = given
        if (twice := row[bins] != given).any():
            raise UnusableRecording(
                f"{path}: well {fish} has two different values at {time[twice][0]:g} s. "
                "Give each plate or trial its own file, or tell the plates apart in a column `plate`."
            )
    return Activity(tuple(wells), values, start, bin_length, export.unit)


def _plate_key(name: str) -> str:
    """Give one spelling to 2, Plate 2, plate02 and Trial 2."""
    return re.sub(r"^(plate|box|trial)?_?0*(?=.)", "", key(name))


def _apply_map(
    entries: list[WellLabel], names: dict[str, dict[str, str]], own: str, levels: dict[str, dict[str, str]], path: Path
) -> tuple[str, ...]:
    """Add the map's levels to `levels`, and return the wells that only the map has."""
    shared = len({entry.plate for entry in entries}) > 1
    absent, matched = {}, False
    for entry in entries:
        for plate, known in names.items():
            called = {_plate_key(plate)} if len(names) > 1 else {_plate_key(plate), _plate_key(own)}
            elsewhere = entry.plate and (shared or len(names) > 1) and _plate_key(entry.plate) not in called
            if elsewhere or not entry.level:
                continue
            if (well := known.get(spelling(entry.well))) is None:
                absent[entry.well] = entry.level
                continue
            matched, given = True, levels[f"{plate}:{well}" if len(names) > 1 else well]
            if given.get(entry.factor, "") not in ("", entry.level):
                raise UnusableRecording(
                    f"{entry.place}: well {entry.well} is {entry.level!r} here, but its {entry.factor} "
                    f"was already given as {given[entry.factor]!r}. Correct one of them."
                )
            given[entry.factor] = entry.level
    if not matched and any(entry.level for entry in entries):
        ours = list(levels)[:2]
        raise UnusableRecording(
            f"{path}: none of its wells ({entries[0].well}, ...) is on plate {own} ({', '.join(ours)}, ...). "
            "Check that this is the right plate map, and that it names wells and plates as the activity file does."
        )
    return tuple(absent)

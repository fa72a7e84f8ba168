"""Tells larval activity and plate maps from other files, and proposes the keys of their study."""

import re
from dataclasses import dataclass
from pathlib import Path

from finsilico.errors import UnusableRecording
from finsilico.io.files.cells import key
from finsilico.io.plate_maps import read_plate_map
from finsilico.io.readers.bins import UnknownBinLength
from finsilico.io.readers.daniovision import RAW_DATA
from finsilico.io.readers.exports import ReadOptions
from finsilico.io.readers.wells import PLATE_COLUMNS, looks_like_well
from finsilico.io.registry import activity_sheets, plate_export

FEWEST_WELLS = min(PLATE_COLUMNS)
MOST_TANKS = 23  # up to this many of EthoVision's "Arena 1", "Arena 2", ... are taken for tanks, not wells
COORDINATE = re.compile(r"(^|_|pos|\d)y(\d*|_.*|pos.*)$")  # a table with a y column holds tracks


@dataclass(frozen=True)
class PlateFile:
    """A file of larval activity. With `numbered_bins`, only the user knows how long a bin is."""

    format: str
    numbered_bins: bool
    summary: str


def recognise_plate(path: Path, *others: Path) -> PlateFile | None:
    """Describe the file if it holds, with the `others` of its trial, the activity of the wells of a plate."""
    numbered_bins = False
    try:
        layout, _, header = next(activity_sheets(path))
        if not (raw := layout is RAW_DATA) and any(COORDINATE.search(key(cell)) for cell in header.cells):
            return None
        try:
            export = plate_export([path, *others], ReadOptions())
        except UnknownBinLength:
            export = plate_export([path, *others], ReadOptions(bin_length=1))
            numbered_bins = True
    except (StopIteration, UnusableRecording):
        return None
    wells = {(series.plate, series.name) for series in export.wells}
    if len(wells) < FEWEST_WELLS or (raw and not all(looks_like_well(name) for _, name in wells)):
        return None
    if raw and len(wells) <= MOST_TANKS and any(key(name).startswith("arena") for _, name in wells):
        return None
    summary = f"larval activity of {len(wells)} wells in {len(export.wells[0].time):,} bins"
    return PlateFile(layout.format, numbered_bins, summary)


def plate_map_factors(path: Path) -> list[str]:
    """List the factors that a plate map gives. Any other file gives none."""
    try:
        entries = [] if any(activity_sheets(path)) else read_plate_map(path, unnamed="group")
    except UnusableRecording:
        return []
    each_once = len({(entry.plate, entry.well, entry.factor) for entry in entries}) == len(entries)
    named_like_wells = all(looks_like_well(entry.well) for entry in entries)
    return list(dict.fromkeys(e.factor for e in entries)) if each_once and named_like_wells else []

"""Every format that can be read, and the first step of a recording's way in: from its files to what they export."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from finsilico.errors import InputError, UnusableRecording
from finsilico.io.files.cells import Grid, Line, read_grids, reading, signature
from finsilico.io.files.limits import check_size
from finsilico.io.readers import (
    activity_table,
    daniovision,
    deeplabcut,
    ethovision,
    idtracker,
    idtrackerai,
    sleap,
    table,
    toxtrac,
    trex,
    zebralab,
)
from finsilico.io.readers.exports import PlateExport, ReadOptions, TrackExport, natural_order


class TrackReader(NamedTuple):
    """`format` is the study's key. `companion` finds a file that `read` opens beside the one that it is given.

    If the tracker writes a file for each animal, the first group of `animal_in_name` finds it in a file's stem.
    """

    format: str
    recognises: Callable[[Path], bool]
    read: Callable[[Path, ReadOptions], Iterator[TrackExport]]
    companion: Callable[[Path], Path | None] = lambda path: None
    animal_in_name: re.Pattern[str] | None = None


class ActivityReader(NamedTuple):
    """`recognises` finds the row of a worksheet at which `read` starts. The content decides, not the study's key."""

    format: str
    recognises: Callable[[Grid], Line | None]
    read: Callable[[Grid, Line, ReadOptions], PlateExport]


# Readers are tried in this order. Most exports are also plain tables, so those come last.
READERS = (
    TrackReader("deeplabcut", deeplabcut.recognises, deeplabcut.read),
    TrackReader("ethovision", ethovision.recognises, ethovision.read, animal_in_name=ethovision.ANIMAL_IN_NAME),
    TrackReader("idtracker", idtracker.recognises, idtracker.read),
    TrackReader("idtrackerai", idtrackerai.recognises, idtrackerai.read, idtrackerai.companion),
    TrackReader("sleap", sleap.recognises, sleap.read),
    TrackReader("toxtrac", toxtrac.recognises, toxtrac.read, toxtrac.companion),
    TrackReader("trex", trex.recognises, trex.read, animal_in_name=trex.ANIMAL_IN_NAME),
    TrackReader("table", table.recognises, table.read),
    ActivityReader("zebralab", zebralab.find_header, zebralab.read),
    ActivityReader("daniovision", daniovision.find_raw_header, daniovision.read_raw),
    ActivityReader("daniovision", daniovision.find_first_bin, daniovision.read_statistics),
    ActivityReader("table", activity_table.find_header, activity_table.read),
)
TRACKERS = {reader.format: reader for reader in READERS if isinstance(reader, TrackReader)}


def matching_files(pattern: Path) -> list[Path]:
    """The file of this name or, if there is none, the files that match it as a pattern."""
    if pattern.is_file():
        return [pattern]
    folder = next(parent for parent in pattern.parents if parent.is_dir())  # its name may hold brackets
    found = (folder / name for name in glob.glob(str(pattern.relative_to(folder)), root_dir=folder))  # noqa: PTH207
    return sorted((path for path in found if path.is_file()), key=lambda path: natural_order(str(path)))


def companion_files(format: str, files: Sequence[Path]) -> list[Path]:
    """Return the files beside these that the reader also opens, such as one that holds the frame rate."""
    return sorted({found for path in files if (found := TRACKERS[format].companion(path))})


def recognise(path: Path) -> str | None:
    """Return the format of a file of tracks, by its content."""
    for reader in TRACKERS.values():
        with suppress(InputError), reading(path):
            if reader.recognises(path):
                return reader.format
    return None


def activity_sheets(path: Path) -> Iterator[tuple[ActivityReader, Grid, Line]]:
    """Find each worksheet that holds activity. Those beside raw data, of the hardware's events, are passed over."""
    readers = [reader for reader in READERS if isinstance(reader, ActivityReader)]
    for grid in read_grids(path):
        for reader in readers:
            if row := reader.recognises(grid):
                yield reader, grid, row
                readers = [reader]
                break


def track_exports(format: str, files: Sequence[Path], options: ReadOptions) -> list[tuple[Path, TrackExport]]:
    """Read everything in a tracker's files: an export for each arena or worksheet of each."""
    found: list[tuple[Path, TrackExport]] = []
    for path in files:
        signature(path)
        with reading(path):
            found += [(path, export) for export in TRACKERS[format].read(path, options)]
        held = [animal for _, export in found for animal in export.animals]
        check_size(path, len(held), sum(len(animal.positions) for animal in held) / max(len(held), 1))
    return found


def plate_export(files: Sequence[Path], options: ReadOptions) -> PlateExport:
    """Read the wells of one recording, which may be spread over files or worksheets."""
    parts = []
    for path in files:
        if not (found := [reader.read(grid, row, options) for reader, grid, row in activity_sheets(path)]):
            raise UnusableRecording(
                f"{path}: this is no ZebraLab or DanioVision export, and no row of headings was found. A plain table "
                "needs the columns `well`, `time` and `activity`, or `time` and one column for each well."
            )
        parts += found
    if len(units := {part.unit for part in parts}) > 1:
        raise UnusableRecording(f"{files[0]}: the activity is in {' and in '.join(sorted(units))}. Export one measure.")
    return PlateExport(parts[0].unit, [well for part in parts for well in part.wells])

"""Tracks that are not one fish each: doubled rows, empty tracks, and one fish under several names."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from finsilico.core.arenas import finite
from finsilico.errors import UnusableRecording
from finsilico.io.readers.exports import Animal, Floats, OfReading, TrackExport

MOST_DOUBLED = 0.05  # of a track's rows; with more, the track holds several animals


def one_row_per_frame(path: Path, rows: np.ndarray, clock: Floats) -> np.ndarray:
    """Keep the first of the `rows` that share a frame or a time. Refuse a track with many such rows."""
    rows = rows[np.isfinite(clock[rows])]
    kept = rows[np.unique(clock[rows], return_index=True)[1]]
    if len(rows) - len(kept) > 1 + MOST_DOUBLED * len(rows):
        raise UnusableRecording(
            f"{path}: {len(rows) - len(kept)} rows repeat a frame of the same track, so the file holds several videos "
            "or animals that were not told apart. Run the tracker's identity tracking, and export one video per file."
        )
    return kept


def without_empty_tracks(export: TrackExport) -> TrackExport:
    """Drop the empty tracks that a tracker writes when it is told to expect more animals than there are."""
    empty = [animal.name for animal in export.animals if not _seen(animal).any()]
    if len(empty) in (0, len(export.animals)):
        return export
    note = OfReading.EMPTY_TRACKS.finding(tracks=empty)
    return replace(export, animals=[a for a in export.animals if a.name not in empty], notes=(*export.notes, note))


def joined_fragments(export: TrackExport) -> TrackExport:
    """Join tracks that never share a frame as one fish: a tracker starts a new track when it finds a fish again."""
    animals, seen = export.animals, [_seen(animal) for animal in export.animals]
    clocks = [animal.times if animal.frames is None else animal.frames for animal in animals]
    clock = np.concatenate([own[rows] for own, rows in zip(clocks, seen, strict=True) if own is not None])
    if len(animals) < 2 or len(np.unique(clock)) < len(clock):
        return export
    positions = np.concatenate([animal.positions[rows] for animal, rows in zip(animals, seen, strict=True)])
    frames, times = (None, clock) if animals[0].frames is None else (clock, None)
    note = OfReading.JOINED.finding(count=len(animals))
    return replace(export, animals=[Animal(animals[0].name, positions, frames, times)], notes=(*export.notes, note))


def _seen(animal: Animal) -> np.ndarray:
    return finite(animal.positions)

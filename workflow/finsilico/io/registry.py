"""Reads a recording in any known format, from one file or from one file per animal."""

import glob
import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from finsilico.errors import InputError, UnusableRecording
from finsilico.io import readers
from finsilico.io.cells import key, reading, signature
from finsilico.io.limits import check_size
from finsilico.io.raw import Animal, RawTracks, ReadOptions, TrackExport, choose, natural_order
from finsilico.io.timing import on_even_frames

READERS = dict(inspect.getmembers(readers, inspect.ismodule))
FORMATS = tuple(READERS)


def matching_files(pattern: Path) -> list[Path]:
    """The file of this name or, if there is none, the files that match it as a pattern."""
    if pattern.is_file():
        return [pattern]
    folder = next(parent for parent in pattern.parents if parent.is_dir())  # its name may hold brackets
    found = (folder / name for name in glob.glob(str(pattern.relative_to(folder)), root_dir=folder))  # noqa: PTH207
    return sorted((path for path in found if path.is_file()), key=lambda path: natural_order(str(path)))


def companion_files(format: str, files: Sequence[Path]) -> list[Path]:
    """The files beside these that the reader also opens, such as one that holds the frame rate."""
    companion = getattr(READERS[format], "companion", lambda path: None)
    return sorted({found for path in files if (found := companion(path))})


def recognise(path: Path) -> str | None:
    """The format of a file, by its content. Most exports are also tables, so `table` is tried last."""
    for format in sorted(READERS, key=lambda name: name == "table"):
        with suppress(InputError), reading(path):
            if READERS[format].recognises(path):
                return format
    return None


def gather_exports(format: str, files: Sequence[Path], options: ReadOptions) -> list[tuple[Path, TrackExport]]:
    """Everything in these files: an export for each arena or worksheet of each."""
    found: list[tuple[Path, TrackExport]] = []
    for path in files:
        signature(path)
        with reading(path):
            found += [(path, export) for export in READERS[format].read(path, options)]
        held = [animal for _, export in found for animal in export.animals]
        check_size(path, len(held), sum(len(animal.positions) for animal in held) / max(len(held), 1))
    return found


def read(format: str, source: Path | Sequence[Path], options: ReadOptions | None = None) -> RawTracks:
    """`source` is a file, a pattern or a list of files. Raises UnusableRecording, or InputError for a missing file."""
    options = options or ReadOptions()
    if format not in READERS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    files = matching_files(source) if isinstance(source, Path) else list(source)
    if not files:
        raise InputError(f"{source}: there is no such file. Check its name and folder.")
    return assemble(source if isinstance(source, Path) else files[0], gather_exports(format, files, options), options)


def arenas_in(found: list[tuple[Path, TrackExport]]) -> list[str]:
    return list(dict.fromkeys(export.arena for _, export in found if export.arena))


def assemble(place: Path, found: list[tuple[Path, TrackExport]], options: ReadOptions) -> RawTracks:
    """The tracks of one arena, from each file's exports."""
    found = _in_one_arena(place, found, options.tracker_arena)
    animals = _named(found)
    if not any(np.isfinite(animal.positions).all(axis=1).any() for animal in animals):
        hint = " ".join(note for _, export in found[:1] for note in export.notes)
        raise UnusableRecording(f"{place}: no animal has a position in any frame. {hint or 'Track the video again.'}")
    exports = [export for _, export in found if export.animals]
    kinds = {(export.fps, export.unit, export.px_per_cm) for export in exports}
    if len(kinds) > 1 or len({animal.positions.shape[1] for animal in animals}) > 1:
        raise UnusableRecording(
            f"{place}: the files or sheets differ in frame rate, unit or axes, so they are not one recording. "
            "Give each recording its own row in the sheet."
        )
    first = exports[0]
    timeline = on_even_frames(place, animals, first.fps)
    return RawTracks(
        fish=tuple(animal.name for animal in animals),
        positions=timeline.positions,
        fps=timeline.fps,
        start=timeline.start,
        first_frame=timeline.first_frame,
        unit=first.unit,
        px_per_cm=first.px_per_cm,
        y_down=first.y_down,
        notes=tuple(dict.fromkeys(note for _, export in found for note in export.notes)),
        stops_in_last_fish=first.stops_in_last_fish,
    )


def _in_one_arena(
    place: Path, found: list[tuple[Path, TrackExport]], wanted: str | None
) -> list[tuple[Path, TrackExport]]:
    """Fish in different arenas cannot see each other, so they are never read as one group."""
    arenas = arenas_in(found)
    if wanted is None and len(arenas) > 1:
        raise UnusableRecording(
            f"{place}: there are several arenas ({', '.join(arenas)}). Give each its own row in the sheet, "
            "and name it in a column `tracker_arena`."
        )
    if wanted is None or not arenas:
        return found
    wanted = next((arena for arena in arenas if key(arena) == key(f"arena {wanted}")), wanted)
    chosen = arenas[choose(place, wanted, arenas, "tracker_arena")]
    return [(path, export) for path, export in found if export.arena == chosen]


def _named(found: list[tuple[Path, TrackExport]]) -> list[Animal]:
    """Animals keep the tracker's names. Without any, they are numbered from 1 in the order of their files."""
    animals = [animal for _, export in found for animal in export.animals]
    if not any(animal.name for animal in animals):
        return [replace(animal, name=str(number)) for number, animal in enumerate(animals, start=1)]
    owners: dict[str, Path] = {}
    for path, animal in ((path, animal) for path, export in found for animal in export.animals):
        if not animal.name or animal.name in owners:
            raise UnusableRecording(
                f"{path}: fish {animal.name!r} has no name of its own; it is also in {owners.get(animal.name, path)}. "
                "A recording holds each fish once: give each trial its own row in the sheet."
            )
        owners[animal.name] = path
    return animals

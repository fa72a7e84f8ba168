"""SLEAP's analysis exports: CSV with a row per instance, and HDF5 in any order of axes."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from finsilico.core.findings import Findings
from finsilico.errors import UnusableRecording
from finsilico.io.files.arrays import dataset, is_hdf5, names_in, open_hdf5
from finsilico.io.files.cells import key, read_grid
from finsilico.io.files.columns import read_columns
from finsilico.io.files.limits import MAX_VALUES, check_limit, check_size
from finsilico.io.readers.exports import Animal, Floats, OfReading, ReadOptions, TrackExport, rows_by_name
from finsilico.io.readers.identities import joined_fragments, one_row_per_frame, without_empty_tracks
from finsilico.io.readers.poses import confident, follow, parts_to_read

MIN_CONFIDENCE = 0.2  # SLEAP's own default peak threshold
Followed = Iterator[tuple[Animal, Findings]]


def recognises(path: Path) -> bool:
    """Say whether a file has SLEAP's arrays, or its columns frame_idx and NODE.x."""
    if is_hdf5(path):
        with open_hdf5(path) as file:
            return "tracks" in file and "node_names" in file
    header = read_grid(path, "frame_idx").header("frame_idx")
    return header is not None and any(cell.endswith(".x") for cell in header.cells)


def read(path: Path, options: ReadOptions) -> Iterator[TrackExport]:
    """Read each track, in pixels. Unnamed tracks that never share a frame are joined."""
    found = list((_read_hdf5 if is_hdf5(path) else _read_csv)(path, options))
    notes = [note for _, own in found for note in own]
    animals = [animal for animal, _ in found if animal.name] or [animal for animal, _ in found]
    if len(animals) < len(found):
        notes.append(OfReading.UNTRACKED.finding())
    export = without_empty_tracks(TrackExport(animals, unit="px", y_down=True, notes=tuple(notes)))
    unnamed = all(re.fullmatch(r"track_\d+", animal.name) for animal in animals)
    yield joined_fragments(export) if animals and unnamed else export


def _node(positions: Floats, scores: Floats | None, options: ReadOptions) -> Floats:
    scores = None if scores is None else np.where(scores == 0, np.nan, scores)  # also written for a person's label
    return confident(positions, scores, options.min_confidence, MIN_CONFIDENCE)


def _read_csv(path: Path, options: ReadOptions) -> Followed:
    grid = read_grid(path, "frame_idx")
    header = grid.header("frame_idx")
    column = {key(cell): place for place, cell in enumerate(header.cells if header else [])}
    nodes = [cell[:-2] for cell in header.cells if cell.casefold().endswith(".x")] if header else []
    if header is None or not nodes or any(key(f"{node}.y") not in column for node in nodes):
        raise UnusableRecording(f"{path}: there are no columns frame_idx, NODE.x and NODE.y. Use Export Analysis CSV.")
    if "track" not in column and any("." in node for node in nodes):
        raise UnusableRecording(f"{path}: a row holds all the instances of a frame. Use Export Analysis CSV instead.")
    nodes = parts_to_read(path, nodes, options.point)
    names = ["frame_idx", "instance_score", *(key(f"{node}.{end}") for node in nodes for end in ("x", "y", "score"))]
    names, fish = [name for name in names if name in column], column.get("track")
    columns = read_columns(grid, header.line, [column[name] for name in names], width=len(header.cells), fish=fish)
    numbers = {name: columns.numbers[column[name]] for name in names}
    frames = numbers["frame_idx"]
    tracks = {"": np.arange(len(frames))} if fish is None else dict(rows_by_name(path, columns.labels[fish]))
    # A person's instance has no score, and takes the place of the prediction that it corrects
    rank = -np.nan_to_num(numbers.get("instance_score", np.zeros(len(frames))), nan=np.inf)
    for name, rows in tracks.items():
        if name or len(tracks) == 1:
            rows = one_row_per_frame(path, rows[np.argsort(rank[rows], kind="stable")], frames)
        parts = {}
        for node in nodes:
            scores = numbers.get(key(f"{node}.score"))
            values = np.column_stack([numbers[key(f"{node}.{axis}")][rows] for axis in "xy"])
            parts[node] = _node(values, None if scores is None else scores[rows], options)
        positions, notes = follow(parts)
        yield Animal(name, positions, frames[rows]), notes if name or len(tracks) == 1 else ()


def _read_hdf5(path: Path, options: ReadOptions) -> Followed:
    with open_hdf5(path) as file:
        if "node_names" not in file:
            raise UnusableRecording(f"{path}: this is not an analysis file. In SLEAP, use File > Export Analysis HDF5.")
        tracks, nodes = dataset(path, file, "tracks"), names_in(path, file, "node_names")
        axes = (
            ["track", "xy", "node", "frame"] if file.attrs.get("transpose", True) else ["frame", "node", "xy", "track"]
        )
        axes = json.loads(tracks.attrs["dims"]) if "dims" in tracks.attrs else axes
        size = dict(zip(axes, tracks.shape, strict=True))
        if size["xy"] != 2 or size["node"] != len(nodes):
            raise UnusableRecording(f"{path}: the axes of 'tracks' are not {', '.join(axes)}. Export it again.")
        check_size(path, size["track"], size["frame"])
        wanted = parts_to_read(path, nodes, options.point)
        check_limit(path, 3 * len(wanted) * size["frame"], MAX_VALUES, "values", "Name one body part in `point`.")
        scores = dataset(path, file, "point_scores") if "point_scores" in file else None
        names = names_in(path, file, "track_names") if "track_names" in file else []
        for track in range(size["track"]):
            parts = {}
            for node in wanted:
                at = {"track": track, "node": nodes.index(node), "xy": slice(None), "frame": slice(None)}
                values = np.asarray(tracks[tuple(at[axis] for axis in axes)], dtype=float)
                own = None if scores is None else scores[tuple(at[axis] for axis in axes if axis != "xy")]
                parts[node] = _node(values.T if axes.index("xy") < axes.index("frame") else values, own, options)
            positions, notes = follow(parts)
            name = names[track] if track < len(names) else ""
            yield Animal(name, positions, np.arange(size["frame"], dtype=float)), notes

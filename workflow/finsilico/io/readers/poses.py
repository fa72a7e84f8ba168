"""From the body parts of a pose tracker to the one point that stands for a fish."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from finsilico.core.arenas import finite
from finsilico.core.findings import Findings
from finsilico.io.files.cells import key
from finsilico.io.readers.exports import Floats, OfReading, choose, doubtful

CENTRES = ("centroid", "center", "centre", "bodycenter", "bodycentre", "body", "midbody", "swimbladder", "trunk")
STILL = 0.15  # a part whose range is less than this share of the widest is a landmark, not a part of the fish
FAR = 3.0  # times the typical distance of a part from the middle of the body
RELIABLE = 0.5  # a part must be found this often, relative to the part that is found most


def parts_to_read(path: Path, parts: Sequence[str], point: str | None) -> list[str]:
    """Return the body part that `point` names or, without one, all of them."""
    return list(parts) if point is None else [parts[choose(path, point, parts, "point")]]


def confident(positions: Floats, confidence: Floats | None, least: float | None, default: float) -> Floats:
    """Blank one part's [frame, axis] where it is doubtful or at 0, 0, which is how some exports write a lost part."""
    lost = ~finite(positions) | (positions == 0).all(axis=1)
    if confidence is not None:
        lost |= doubtful(confidence, least, default)
    return np.where(lost[:, None], np.nan, positions)


def follow(parts: dict[str, Floats]) -> tuple[Floats, Findings]:
    """Return the fish's track, that of the part named as its centre or the mean of its parts, and a note of which."""
    if len(parts) == 1 or not (body := _body(parts)):
        positions = next(iter(parts.values()))
        return positions, () if np.isfinite(positions).any() else (OfReading.NO_CONFIDENCE.finding(),)
    named = [name for centre in CENTRES for name in body if key(name).replace("_", "") == centre]
    if named or len(body) == 1:
        name = (named or body)[0]
        return parts[name], (OfReading.BODY_PART.finding(part=name),)
    return _middle([parts[name] for name in body]), (OfReading.BODY_MEAN.finding(parts=body),)


def _body(parts: dict[str, Floats]) -> list[str]:
    """Find the parts that move together and are found reliably."""
    seen = {name: values[np.isfinite(values[:, 0])] for name, values in parts.items() if np.isfinite(values).any()}
    if not seen:
        return []
    ranges = {name: np.linalg.norm(np.ptp(np.percentile(at, [2, 98], axis=0), axis=0)) for name, at in seen.items()}
    often = [name for name in seen if len(seen[name]) >= 0.1 * max(map(len, seen.values()))]
    liveliest = max(often, key=lambda name: float(ranges[name]))
    places = {name: np.median(seen[name], axis=0) for name in often}
    extent = np.linalg.norm(np.ptp(list(places.values()), axis=0))
    if ranges[liveliest] < STILL * extent:  # a fish that hardly moves is told from the landmarks by its place
        return [name for name in often if np.linalg.norm(places[name] - places[liveliest]) <= STILL * extent]
    moving = [name for name in often if ranges[name] >= STILL * ranges[liveliest]]
    reliable = [name for name in moving if len(seen[name]) >= RELIABLE * max(len(seen[other]) for other in moving)]
    return _together({name: parts[name] for name in reliable})


def _together(parts: dict[str, Floats]) -> list[str]:
    """Drop the parts that stay far from the rest, as a landmark does that is mistaken now and then for another."""
    sample = np.ma.masked_invalid([values[:: 1 + len(values) // 2000] for values in parts.values()])
    squares = np.ma.median(((sample - np.ma.median(sample, axis=0)) ** 2).sum(axis=-1), axis=1).filled(0)
    return [name for name, square in zip(parts, squares, strict=True) if square <= FAR**2 * np.median(squares)]


def _middle(parts: list[Floats]) -> Floats:
    """Average the parts. A lost part keeps its place on the body, so that the mean does not jump."""
    anchor = max(parts, key=lambda values: np.isfinite(values).sum())
    frames, total = np.arange(len(anchor)), np.zeros_like(anchor)
    for values in parts:
        offset = values - anchor
        if (both := np.isfinite(offset[:, 0])).any():
            total += np.column_stack([np.interp(frames, frames[both], axis) for axis in offset[both].T])
    return anchor + total / len(parts)

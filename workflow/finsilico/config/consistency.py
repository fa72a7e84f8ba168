"""Keys that are each valid but do not fit together."""

from collections.abc import Collection, Iterator
from itertools import combinations

from finsilico.config.arena import BoxSettings, PolygonSettings
from finsilico.config.document import did_you_mean
from finsilico.config.recording import TrackingSettings

Corner = tuple[float, float]


def _turn(a: Corner, b: Corner, c: Corner) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _encloses_one_area(corners: tuple[Corner, ...]) -> bool:
    walls = list(zip(corners, corners[1:] + corners[:1], strict=True))
    crossing = any(
        _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0
        for (a, b), (c, d) in combinations(walls, 2)
    )
    return not crossing and sum(_turn(corners[0], a, b) for a, b in walls) != 0


def tracking_problems(settings: TrackingSettings, model: str, formats: Collection[str]) -> Iterator[str]:
    """Say which keys do not fit the model or each other, or name none of the known `formats`."""
    arena, solid = settings.arena, model == "3d"
    if settings.format not in formats:
        yield f"`format` is '{settings.format}', which is unknown{did_you_mean(settings.format, formats)}"
    if isinstance(arena, BoxSettings):
        if len(arena.size) != (3 if solid else 2):
            yield f"with `model: {model}`, `arena.size` needs {'three values (x, y, z)' if solid else 'two (x, y)'}"
        elif arena.origin is not None and len(arena.origin) != len(arena.size):
            yield "`arena.origin` needs as many values as `arena.size`"
    elif solid != (arena.depth is not None):
        yield "`model: 3d` needs `arena.depth`" if solid else "`arena.depth` is for `model: 3d`; remove it"
    if isinstance(arena, PolygonSettings) and not _encloses_one_area(arena.corners):
        yield "the walls between `arena.corners` cross or enclose nothing; list the corners in order around the tank"
    if solid and settings.view == "side":
        yield "`view: side` is for `model: 2d`; in 3D the side camera's file goes in the sheet's column `side_file`"
    if not solid and "z" in (settings.flip or ()):
        yield "`flip` names z, but `model: 2d` has only x and y; from the side, height is y"
    if not solid and (settings.side_flip or settings.side_px_per_cm):
        yield "`side_flip` and `side_px_per_cm` are for a second camera; with one camera use `flip` and `px_per_cm`"

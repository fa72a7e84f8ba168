"""Tanks in arena coordinates, in cm.

A circle is centred on the origin. A box and a polygon start at zero on every axis. In 3D, z runs from the floor at zero
up to the surface; in a side view y does.
"""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

Points = NDArray[np.floating]


class _Shape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def outline(self) -> Points:
        """Return the corners of the wall in the x-y plane, anticlockwise, as [corner, axis]."""
        raise NotImplementedError

    def wall_distance(self, points: Points) -> Points:
        """Return the distance of `points` [..., axis] to the outline in the x-y plane, negative outside it."""
        corners = self.outline()
        x, y = points[..., 0], points[..., 1]
        nearest, inside = np.full(x.shape, np.inf), np.zeros(x.shape, dtype=bool)
        for (ax, ay), (ex, ey) in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
            along = np.clip(((x - ax) * ex + (y - ay) * ey) / (ex * ex + ey * ey), 0, 1)
            nearest = np.minimum(nearest, np.hypot(x - ax - along * ex, y - ay - along * ey))
            inside ^= ((y < ay) != (y < ay + ey)) & ((ex * (y - ay) > ey * (x - ax)) == (ey > 0))
        return np.where(inside, nearest, -nearest)


class Circle(_Shape):
    """A round tank; with a `depth`, a cylinder."""

    shape: Literal["circle"] = "circle"
    diameter: PositiveFloat
    depth: PositiveFloat | None = None

    def outline(self) -> Points:
        """Return the wall as a polygon of 360 corners."""
        angles = np.linspace(0, 2 * np.pi, 360, endpoint=False)
        return self.diameter / 2 * np.column_stack([np.cos(angles), np.sin(angles)])

    def wall_distance(self, points: Points) -> Points:
        """Return the exact distance to the circle, negative outside it."""
        return self.diameter / 2 - np.hypot(points[..., 0], points[..., 1])


class Box(_Shape):
    """A rectangle; with three sizes, a box."""

    shape: Literal["box"] = "box"
    size: tuple[PositiveFloat, ...] = Field(min_length=2, max_length=3)

    @property
    def depth(self) -> float | None:
        """Return the depth of the water, or None in 2D."""
        return self.size[2] if len(self.size) == 3 else None

    def outline(self) -> Points:
        """Return the four corners, anticlockwise."""
        return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.array(self.size[:2])

    def wall_distance(self, points: Points) -> Points:
        """Return the distance to the nearest side, negative outside."""
        x, y = points[..., 0], points[..., 1]
        return np.minimum(np.minimum(x, self.size[0] - x), np.minimum(y, self.size[1] - y))


class Polygon(_Shape):
    """Any outline that does not cross itself; with a `depth`, a prism."""

    shape: Literal["polygon"] = "polygon"
    corners: tuple[tuple[float, float], ...] = Field(min_length=3)
    depth: PositiveFloat | None = None

    def outline(self) -> Points:
        """Return the distinct corners, anticlockwise."""
        corners = np.array(self.corners)
        corners = corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)]
        return corners if _signed_area(corners) > 0 else corners[::-1]


Arena = Annotated[Circle | Box | Polygon, Field(discriminator="shape")]


def norm(vectors: Points) -> Points:
    """Return the lengths of `vectors` [..., axis]. NumPy's own is several times slower on so short an axis."""
    return np.sqrt(sum(vectors[..., axis] ** 2 for axis in range(vectors.shape[-1])))


def finite(points: Points) -> NDArray[np.bool_]:
    """Mark the `points` [..., axis] that have every coordinate."""
    return np.logical_and.reduce([np.isfinite(points[..., axis]) for axis in range(points.shape[-1])])


def _signed_area(corners: Points) -> float:
    x, y = corners.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def bounds(arena: Arena) -> tuple[Points, Points]:
    """Return the least and the greatest coordinate on each axis."""
    low, high = arena.outline().min(axis=0), arena.outline().max(axis=0)
    return (low, high) if arena.depth is None else (np.append(low, 0.0), np.append(high, arena.depth))


def boundary_distance(arena: Arena, points: Points) -> Points:
    """Return the distance to the nearest wall, floor or surface, negative outside."""
    distance = arena.wall_distance(points)
    if arena.depth is None:
        return distance
    return np.minimum(distance, np.minimum(points[..., 2], arena.depth - points[..., 2]))


def surface_area(arena: Arena) -> float:
    """Return the area of all the water's faces, its free surface included, in cm²."""
    corners = arena.outline()
    perimeter = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).sum()
    return 2 * _signed_area(corners) + float(perimeter) * (arena.depth or 0.0)

"""Where the walls are from a fish's point of view. Normals point into the water."""

from typing import NamedTuple

import numpy as np

from finsilico.core.arenas import Arena, Box, Circle, bounds
from finsilico.models.arithmetic import clip, maximum, minimum, sign, sqrt, where
from finsilico.models.lanes import Lanes, inlined

CIRCLE, BOX, POLYGON = range(3)
FAR = 1e6  # cm
TINY = 1e-6
UNSEEN_BREADTH = 0.5
EDGE = np.dtype([(name, np.float32) for name in ("x", "y", "along_x", "along_y", "length")])


class Tank(NamedTuple):
    """An arena as compiled code reads it.

    A `profile` is an outline seen from the side: it stands in the x-z plane, and y runs away from the camera for
    `UNSEEN_BREADTH` of the tank's length.
    """

    shape: int
    length: float
    width: float
    depth: float  # zero in a plane
    profile: bool
    edges: np.recarray


class Wall(NamedTuple):
    """A point of a wall: its distance from a fish, and the wall's normal there."""

    distance: Lanes
    normal_x: Lanes
    normal_y: Lanes


def tank_of(arena: Arena, *, profile: bool = False) -> Tank:
    """Convert an arena to the form that compiled code reads."""
    low, high = bounds(arena)
    length, width = (high - low)[:2].tolist()
    shape = CIRCLE if isinstance(arena, Circle) else BOX if isinstance(arena, Box) else POLYGON
    corners = arena.outline() if shape == POLYGON else np.empty((0, 2))
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(sides, axis=1)
    edges = np.rec.fromarrays([*corners.T, *(sides.T / lengths), lengths], dtype=EDGE)
    return Tank(shape, length, width, width if profile else float(arena.depth or 0), profile, edges)


@inlined
def _nearest_in_box(x: Lanes, y: Lanes, length: Lanes, width: Lanes) -> Wall:
    to_x, to_y = minimum(x, length - x), minimum(y, width - y)
    end = to_x < to_y
    return Wall(minimum(to_x, to_y), where(end, sign(length - 2 * x), 0.0), where(end, 0.0, sign(width - 2 * y)))


@inlined
def _ahead_in_box(x: Lanes, y: Lanes, hx: Lanes, hy: Lanes, length: Lanes, width: Lanes) -> Wall:
    to_x = where(hx > 0, length - x, x) / (abs(hx) + TINY)
    to_y = where(hy > 0, width - y, y) / (abs(hy) + TINY)
    end = to_x < to_y
    return Wall(maximum(minimum(to_x, to_y), 0.0), where(end, -sign(hx), 0.0), where(end, 0.0, -sign(hy)))


@inlined
def _nearest_in_polygon(edges: np.recarray, x: Lanes, y: Lanes) -> Wall:
    squared, normal_x, normal_y, side = x * 0 + FAR, x * 0, x * 0, x * 0 - 1
    for k in range(len(edges)):
        edge = edges[k]
        dx, dy = x - edge.x, y - edge.y
        across = dy * edge.along_x - dx * edge.along_y
        along = dx * edge.along_x + dy * edge.along_y
        beyond = along - clip(along, 0.0, edge.length)
        closer = across * across + beyond * beyond < squared
        squared = minimum(squared, across * across + beyond * beyond)
        normal_x, normal_y = where(closer, -edge.along_y, normal_x), where(closer, edge.along_x, normal_y)
        level = (y < edge.y) ^ (y < edges[(k + 1) % len(edges)].y)
        side = where(level & (across * edge.along_y > 0), -side, side)  # inside, a ray crosses an odd number of edges
    return Wall(side * sqrt(squared), normal_x, normal_y)


@inlined
def _ahead_in_polygon(edges: np.recarray, x: Lanes, y: Lanes, hx: Lanes, hy: Lanes) -> Wall:
    nearest, normal_x, normal_y = x * 0 + FAR, -hx, -hy
    for k in range(len(edges)):
        edge = edges[k]
        dx, dy = x - edge.x, y - edge.y
        closing = hx * edge.along_y - hy * edge.along_x
        distance = (dy * edge.along_x - dx * edge.along_y) / maximum(closing, TINY)
        along = (dx + distance * hx) * edge.along_x + (dy + distance * hy) * edge.along_y
        on_edge = abs(2 * along - edge.length) < edge.length + 0.01
        hit = (closing > 0) & (distance >= 0) & (distance < nearest) & on_edge
        nearest = where(hit, distance, nearest)
        normal_x, normal_y = where(hit, -edge.along_y, normal_x), where(hit, edge.along_x, normal_y)
    return Wall(where(nearest < FAR, nearest, 0.0), normal_x, normal_y)


@inlined
def nearest_wall(tank: Tank, x: Lanes, y: Lanes) -> Wall:
    """Find the nearest point of the outline. The distance is negative outside."""
    if tank.shape == BOX:
        return _nearest_in_box(x, y, tank.length, tank.width)
    if tank.shape == POLYGON:
        return _nearest_in_polygon(tank.edges, x, y)
    radius = sqrt(x * x + y * y) + TINY
    return Wall(tank.length / 2 - radius, -x / radius, -y / radius)


@inlined
def wall_ahead(tank: Tank, x: Lanes, y: Lanes, hx: Lanes, hy: Lanes) -> Wall:
    """Find the point of the outline that the unit heading (hx, hy) aims at. The distance is never negative."""
    if tank.shape == BOX:
        return _ahead_in_box(x, y, hx, hy, tank.length, tank.width)
    if tank.shape == POLYGON:
        return _ahead_in_polygon(tank.edges, x, y, hx, hy)
    radius, outward = tank.length / 2, x * hx + y * hy
    distance = maximum(sqrt(maximum(outward * outward + radius * radius - x * x - y * y, 0.0)) - outward, 0.0)
    return Wall(distance, (x + distance * hx) * (-1 / radius), (y + distance * hy) * (-1 / radius))


@inlined
def side_walls(tank: Tank, x: Lanes, y: Lanes, z: Lanes, hx: Lanes, hy: Lanes) -> tuple[Wall, Wall]:
    """Find the nearest side wall and the one ahead."""
    if not tank.profile:
        return nearest_wall(tank, x, y), wall_ahead(tank, x, y, hx, hy)
    zero, breadth = x * 0, UNSEEN_BREADTH * tank.length
    left, right = wall_ahead(tank, x, z, zero - 1, zero).distance, wall_ahead(tank, x, z, zero + 1, zero).distance
    return _nearest_in_box(left, y, left + right, breadth), _ahead_in_box(left, y, hx, hy, left + right, breadth)


@inlined
def nearest_boundary(tank: Tank, x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return the distance to the nearest wall, floor or surface, and that face's normal."""
    second, third, extent = y, z, tank.depth
    if tank.profile:
        second, third, extent = z, y, UNSEEN_BREADTH * tank.length
    distance, first_normal, second_normal = nearest_wall(tank, x, second)
    third_normal = x * 0
    if tank.depth > 0:
        gap = minimum(third, extent - third)
        closer = gap < distance
        distance, third_normal = minimum(gap, distance), where(closer, sign(extent - 2 * third), 0.0)
        first_normal, second_normal = where(closer, 0.0, first_normal), where(closer, 0.0, second_normal)
    if tank.profile:
        return distance, first_normal, third_normal, second_normal
    return distance, first_normal, second_normal, third_normal

"""How far a fish is inside each zone, in cm: negative outside it, NaN where the fish is lost."""

import numpy as np

from finsilico.config.analysis import BoxZone, CircleZone, MeasureSettings, Zone
from finsilico.core.arenas import Arena, Box, Circle, Points, Polygon, boundary_distance, bounds
from finsilico.core.tracks import Scene
from finsilico.errors import InputError


def zone_shape(zone: Zone) -> tuple[Arena, Points]:
    """Return a zone as a shape, and where that shape's origin lies in the tank."""
    if isinstance(zone, BoxZone):
        return Box(size=zone.size), np.array(zone.origin)
    if isinstance(zone, CircleZone):
        return Circle(diameter=zone.diameter), np.array(zone.center)
    return Polygon(corners=zone.corners), np.zeros(2)


def _off_the_walls(points: Points, arena: Arena, clearance: float) -> Points:
    """Move the points that are nearer to a wall than `clearance`, or past it, in to that distance."""
    points = points.copy()
    nudges = 1e-3 * np.eye(points.shape[-1])
    for _ in range(points.shape[-1]):  # a corner takes one move for each wall
        lacking = clearance - boundary_distance(arena, points)
        close = lacking > 1e-4
        near = points[close].astype(float)
        slope = np.stack([boundary_distance(arena, near + nudge) for nudge in nudges], axis=-1)
        slope -= boundary_distance(arena, near)[:, None]
        points[close] = near + lacking[close, None] * slope / np.linalg.norm(slope, axis=-1, keepdims=True).clip(1e-9)
    return points


def _named_zone(name: str, zone: Zone, points: Points, arena: Arena, margin: float) -> tuple[Points, float]:
    shape, origin = zone_shape(zone)
    (low, high), (least, most) = bounds(shape), (limits[: len(origin)] for limits in bounds(arena))
    if len(least) < len(origin) or (low + origin >= most).any() or (high + origin <= least).any():
        spans = ", ".join(f"{axis} from {a:g} to {b:g}" for axis, a, b in zip("xyz", *bounds(arena), strict=False))
        raise InputError(f"`analysis.zones.{name}` is not in the tank. Give it in arena cm, which run {spans}.")
    margin = min(margin, float((high - low).min()) / 4)
    # Where a zone's edge lies on the tank's wall it is no border: a fish that hugs that wall is well inside the zone.
    points = _off_the_walls(points, arena, margin + 0.01)
    depth = boundary_distance(shape, points[..., : len(origin)] - origin)
    return np.where(np.isnan(points[..., 0]), np.nan, depth), margin


def zone_depth(name: str, points: Points, scene: Scene, settings: MeasureSettings) -> tuple[Points, float]:
    """Return the depth of each point in a zone, and the margin by which a fish must pass the zone's border."""
    margin = settings.border * scene.body_length
    if name in settings.zones:
        return _named_zone(name, settings.zones[name], points, scene.arena, margin)
    if name == "centre":
        return scene.arena.wall_distance(points) - settings.wall_band * scene.body_length, margin
    axis = 0 if name == "lateral" else scene.height_axis
    low, high = (float(limits[axis]) for limits in bounds(scene.arena))
    along = points[..., axis]
    width = (high - low) * (1 / 3 if name == "lateral" else settings.layer)
    depths = {"top": along - (high - width), "bottom": low + width - along}
    return np.maximum(*depths.values()) if name == "lateral" else depths[name], min(margin, width / 4)

"""From a file's own units and directions to arena coordinates."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from finsilico.config.arena import ArenaSettings, BoxSettings, CircleSettings
from finsilico.core.arenas import Arena, Box, Circle, Points, Polygon, bounds
from finsilico.core.tracks import AXES


@dataclass(frozen=True)
class Placement:
    """Where the arena lies in the file: `origin` is the point, in the file's units, that becomes zero."""

    arena: Arena
    origin: tuple[float, ...]
    flip: Collection[str]

    def axis(self, name: str, raw: Points, units_per_cm: float) -> Points:
        """Values along one axis, in arena cm. A flip mirrors them within the arena's extent."""
        index = AXES.index(name)
        low, high = bounds(self.arena)
        values = (raw - self.origin[index]) / units_per_cm
        return low[index] + high[index] - values if name in self.flip else values


def place(settings: ArenaSettings, units_per_cm: float, flip: Collection[str]) -> Placement:
    if isinstance(settings, CircleSettings):
        return Placement(Circle(diameter=settings.diameter, depth=settings.depth), (*settings.center, 0.0), flip)
    if isinstance(settings, BoxSettings):
        return Placement(Box(size=settings.size), settings.origin or (0.0, 0.0, 0.0), flip)
    origin = np.min(settings.corners, axis=0)
    corners = (np.array(settings.corners) - origin) / units_per_cm
    corners = np.where([name in flip for name in AXES[:2]], corners.max(axis=0) - corners, corners)
    return Placement(Polygon(corners=corners.tolist(), depth=settings.depth), (*origin, settings.z_origin), flip)

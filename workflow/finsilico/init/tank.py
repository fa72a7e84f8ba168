"""The smallest round or rectangular tank that holds the tracks, in the files' own units."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from finsilico.io.readers.exports import Floats

STRAY = 0.001  # the share of positions on each side that may be the tracker's mistakes
GAP = 0.03  # of the tank's extent; positions beyond a gap this wide are taken for mistakes
MOST_POINTS = 50_000


@dataclass(frozen=True)
class Outline:
    """A tank's middle and its extent along each axis. A round one has the same extent along x and y."""

    round: bool
    middle: Floats
    extent: Floats

    @property
    def low(self) -> Floats:
        """Return the least coordinate along each axis."""
        return self.middle - self.extent / 2


def _furthest(values: Floats, extent: float) -> float:
    """Find the greatest value that is no stray: a fish gets to a wall by small steps, and a mistake by a leap."""
    tail = np.sort(values[values >= np.quantile(values, 1 - STRAY, method="lower")])
    return float(tail[np.append(np.diff(tail) > GAP * extent, True).argmax()])


def box_around(points: Floats) -> Outline:
    """Fit the smallest box that holds all but stray points."""
    spans = np.ptp(np.quantile(points, [STRAY, 1 - STRAY], axis=0), axis=0)
    low, high = (sign * np.array([*map(_furthest, sign * points.T, spans)]) for sign in (-1, 1))
    return Outline(False, (low + high) / 2, (high - low).clip(1e-3))


def circle_around(points: Floats) -> Outline:
    """Fit the smallest circle, or in 3D cylinder, that holds all but stray points."""
    box = box_around(points)
    plane = (points[:: 1 + len(points) // MOST_POINTS, :2] - box.middle[:2]) / box.extent[:2].max()

    def radius(centre: Floats) -> float:
        return float(np.quantile(np.hypot(*(plane - centre).T), 1 - 4 * STRAY))

    start = {"initial_simplex": [[0, 0], [0.05, 0], [0, 0.05]]}
    best = minimize(radius, np.zeros(2), method="Nelder-Mead", options=start)
    middle, extent = box.middle.copy(), box.extent.copy()
    middle[:2] += best.x * box.extent[:2].max()
    extent[:2] = max(2 * _furthest(np.hypot(*(plane - best.x).T), 1) * box.extent[:2].max(), 1e-3)
    return Outline(True, middle, extent)


def looks_round(points: Floats) -> bool:
    """Say whether a circle holds the points in less area than a box does."""
    return bool(np.pi / 4 * circle_around(points).extent[0] ** 2 < box_around(points).extent[:2].prod())

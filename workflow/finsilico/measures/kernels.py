"""The loops over samples that measures need. Positions are float32, as [tank, fish, sample, axis]."""

import numpy as np
from numba.extending import register_jitable

from finsilico.core.arenas import Points
from finsilico.core.compiled import compiled
from finsilico.measures.freezing import FREEZING_STEPS, separation, stays

SETTLED = 0.25  # of the freezing radius: a fish this near to where it rests has arrived


@register_jitable
def _mark_freezing(path: Points, radius: float, frozen: Points) -> None:
    """Mark the steps of every 2 s that meet the freezing rule, less those in which the fish arrives and leaves.

    Windows slide, so that a bout has its true length. Counting each of them whole would add the ends of every slow
    turn, and would triple the freezing of a fish seen from the side.
    """
    for at in range(len(path) - 1):
        frozen[at] = np.nan if np.isnan(path[at, 0] + path[at + 1, 0]) else 0
    for start in range(len(path) - FREEZING_STEPS):
        if stays(path, start, radius) == 1:
            first, middle, last = start, start + FREEZING_STEPS // 2, start + FREEZING_STEPS
            while separation(path, middle, first) > SETTLED * radius:
                first += 1
            while separation(path, middle, last) > SETTLED * radius:
                last -= 1
            frozen[first:last] = 1
    length = 0
    for at in range(len(path)):
        if 0 < length < FREEZING_STEPS and frozen[at] != 1:
            frozen[at - length : at] = 0
        length = length + 1 if frozen[at] == 1 else 0


@register_jitable
def _measure_steps(path: Points, frozen: Points, jitter: float, steps: Points) -> None:
    """Fill in the length of each step. A frozen fish moves only once it has drifted further than the jitter."""
    anchor = 0
    for at in range(len(path) - 1):
        steps[at] = separation(path, anchor, at + 1)
        if frozen[at] == 1 and steps[at] < jitter:
            steps[at] = 0
        else:
            anchor = at + 1


@compiled
def follow(positions: Points, radius: float, jitter: float) -> tuple[Points, Points]:
    """Return the length of the step after each sample, and whether that step is frozen."""
    steps = np.full(positions.shape[:3], np.nan, dtype=np.float32)
    frozen = np.full(positions.shape[:3], np.nan, dtype=np.float32)
    for tank, fish in np.ndindex(positions.shape[:2]):
        path = positions[tank, fish]
        _mark_freezing(path, radius, frozen[tank, fish])
        _measure_steps(path, frozen[tank, fish], jitter, steps[tank, fish])
    return steps, frozen


@compiled
def visits(depth: Points, margin: float) -> tuple[Points, Points]:
    """Mark the samples that lie in a visit to a zone, and those that start one. `depth` is negative outside it.

    A crossing of the border counts, from the moment of crossing, once the fish has gone `margin` past it.
    """
    visiting = np.full(depth.shape, np.nan, dtype=np.float32)
    entering = np.full(depth.shape, np.nan, dtype=np.float32)
    for tank, fish in np.ndindex(depth.shape[:2]):
        d, visit, entry = depth[tank, fish], visiting[tank, fish], entering[tank, fish]
        inside, crossed, been_outside = False, -1, False
        for at in range(len(d)):
            if np.isnan(d[at]):
                continue
            visit[at], entry[at] = inside, 0
            if (d[at] >= 0) == inside:
                crossed, been_outside = -1, True
                continue
            crossed = at if crossed < 0 else crossed
            if abs(d[at]) >= margin:
                inside = not inside
                entry[crossed] = inside and been_outside
                for since in range(crossed, at + 1):
                    visit[since] = np.nan if np.isnan(d[since]) else inside
                crossed, been_outside = -1, True
    return visiting, entering


@register_jitable
def _hull_area(x: Points, y: Points, count: int) -> float:
    """Return the area of the convex hull, by gift wrapping with the shoelace formula summed on the way."""
    first = 0
    for other in range(count):
        if x[other] < x[first] or (x[other] == x[first] and y[other] < y[first]):
            first = other
    area, at = 0.0, first
    for _ in range(count):
        ex, ey, best = 0.0, 0.0, at
        for other in range(count):
            dx, dy = x[other] - x[at], y[other] - y[at]
            turn = ex * dy - ey * dx
            if turn < 0 or (turn == 0 and dx * dx + dy * dy > ex * ex + ey * ey):
                ex, ey, best = dx, dy, other
        area += (x[at] - x[first]) * ey - (y[at] - y[first]) * ex
        at = best
        if x[at] == x[first] and y[at] == y[first]:
            break
    return area / 2


@compiled
def hull_areas(positions: Points) -> Points:
    """Return the x-y area of the convex hull of the fish in view, as [tank, sample]; NaN for fewer than three."""
    tanks, fish, samples, _ = positions.shape
    areas, x, y = np.full((tanks, samples), np.nan, dtype=np.float32), np.empty(fish), np.empty(fish)
    for tank, at in np.ndindex(tanks, samples):
        count = 0
        for one in range(fish):
            x[count], y[count] = positions[tank, one, at, 0], positions[tank, one, at, 1]
            count += not np.isnan(x[count])
        if count >= 3:
            areas[tank, at] = _hull_area(x, y, count)
    return areas

"""The freezing rule of Kopman et al. 2013: a fish is frozen while it stays within 2 cm of where it was, for 2 s."""

import numpy as np
from numba.extending import register_jitable

from finsilico.core.arenas import Points
from finsilico.core.compiled import compiled
from finsilico.core.tracks import FREEZING_TIME, SAMPLE_STEP, Tracks

FREEZING_STEPS = round(FREEZING_TIME / SAMPLE_STEP)


def freezing_radius(body_length: float) -> float:
    """Return the rule's radius in cm. It was made for adults of 3 cm, so it shrinks with smaller fish."""
    return 2.0 * min(1.0, body_length / 3.0)


@register_jitable(forceinline=True)
def separation(path: Points, first: int, second: int) -> float:
    """Return the distance between two samples of a path [sample, axis]; NaN if either is lost."""
    squared = (path[first, 0] - path[second, 0]) ** 2 + (path[first, 1] - path[second, 1]) ** 2
    if path.shape[1] == 3:
        squared += (path[first, 2] - path[second, 2]) ** 2
    return np.sqrt(squared)


@register_jitable(forceinline=True)
def stays(path: Points, first: int, radius: float) -> float:
    """Return 1 if the fish is frozen for the 2 s from sample `first`, 0 if it swims, NaN if lost samples hide it."""
    verdict = 1.0
    for sample in range(min(first + FREEZING_STEPS, len(path) - 1), first, -1):
        away = separation(path, first, sample)
        if away >= radius:
            return 0.0
        if np.isnan(away):
            verdict = np.nan
    return verdict


@compiled
def _windows(positions: Points, radius: float) -> Points:
    tanks, fish, samples, _ = positions.shape
    frozen = np.empty((tanks, fish, samples // FREEZING_STEPS))
    for tank, one, window in np.ndindex(frozen.shape):
        frozen[tank, one, window] = stays(positions[tank, one], window * FREEZING_STEPS, radius)
    return frozen


def frozen_windows(tracks: Tracks) -> Points:
    """Apply the rule in consecutive 2 s windows (Tuqan and Porfiri 2021), as [tank, fish, window].

    1 is frozen, 0 swimming and NaN unknown. Window n starts 2n seconds after the first frame.
    """
    positions = np.array(tracks.bridged().sampled().positions, dtype=np.float32, order="C")
    return _windows(positions, freezing_radius(tracks.scene.body_length))

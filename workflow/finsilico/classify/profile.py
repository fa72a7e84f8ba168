"""The profile of a larva's response: its shape in time, apart from its size."""

from itertools import pairwise

import numpy as np
import pandas as pd

from finsilico.core.activity import mean_present

LEVEL = "overall level"


def doubling_edges(bins: int) -> list[int]:
    """0, 1, 2, 4, 8, ..., `bins`: fine where the response changes fast. A short remainder joins the last span."""
    return [0, *(2**power for power in range(bins.bit_length()) if 1.5 * 2**power <= bins), bins]


def profile_features(responses: dict[str, np.ndarray], bin_length: float) -> pd.DataFrame:
    """One row per well: mean activity in spans that double in length, relative to the larva's own level; then that.

    Lighting, camera and tracking thresholds mostly scale a plate's activity, and the division takes that out with no
    reference to any other well. The square root evens out the variance and, unlike a logarithm, is defined at zero.
    """
    spans = {}
    for light, stack in responses.items():
        trace = pd.DataFrame(mean_present(stack, axis=1).T).interpolate(limit_direction="both").to_numpy()
        for first, stop in pairwise(doubling_edges(len(trace))):
            spans[f"{light} {first * bin_length:g} to {stop * bin_length:g} s"] = trace[first:stop].mean(axis=0)
    profile = pd.DataFrame(spans)
    level = profile.mean(axis=1, skipna=False)
    return profile.div(level.where(level != 0, 1.0), axis=0).assign(**{LEVEL: level}) ** 0.5

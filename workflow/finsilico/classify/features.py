"""What the classifiers see of each larva: the features of Gao et al. 2016, and the profile of its response."""

from itertools import pairwise

import numpy as np
import pandas as pd

from finsilico.classify.entropy import TEMPLATE, sample_entropy
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity, mean_present
from finsilico.core.timeline import complete, responses
from finsilico.tables import Table

FEWEST_BINS = TEMPLATE + 2  # two templates, which sample entropy needs
LEVEL = "overall level"  # the last feature of the profile
PAPER_FEATURES = (
    "peak amplitude",
    "mean total response",
    "mean active response",
    "sample entropy",
    "active bouts",
    "active bout length",
    "rest bouts",
    "rest bout length",
)


class Features(Table):
    """A row for each well, window and feature. The `set` is `paper` or `profile`."""

    recording: str
    fish: str
    window: float
    set: str
    feature: str
    value: float


def trial_features(series: np.ndarray, bin_length: float, active_above: float) -> tuple[float, ...]:
    """Compute one larva's `PAPER_FEATURES` in one trial. A bout runs on across a missing bin; an empty mean is 0."""
    present = series[~np.isnan(series)]
    if len(present) == 0:
        return (np.nan,) * len(PAPER_FEATURES)
    active = present > active_above
    bouts = active[np.r_[True, active[1:] != active[:-1]]]
    active_bouts, rest_bouts = bouts.sum(), (~bouts).sum()
    return (
        present.max(),
        present.mean(),
        present[active].sum() / max(active.sum(), 1),
        sample_entropy(series),
        active_bouts,
        bin_length * active.sum() / max(active_bouts, 1),
        rest_bouts,
        bin_length * (~active).sum() / max(rest_bouts, 1),
    )


def paper_features(stacks: dict[str, np.ndarray], bin_length: float, active_above: float) -> pd.DataFrame:
    """Compute each feature for each light in every trial, and average over the trials. Each well gets a row."""
    columns: dict[str, np.ndarray] = {}
    for light, stack in stacks.items():
        values = mean_present(np.apply_along_axis(trial_features, -1, stack, bin_length, active_above), axis=1)
        columns |= {f"{light} {name}": column for name, column in zip(PAPER_FEATURES, values.T, strict=True)}
    return pd.DataFrame(columns)


def doubling_edges(bins: int) -> list[int]:
    """Return 0, 1, 2, 4, ..., `bins`: fine where the response changes fast. A short remainder joins the last span."""
    return [0, *(2**power for power in range(bins.bit_length()) if 1.5 * 2**power <= bins), bins]


def profile_features(stacks: dict[str, np.ndarray], bin_length: float) -> pd.DataFrame:
    """Compute each well's overall level, and its mean activity relative to that in spans that double in length.

    Lighting, camera and tracking thresholds mostly scale a plate's activity, and the division takes that out with no
    reference to any other well. The square root evens out the variance and, unlike a logarithm, is defined at zero.
    """
    spans = {}
    for light, stack in stacks.items():
        trace = pd.DataFrame(mean_present(stack, axis=1).T).interpolate(limit_direction="both").to_numpy()
        for first, stop in pairwise(doubling_edges(len(trace))):
            spans[f"{light} {first * bin_length:g} to {stop * bin_length:g} s"] = trace[first:stop].mean(axis=0)
    profile = pd.DataFrame(spans)
    level = profile.mean(axis=1, skipna=False)
    return profile.div(level.where(level != 0, 1.0), axis=0).assign(**{LEVEL: level}) ** 0.5


def features(activity: Activity, settings: LarvalSettings) -> Features:
    """Compute both sets of features for every well and window. A window with too few bins gives no rows."""
    tables = []
    lights = settings.timeline.spans_by_name(activity)
    for window in settings.windows:
        stacks = {light: responses(activity, same, window) for light, same in lights.items()}
        usable = {light: complete(stack) for light, stack in stacks.items() if stack.shape[-1] >= FEWEST_BINS}
        if not usable:
            continue
        sets = {
            "paper": paper_features(usable, activity.bin_length, settings.active_above),
            "profile": profile_features(usable, activity.bin_length),
        }
        for name, wide in sets.items():
            long = wide.assign(fish=activity.fish).melt("fish", var_name="feature")
            tables.append(long.assign(window=window, set=name))
    return Features.joined(tables)

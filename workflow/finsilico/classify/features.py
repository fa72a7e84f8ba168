"""What the classifiers see of each larva: the features of Gao et al. 2016, and the profile of its response."""

import numpy as np
import pandas as pd

from finsilico.classify.entropy import TEMPLATE, sample_entropy
from finsilico.classify.profile import profile_features
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity, mean_present
from finsilico.core.timeline import complete, responses
from finsilico.tables import Table

FEWEST_BINS = TEMPLATE + 2  # two templates, which sample entropy needs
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
    """`PAPER_FEATURES` of one larva in one trial. A bout runs on across a missing bin; a mean over nothing is 0."""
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
    """One row per well: each feature for each light, computed in every trial and then averaged over the trials."""
    columns: dict[str, np.ndarray] = {}
    for light, stack in stacks.items():
        values = mean_present(np.apply_along_axis(trial_features, -1, stack, bin_length, active_above), axis=1)
        columns |= {f"{light} {name}": column for name, column in zip(PAPER_FEATURES, values.T, strict=True)}
    return pd.DataFrame(columns)


def features(activity: Activity, settings: LarvalSettings) -> Features:
    """Both sets for every well and window, one row per value. A window with too few bins gives no rows."""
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

"""Mean activity over time, by group: around the switches, and over the whole recording."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity, mean_present
from finsilico.core.timeline import responses

BEFORE, AFTER = 60.0, 120.0  # s shown around a switch, as in Gao et al. 2016
FEWEST_BEFORE = 3  # bins
MOST_POINTS = 600  # in a time course


def bins_before(bin_length: float) -> int:
    return max(round(BEFORE / bin_length), FEWEST_BEFORE)


def _sums(values: np.ndarray, time: np.ndarray, activity: Activity, groups: pd.Series) -> Iterator[pd.DataFrame]:
    """What is needed to pool a mean and its standard error over recordings. `groups` is indexed by `fish`."""
    per_minute = values[pd.Index(activity.fish).get_indexer(groups.index)] * 60 / activity.bin_length
    for group in groups.unique():
        rows = per_minute[(groups == group).to_numpy()]
        sums = {"larvae": np.isfinite(rows).sum(axis=0), "sum": np.nansum(rows, 0), "squares": np.nansum(rows**2, 0)}
        yield pd.DataFrame({"group": group, "time": time.round(3), **sums})


def recording_sums(activity: Activity, settings: LarvalSettings, groups: pd.Series) -> Iterator[pd.DataFrame]:
    """`trace` is ON or OFF, for each larva's mean over the trials, or `whole`. `time` is the middle of a bin."""
    before = bins_before(activity.bin_length)
    for light, same in settings.timeline.spans_by_name(activity).items():
        values = mean_present(responses(activity, same, max(*settings.windows, AFTER), before), axis=1)
        time = (np.arange(values.shape[1]) - before + 0.5) * activity.bin_length
        yield from (table.assign(trace=light) for table in _sums(values, time, activity, groups))
    joined = -(-activity.bins // MOST_POINTS)
    points = -(-activity.bins // joined)
    values = mean_present(activity.between(0, points * joined).reshape(-1, points, joined), axis=2)
    time = activity.start + (np.arange(points) + 0.5) * joined * activity.bin_length
    yield from (table.assign(trace="whole") for table in _sums(values, time, activity, groups))


def pooled(sums: list[pd.DataFrame], order: Mapping[str, int]) -> pd.DataFrame:
    """trace, group, time, larvae, and the mean activity per minute with its standard error."""
    table = pd.concat(sums).groupby(["trace", "group", "time"], as_index=False).sum().query("larvae > 0")
    mean = table["sum"] / table["larvae"]
    variance = (table["squares"] - table["larvae"] * mean**2).clip(lower=0) / (table["larvae"] - 1).replace(0, np.nan)
    table = table.drop(columns=["sum", "squares"]).assign(mean=mean, sem=np.sqrt(variance / table["larvae"]))
    return table.sort_values("group", key=lambda groups: groups.map(order), kind="stable")

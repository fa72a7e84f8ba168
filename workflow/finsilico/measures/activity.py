"""The measures of the light-dark assay: each larva's activity in each phase, and its response to each switch."""

from collections.abc import Callable
from functools import partial

import numpy as np

from finsilico.core.activity import Activity, mean_present
from finsilico.core.measure import Measure
from finsilico.core.measurements import FishValues
from finsilico.core.timeline import Span, Timeline, complete

RESPONSE = 30.0  # s on each side of a switch, or one bin if that is longer


def _per_minute(activity: Activity, first: int, stop: int) -> np.ndarray:
    return mean_present(complete(activity.between(first, stop)), axis=1) * 60 / activity.bin_length


def _level(activity: Activity, span: Span, since: int) -> np.ndarray:
    return _per_minute(activity, span.first, span.stop)


def _response(activity: Activity, span: Span, since: int) -> np.ndarray:
    """Take the activity just after a switch less that just before it, neither reaching past another switch."""
    bins = max(1, round(RESPONSE / activity.bin_length))
    after = _per_minute(activity, span.first, min(span.first + bins, span.stop))
    return after - _per_minute(activity, max(span.first - bins, since), span.first)


def _by_cycle(
    light: str, value: Callable[[Activity, Span, int], np.ndarray], activity: Activity, timeline: Timeline
) -> np.ndarray:
    """Return the `value` in each phase of one light as [well, cycle], NaN for a phase that was not recorded."""
    values = np.full((len(activity.fish), sum(phase.name == light for phase in timeline.phases)), np.nan)
    since = -activity.bins
    for span in timeline.spans(activity):
        if span.name == light:
            values[:, span.number] = value(activity, span, since)
        since = span.first
    return values


def light_dark(unit: str = "units") -> dict[str, Measure]:
    """Return the measures of activity in this `unit` by name, the usual primary one first."""
    rate, signed = partial(Measure, unit=f"{unit} per min"), (-np.inf, np.inf)
    # fmt: off
    measures = (
        rate("dark_activity", series=partial(_by_cycle, "OFF", _level), meaning="Mean activity in the dark phases"),
        rate("light_activity", series=partial(_by_cycle, "ON", _level), meaning="Mean activity in the light phases"),
        rate("off_response", series=partial(_by_cycle, "OFF", _response), span=signed,
             meaning="Activity in the 30 s after the light goes off, less that in the 30 s before"),
        rate("on_response", series=partial(_by_cycle, "ON", _response), span=signed,
             meaning="Activity in the 30 s after the light goes on, less that in the 30 s before"),
    )
    # fmt: on
    return {measure.name: measure for measure in measures}


def score_wells(activity: Activity, timeline: Timeline) -> FishValues:
    """Measure each well in each cycle (`bin`), and take the mean over the cycles for the whole trial."""
    parts = []
    for name, measure in light_dark().items():
        cycles = measure.series(activity, timeline)
        for cycle, values in [(None, mean_present(cycles, axis=1)), *enumerate(cycles.T)]:
            row = {"replicate": 0, "bin": cycle, "metric": name, "censored": False}
            parts.append(FishValues.of(row | {"fish": activity.fish, "value": values}).dropna(subset="value"))
    return FishValues.joined(parts)

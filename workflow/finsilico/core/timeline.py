"""The phases of a trial, such as light and dark, and the bins of a plate's activity that each covers."""

from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import numpy as np

from finsilico.core.activity import Activity

LEAST_PRESENT = 0.8  # of the bins of a well, a response or a phase, for it to count


class Phase(NamedTuple):
    """From `start` to `stop`, in seconds. `number` counts the phases of one name from 0."""

    name: str
    number: int
    start: float
    stop: float = np.inf


class Span(NamedTuple):
    """The bins of one phase, from `first` up to `stop`."""

    name: str
    number: int
    first: int
    stop: int


@dataclass(frozen=True)
class Timeline:
    """`phases` are in order of time. With none, there is only the whole trial. `names` orders their kinds."""

    phases: tuple[Phase, ...] = ()
    names: tuple[str, ...] = ()

    @classmethod
    def of_switches(cls, **switches: tuple[float, ...]) -> "Timeline":
        """Make phases that each last from one of the named times to the next."""
        starts = sorted((at, name, number) for name, times in switches.items() for number, at in enumerate(times))
        stops = [*(at for at, _, _ in starts[1:]), np.inf]
        phases = (Phase(name, number, at, stop) for (at, name, number), stop in zip(starts, stops, strict=False))
        return cls(tuple(phases), tuple(switches))

    def spans(self, activity: Activity) -> list[Span]:
        """Return the bins of each phase that starts within the recording."""
        end = activity.start + activity.bins * activity.bin_length
        found = (Span(*one[:2], activity.bin_at(one.start), activity.bin_at(min(one.stop, end))) for one in self.phases)
        return [span for span in found if 0 <= span.first < span.stop]

    def spans_by_name(self, activity: Activity) -> dict[str, list[Span]]:
        """Return those spans for each name that has any."""
        spans = self.spans(activity)
        return {name: same for name in self.names if (same := [span for span in spans if span.name == name])}


def complete(values: np.ndarray) -> np.ndarray:
    """Return `values`, with each series along the last axis that misses too many bins made wholly missing."""
    enough = np.isfinite(values).mean(axis=-1, keepdims=True) >= LEAST_PRESENT
    return np.where(enough, values, np.nan)


def responses(activity: Activity, spans: list[Span], window: float, before: int = 0) -> np.ndarray:
    """Return [well, span, bin]: `before` bins, then `window` seconds of each span, or their usual length if less."""
    usual = median_low(span.stop - span.first for span in spans)
    bins = int(min(window / activity.bin_length + 1e-6, usual))
    stack = np.stack([activity.between(span.first - before, span.first + bins) for span in spans], axis=1)
    for place, span in enumerate(spans):
        stack[:, place, before + span.stop - span.first :] = np.nan
    return stack

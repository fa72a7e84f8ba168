"""From tracks to one number for each fish or tank, over the whole trial and in each time bin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from finsilico.config.analysis import MeasureSettings
from finsilico.core.arenas import Points
from finsilico.core.measure import Measure
from finsilico.core.measurements import FishValues, TankValues
from finsilico.core.tracks import SAMPLE_STEP, Scene, Tracks
from finsilico.measures.catalog import select
from finsilico.measures.motion import Motion

SLIVER = 0.1  # a last bin shorter than this share of the others joins the one before it


@dataclass(frozen=True)
class Score:
    """One measure as [tank, fish, span], or [tank, span] for a group's. Span 0 is the whole trial; then come the bins.

    A censored latency holds the time for which the fish was watched in vain.
    """

    measure: Measure
    scene: Scene
    values: Points
    censored: np.ndarray

    @property
    def of_group(self) -> bool:
        """Say whether the measure is one of the group as a whole."""
        return self.values.ndim == 2

    def pooled(self, fish: np.ndarray) -> tuple[Points, np.ndarray]:
        """Return the `fish`'s mean as [tank, span]; for a latency, that of the median fish, which can be censored."""
        values, censored = self.values[:, fish], self.censored[:, fish]
        seen = (~np.isnan(values)).sum(axis=1)
        if self.measure.summary != "latency":
            return np.nansum(values, axis=1) / np.where(seen > 0, seen, np.nan), censored[:, 0]
        order = np.lexsort((values, censored, np.isnan(values)), axis=1)
        median = np.take_along_axis(order, (seen[:, None] - 1).clip(0) // 2, axis=1)
        return np.take_along_axis(values, median, axis=1)[:, 0], np.take_along_axis(censored, median, axis=1)[:, 0]

    def per_tank(self) -> Iterator[tuple[str, Points, np.ndarray]]:
        """Yield the subjects (all, or treated and untreated), with their values and censoring as [tank, span]."""
        treated = self.scene.is_treated
        if self.of_group:
            yield "all", self.values, self.censored
        elif self.scene.is_mixed:
            yield "treated", *self.pooled(treated)
            yield "untreated", *self.pooled(~treated)
        else:
            yield "all", *self.pooled(np.ones_like(treated))


def _bins(samples: int, length: float) -> list[slice]:
    count = max(1, int(np.ceil(samples * SAMPLE_STEP / length - SLIVER)))
    edges = [*(round(at * length / SAMPLE_STEP) for at in range(count)), samples]
    return [slice(*pair) for pair in pairwise(edges)]


def _summarise(series: Points, measure: Measure) -> tuple[Points, np.ndarray]:
    known = ~np.isnan(series)
    count = np.count_nonzero(known, axis=-1)
    if measure.summary == "latency":
        reached = (series == 1).any(axis=-1)
        watched = series.shape[-1] - known[..., ::-1].argmax(axis=-1)
        values = np.where(reached, (series == 1).argmax(axis=-1), watched) * SAMPLE_STEP
        return np.where(count > 0, values, np.nan), ~reached & (count > 0)
    total = np.where(count > 0, series.sum(axis=-1, where=known, dtype=float), np.nan)
    return total / count.clip(1) if measure.summary == "mean" else total, np.zeros(total.shape, dtype=bool)


def score(
    tracks: Tracks, settings: MeasureSettings | None = None, names: Iterable[str] | None = None, *, bins: bool = False
) -> list[Score]:
    """Take the measures with these `names`, or all that apply; with `bins`, in each time bin as well."""
    settings = settings or MeasureSettings()
    motion = Motion(tracks, settings)
    spans = [slice(None), *(_bins(motion.steps.shape[-1], settings.bin) if bins else ())]
    scores = []
    for measure in select(tracks.scene, settings, names):
        series = measure.series(motion)
        values, censored = zip(*(_summarise(series[..., span], measure) for span in spans), strict=True)
        scores.append(Score(measure, tracks.scene, np.stack(values, axis=-1), np.stack(censored, axis=-1)))
    return scores


def _cells(parts: Sequence[tuple[str | None, str, Points, np.ndarray]]) -> tuple[Any, ...]:
    """Return the columns of a table whose `parts` hold who was measured, the metric, and its values and censoring."""
    who, metrics, values, censored = zip(*parts, strict=True)
    part, tank, span = np.indices(np.shape(values)).reshape(3, -1)
    return (
        tank.astype(np.int32),
        pd.array(who, dtype="str").take(part),
        pd.arrays.IntegerArray((span - 1).astype(np.int32), span == 0),
        pd.array(metrics, dtype="str").take(part),
        np.ravel(values),
        np.ravel(censored),
    )


def by_fish(scores: Iterable[Score]) -> FishValues:
    """Return the scores of each fish and of the group as a long table."""
    parts: list[tuple[str | None, str, Points, np.ndarray]] = []
    for one in scores:
        if one.of_group:
            parts.append((None, one.measure.name, one.values, one.censored))
            continue
        for at, fish in enumerate(one.scene.fish):
            parts.append((fish, one.measure.name, one.values[:, at], one.censored[:, at]))
    return FishValues.of(dict(zip(FishValues.declared(), _cells(parts), strict=True)))


def by_tank(scores: Iterable[Score]) -> TankValues:
    """Return one value for each tank, which is what gets tested. Treated and untreated tank mates are kept apart."""
    parts = [(who, one.measure.name, values, censored) for one in scores for who, values, censored in one.per_tank()]
    return TankValues.of(dict(zip(TankValues.declared(), _cells(parts), strict=True)))

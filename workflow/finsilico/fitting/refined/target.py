"""A recording as the fit's target: the distribution of each observable, and how far a twin is from it."""

from typing import NamedTuple

import numpy as np

from finsilico.core.tracks import Scene, Tracks
from finsilico.fitting.refined import observables
from finsilico.fitting.refined.observables import MEMORY, OBSERVABLES, SOCIAL, STRIDE, SWIMMING, VERTICAL, Viewing
from finsilico.models.lanes import WIDTH, aligned_zeros, records
from finsilico.models.walls import tank_of

PERIODS = 6
QUANTILES = (0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 0.99)
LEVELS = len(QUANTILES) + 2  # also the least value, where floors pile up, and infinity, which counts all values
FEWEST, PLENTY = 20, 150  # recorded values below which a distribution is ignored, and from which it counts in full
MOST_INDIVIDUALS = 10  # in a larger group, no fish is told apart from the others
CHUNK = 24  # samples that are tallied together, while they are in the cache


class Distribution(NamedTuple):
    """One observable's values, for one fish or all (None), in one period or all (None)."""

    observable: str
    fish: int | None
    period: int | None
    weight: float


def observables_of(scene: Scene) -> list[str]:
    """List the observables that a scene has."""
    names = SWIMMING | (VERTICAL if scene.height_axis else {}) | (SOCIAL if len(scene.fish) > 1 else {})
    absent = {None: "neighbour_rise", 1: "y"}.get(scene.height_axis)  # from the side, y is the height
    return [name for name in names if name != absent]


def _tally(tracks: Tracks, gaps: np.ndarray, names: list[str], levels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Count values as [period, fish, slot, level, tank], for up to `WIDTH` tanks sampled at the measures' interval."""
    scene, tanks = tracks.scene, len(tracks.positions)
    count, frames = len(scene.fish), tracks.positions.transpose(2, 1, 3, 0)
    frames = np.ascontiguousarray(frames if tanks == WIDTH else frames[..., np.arange(WIDTH) % tanks], np.float32)
    strides, seen = records(count * MEMORY, STRIDE), records(CHUNK * count, tuple(OBSERVABLES))
    strides.view(np.float32)[:] = np.nan
    values = seen.view(np.float32).reshape(CHUNK, count, len(OBSERVABLES), WIDTH)
    used = np.array([list(OBSERVABLES).index(name) for name in names], np.int64)
    counts = aligned_zeros((PERIODS, *levels.shape, WIDTH), np.dtype(np.float32))
    viewing = Viewing(float(scene.body_length), scene.height_axis == 1)
    observables.tally(frames, gaps, tank_of(scene.arena), viewing, strides, seen, values, used, levels, counts, kept)
    return counts[..., :tanks]


def gaps_of(tracks: Tracks) -> np.ndarray:
    """Return [sample, fish]: zero where the first tank's fish was seen, and NaN where not."""
    return np.ascontiguousarray(tracks.positions[0].sum(axis=-1).T * 0, np.float32)


def observe(tracks: Tracks, gaps: np.ndarray) -> dict[str, np.ndarray]:
    """Compute each observable of the first tank as [sample, fish]."""
    count = len(tracks.scene.fish)
    kept = np.empty((tracks.frames - 1, count, len(OBSERVABLES)), np.float32)
    _tally(tracks, gaps, [], np.empty((count, 0, LEVELS), np.float32), kept)
    return {name: kept[..., list(OBSERVABLES).index(name)] for name in observables_of(tracks.scene)}


def _levels(values: np.ndarray) -> np.ndarray:
    values = values[np.isfinite(values)]
    least = values.min(initial=np.inf)
    above = values[values > least]
    return np.array([least, *(np.quantile(above, QUANTILES) if len(above) else [least] * len(QUANTILES)), np.inf])


class Target:
    """The distributions of a recording's observables, which its twins should match."""

    def __init__(self, recording: Tracks) -> None:
        self.sampled = recording.bridged().sampled()
        self.gaps = gaps_of(self.sampled)
        self.values = observe(self.sampled, self.gaps)
        count = len(recording.scene.fish)

        # A slot is an observable with its levels: the group's for a pooled distribution, or each fish's own.
        self.slots: list[str] = []
        levels, distributions, slot_of = [], [], []
        for name, values in self.values.items():
            _, pooled, each_fish, each_period = OBSERVABLES[name]
            if not 1 < count <= MOST_INDIVIDUALS:
                pooled, each_fish = pooled or each_fish, 0.0
            together = [Distribution(name, None, None, pooled)]
            together += [Distribution(name, None, period, each_period / PERIODS) for period in range(PERIODS)]
            apart = [Distribution(name, fish, None, each_fish / count) for fish in range(count)]
            for group, columns in ((together, [values]), (apart, values.T)):
                if wanted := [distribution for distribution in group if distribution.weight]:
                    distributions += wanted
                    slot_of += [len(self.slots)] * len(wanted)
                    self.slots.append(name)
                    levels.append(np.broadcast_to([_levels(column) for column in columns], (count, LEVELS)))
        self.levels = np.ascontiguousarray(np.stack(levels, axis=1), np.float32)
        self.distributions, self._slot_of = distributions, np.array(slot_of)

        recorded = self.counts(self.sampled)[0]
        enough = recorded[:, -1] >= FEWEST
        self.distributions = [distribution for distribution, ok in zip(distributions, enough, strict=True) if ok]
        self._slot_of, recorded = self._slot_of[enough], recorded[enough]
        self.shares = recorded[:, :-1] / recorded[:, -1:]
        self.weights = np.array([d.weight for d in self.distributions]) * np.minimum(recorded[:, -1] / PLENTY, 1)

    def counts(self, tracks: Tracks) -> np.ndarray:
        """Count a batch of twins' values as [tank, distribution, level]. The twins take the recording's gaps."""
        counts = _tally(tracks, self.gaps, self.slots, self.levels, np.empty((0, 0, 0), np.float32))
        by_fish, by_period = counts.sum(axis=0), counts.sum(axis=1)
        rows = np.concatenate([by_period.sum(axis=0, keepdims=True), by_fish, by_period])
        row_of = [
            1 + d.fish if d.fish is not None else 1 + len(by_fish) + d.period if d.period is not None else 0
            for d in self.distributions
        ]
        return rows[row_of, self._slot_of].transpose(2, 0, 1)

    def residuals(self, counts: np.ndarray) -> np.ndarray:
        """Return [tank, residual], whose mean is the weighted gap between the twins' and the recorded distributions."""
        totals = counts[..., -1:]
        usual = totals.mean(axis=0)
        gaps = np.where(usual > 0, (counts[..., :-1] - self.shares * totals) / np.maximum(usual, 1e-9), 0.5)
        return (gaps * np.sqrt(self.weights[:, None] / (LEVELS - 1))).reshape(len(counts), -1).astype(np.float64)

    def gap_sizes(self, residuals: np.ndarray) -> np.ndarray:
        """Return the root mean square gap in each distribution, for the pooled twins."""
        return np.sqrt((residuals.mean(axis=0).reshape(self.shares.shape) ** 2).sum(axis=1) / self.weights)

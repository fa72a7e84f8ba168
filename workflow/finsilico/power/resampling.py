"""Power by resampling: experiments are drawn from a pool for each arm, and tested as the analysis will test them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from finsilico.core.design import FEWEST
from finsilico.core.measure import Test
from finsilico.models.seeds import stream
from finsilico.stats.contrasts import dunnett_p

# (tanks per arm, each contrast's effect in SDs) -> whether each is found, as [experiment, contrast]
Rejections = Callable[[int, Sequence[float]], np.ndarray]

FARTHEST = 8.0  # normal deviates by which a pool's ranks can be moved
MOST_VALUES = 2_000_000  # resampled at a time


class Pool(NamedTuple):
    values: np.ndarray
    censored: np.ndarray


def arm_sizes(tanks_per_arm: int, allocations: Sequence[float]) -> list[int]:
    return [max(FEWEST, int(np.ceil(tanks_per_arm * share - 1e-9))) for share in allocations]


def _moved_in_rank(control: Pool, arm: Pool, mean: float) -> Pool:
    """The arm with all its normal scores moved alike until it has this `mean`, within the values that both arms took.

    Ties, such as fish that never froze, and censored values stay what they are. A plain shift would untie them, and
    a rank test would find that at once.
    """
    values, censored = (np.concatenate(parts) for parts in zip(control, arm, strict=True))
    place_in_tie = np.concatenate([np.linspace(0, 1, len(pool.values)) for pool in (control, arm)])
    order = np.lexsort((place_in_tie, values, censored))
    deviates = special.ndtri((np.argsort(order)[len(control.values) :] + 0.5) / len(order))

    def picked(shift: float) -> np.ndarray:
        return order[(special.ndtr(deviates + shift) * len(order)).astype(int).clip(max=len(order) - 1)]

    def excess(shift: float) -> float:
        return float(values[picked(shift)].mean() - mean)

    if excess(-FARTHEST) * excess(FARTHEST) < 0:
        shift = optimize.brentq(excess, -FARTHEST, FARTHEST, xtol=1e-3)
    else:
        shift = min(-FARTHEST, FARTHEST, key=lambda end: abs(excess(end)))
    return Pool(values[picked(shift)], censored[picked(shift)])


def with_difference(control: Pool, arm: Pool, difference: float, test: Test) -> Pool:
    """The `arm`, keeping its shape, moved so that its mean lies `difference` from the control's."""
    if difference == 0:
        return arm if np.array_equal(arm.values, control.values) else control
    mean = control.values.mean() + difference
    if test == "mean":
        return Pool(arm.values - arm.values.mean() + mean, arm.censored)
    return _moved_in_rank(control, arm, mean)


@dataclass(frozen=True)
class Resampler:
    """`Rejections` from `pools`, the control's first. `sds` is the unit of each contrast's effect, in the pools' own.

    A larger experiment holds the tanks of a smaller one, which keeps the curve smooth.
    """

    pools: Sequence[Pool]
    sds: Sequence[float]
    allocations: Sequence[float]
    test: Test
    alpha: float
    resamples: int
    seed: int

    def __call__(self, tanks_per_arm: int, effects: Sequence[float]) -> np.ndarray:
        control, *arms = self.pools
        pools = [control]
        for arm, effect, sd in zip(arms, effects, self.sds, strict=True):
            pools.append(with_difference(control, arm, effect * sd, self.test))
        sizes = arm_sizes(tanks_per_arm, self.allocations)
        parts = np.array_split(np.arange(self.resamples), 1 + self.resamples * sum(sizes) // MOST_VALUES)
        return np.concatenate([self._tested(pools, sizes, len(part), at) for at, part in enumerate(parts)])

    def _tested(self, pools: list[Pool], sizes: list[int], experiments: int, part: int) -> np.ndarray:
        values, censored = [], []
        for arm, (pool, size) in enumerate(zip(pools, sizes, strict=True)):
            drawn = stream(self.seed, "resampling", arm, part).integers(len(pool.values), size=(size, experiments)).T
            values.append(pool.values[drawn])
            censored.append(pool.censored[drawn])
        return dunnett_p(values, self.test, censored) < self.alpha

"""Virtual plate experiments, made by resampling the wells of a pilot within its plates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from finsilico.config.change import Change
from finsilico.core.measure import Test
from finsilico.models.seeds import stream
from finsilico.power.pilot_sample import Moments, PilotSample, pooled_variance
from finsilico.power.resampling import MOST_VALUES, Pool, arm_sizes, with_difference
from finsilico.power.sample_size import Contrast
from finsilico.stats.contrasts import dunnett_p


@dataclass(frozen=True)
class WellArm:
    """`wells` holds the pilot's values in the arm's `condition`, an array for each plate that all arms share."""

    name: str
    condition: str
    wells: Sequence[np.ndarray]
    change: Change
    allocation: float

    @property
    def widening(self) -> float:
        """More active larvae differ more. Less active ones are not taken to be more alike, which a drug need not do."""
        return max(self.change.factor, 1.0)

    def pool(self, plate: int) -> Pool:
        values = self.wells[plate]
        return Pool(values * self.widening, np.zeros(len(values), bool))


@dataclass(frozen=True)
class WellResampler:
    """`power.Rejections`. An experiment fills as many plates as it needs, each with all arms; the plate is a block.

    Each virtual plate takes its wells from one plate of the pilot. `arms` starts with the control.
    """

    arms: Sequence[WellArm]
    wells_per_plate: int
    test: Test
    alpha: float
    resamples: int
    seed: int

    def __call__(self, wells_per_arm: int, effects: Sequence[float]) -> np.ndarray:
        sizes = arm_sizes(wells_per_arm, [arm.allocation for arm in self.arms])
        pools = self._pools(effects)
        parts = np.array_split(np.arange(self.resamples), 1 + self.resamples * sum(sizes) // MOST_VALUES)
        return np.concatenate([self._tested(pools, sizes, len(part), at) for at, part in enumerate(parts)])

    def _pools(self, effects: Sequence[float]) -> list[list[np.ndarray]]:
        """By arm and plate, with the effects planted and the plate's own level taken off."""
        control, *others = self.arms
        plates = range(len(control.wells))
        pools = [[control.pool(plate) for plate in plates]]
        for arm, effect in zip(others, effects, strict=True):
            sd = np.sqrt(np.mean([each.pool(plate).values.var() for each in (control, arm) for plate in plates]))
            pools.append(
                [with_difference(pools[0][plate], arm.pool(plate), effect * sd, self.test) for plate in plates]
            )
        return [[pool.values - base.values.mean() for pool, base in zip(arm, pools[0], strict=True)] for arm in pools]

    def _tested(self, pools: list[list[np.ndarray]], sizes: list[int], experiments: int, part: int) -> np.ndarray:
        plates = -(-sum(sizes) // self.wells_per_plate)
        sources = stream(self.seed, "plates", part).integers(len(pools[0]), size=(plates, experiments))
        values = []
        for arm, (pool, size) in enumerate(zip(pools, sizes, strict=True)):
            counts, source = np.array([len(wells) for wells in pool]), sources[np.arange(size) % plates]
            within = (stream(self.seed, "wells", arm, part).random((size, experiments)) * counts[source]).astype(int)
            values.append(np.concatenate(pool)[(counts.cumsum() - counts)[source] + within].T)
        return dunnett_p(values, self.test) < self.alpha


def contrast(control: WellArm, arm: WellArm, assurance: float, random: np.random.Generator) -> Contrast:
    """The assured effect is the least of three: allowing for the pilot's few wells if their values are normal, the
    same if they are as skewed as they look, and allowing for how the effect differs among its few plates."""
    pair, plates = (control, arm), range(len(control.wells))
    evidence = PilotSample({(str(plate), one.condition): one.wells[plate] for one in pair for plate in plates})
    widening = np.sqrt(np.mean([one.widening**2 for one in pair]))

    def differences(truths: Moments) -> np.ndarray:
        """By plate, along the first axis."""
        before, after = (
            np.array([truths.means[str(plate), one.condition] for plate in plates]) * one.change.factor + one.change.by
            for one in pair
        )
        return after - before

    observed = evidence.observed
    by_plate, sd = differences(observed), float(observed.sd * widening)
    sign, plug_in = np.sign(by_plate.mean()), float(by_plate.mean() / sd)
    residuals = np.concatenate([values - values.mean() for values in evidence.values.values()])
    worlds = [evidence.plausible(random, shape) for shape in (None, residuals)]
    limits = [np.quantile(sign * differences(one).mean(axis=0) / (one.sd * widening), 1 - assurance) for one in worlds]
    if len(plates) > 1:
        sds = widening * np.sqrt([pooled_variance(one.wells[plate] for one in pair) for plate in plates])
        effects = sign * by_plate / np.where(sds > 0, sds, sd)
        limits.append(abs(plug_in) - stats.t.ppf(assurance, len(plates) - 1) * stats.sem(effects))
    words = [arm.condition] * (arm.condition != control.condition) + [arm.change.label] * (not arm.change.is_none)
    return Contrast(
        f"{arm.name} vs {control.name}",
        ", ".join(words) or "no change",
        plug_in=plug_in,
        assured=float(sign * np.clip(min(limits), 0, abs(plug_in))),
        textbook=plug_in * widening,
        mean=float(np.mean([values.mean() for values in control.wells])),
        sd=sd,
        assured_sd=max(sd, *(float(np.quantile(one.sd, assurance) * widening) for one in worlds)),
    )

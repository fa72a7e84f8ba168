"""The vector that a refined fit searches, and the fish for which it stands.

The vector is scaled so that its prior is standard normal. A parameter that each fish has for itself is the group's
value plus a deviation, so a fish with few data stays near its tank mates.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit
from scipy.stats import kendalltau

from finsilico.core.tracks import SAMPLE_STEP
from finsilico.fitting.refined.observables import CRAWL
from finsilico.fitting.refined.target import MOST_INDIVIDUALS, Target
from finsilico.models.coefficients import mean_bout
from finsilico.models.parameters import PARAMETERS, Prior, refined_priors, school

LEAST_SWIMMING = 10.0  # s; a fish with less borrows its swimming from the others
TREATED_LEEWAY = 3.0  # how much further than an untreated fish a treated one may stray from its group
STRETCHES, DRIFT_LEVEL = 12, 0.05  # the parts of a recording in which a trend is sought, and the level of that test
LEAST_STILLNESS = 4.0  # s; a fish that is never still for so long is taken not to freeze


def _drifts(speeds: np.ndarray) -> bool:
    """Test whether speeds rise or fall with time beyond chance. Fitted to chance, habituation harms the twins."""
    if len(speeds) < STRETCHES * LEAST_SWIMMING / SAMPLE_STEP:
        return False
    medians = [np.median(stretch) for stretch in np.array_split(speeds, STRETCHES)]
    return kendalltau(range(STRETCHES), medians).pvalue < DRIFT_LEVEL


def _swimming(target: Target) -> np.ndarray:
    return target.values["speed"] > CRAWL * target.sampled.scene.body_length * 1.001


def _freezes(target: Target) -> np.ndarray:
    return np.nan_to_num(target.values["stillness"]).max(axis=0) >= LEAST_STILLNESS


def priors(target: Target) -> dict[str, Prior]:
    """Return the prior of each parameter that this recording can show."""
    scene, speeds = target.sampled.scene, target.values["speed"][_swimming(target)]
    speed = float(np.median(speeds)) if len(speeds) else scene.body_length
    return refined_priors(scene, speed, drifts=_drifts(speeds), freezes=any(_freezes(target)))


class Space:
    """The mapping from the optimiser's vector to the parameters of each fish. Those in `fixed` are not searched."""

    def __init__(self, target: Target, fixed: Mapping[str, float]) -> None:
        self.scene, self.fixed = target.sampled.scene, fixed
        count = len(self.scene.fish)
        self.priors = {name: prior for name, prior in priors(target).items() if name not in fixed}
        self.swims = _swimming(target).sum(axis=0) * SAMPLE_STEP >= LEAST_SWIMMING
        self.individual = 1 < count <= MOST_INDIVIDUALS
        self.own = [name for name, prior in self.priors.items() if prior.own and self.individual]

        # Each row of `loadings` is one coordinate's effect on the [parameter, fish] table of values, on their scales.
        centres = [np.full(count, np.log(p.centre) if p.scale == "log" else p.centre) for p in self.priors.values()]
        singled_out = self.scene.is_treated & ~self.scene.is_treated.all()
        effects, leeway = [], np.where(singled_out, TREATED_LEEWAY, 1.0)
        for row, prior in enumerate(self.priors.values()):
            if prior.spread:
                effects.append((row, np.full(count, prior.spread)))
            if prior.own and self.individual:
                effects += [(row, prior.own * leeway * unit) for unit in np.eye(count)[self.swims]]

        # Freezing is searched as the odds of being frozen and the odds of resuming, which the data tell apart.
        stillness, freezes = target.values["stillness"], _freezes(target)
        groups = np.eye(count)[freezes] if self.individual else np.ones((int(freezes.any()), count))
        self.freezes = groups.any(axis=0)
        share = (stillness > 0).sum(axis=0) / np.maximum(np.isfinite(stillness).sum(axis=0), 1)
        centres += [
            logit(np.clip(share if self.individual else share.mean() + 0 * share, 0.01, 0.97)),
            np.full(count, -1.0),
        ]
        effects += [(len(self.priors) + offset, 1.2 * group) for group in groups for offset in (0, 1)]

        self.centre, self.loadings = np.array(centres), np.zeros((len(effects), len(centres), count))
        for coordinate, (row, effect) in enumerate(effects):
            self.loadings[coordinate, row] = effect

    def __len__(self) -> int:
        return len(self.loadings)

    def fish(self, vectors: np.ndarray) -> np.ndarray:
        """Return the school [vector, fish] that each vector stands for."""
        *values, frozen, resuming = (self.centre + np.tensordot(vectors, self.loadings, 1)).swapaxes(0, 1)
        fish = school(frozen.shape, **self.fixed)
        for (name, prior), value in zip(self.priors.items(), values, strict=True):
            declared = PARAMETERS[name]
            fish[name] = np.clip(np.exp(value) if prior.scale == "log" else value, declared.low, declared.high)
        for name in ("attraction", "alignment"):
            if self.scene.treated and f"{name}_to_treated" not in self.priors:
                fish[f"{name}_to_treated"] = fish[name]
        fish["resume_probability"] = np.where(self.freezes, expit(resuming), 1.0)
        if self.freezes.any():
            bout = mean_bout(fish["resume_probability"], fish["freezing_persistence"])
            fish["freeze_probability"] = np.minimum(np.exp(frozen) / bout, 1.0) * self.freezes
        return fish

    def nearest(self, published: np.ndarray | None) -> np.ndarray:
        """Find the vector closest to a published fit, within one standard deviation of the prior on each coordinate."""
        wanted = np.zeros_like(self.centre)
        for row, (name, prior) in enumerate(self.priors.items()):
            if published is not None and prior.scale == "log" and (published[name] > 0).all():
                wanted[row] = np.log(published[name]) - self.centre[row]
        return np.clip(np.linalg.lstsq(self.loadings.reshape(len(self), -1).T, wanted.ravel())[0], -1, 1)

"""Which parameters a refined fit frees, what it expects of them beforehand, and the optimiser's vector.

The vector is scaled so that its prior is standard normal. A parameter that each fish has for itself is the group's
value plus a deviation, so a fish with few data stays near its tank mates.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit
from scipy.stats import kendalltau

from finsilico.core.arenas import bounds
from finsilico.core.tracks import SAMPLE_STEP
from finsilico.fitting.refined.observables import CRAWL
from finsilico.fitting.refined.target import MOST_INDIVIDUALS, Target
from finsilico.models.coefficients import mean_bout
from finsilico.models.parameters import FREEZING, PARAMETERS, school

MOST_NUMBERS = 30  # per fish; a lone fish with a height has no room for drag, nor for all details of its freezing
LEAST_SWIMMING = 10.0  # s; a fish with less borrows its swimming from the others
TREATED_LEEWAY = 3.0  # how much further than an untreated fish a treated one may stray from its group
SIDE_PULL = 6.0  # rad/s; the prior spread of a side preference in a tank one body length wide
STRETCHES, DRIFT_LEVEL = 12, 0.05  # the parts of a recording in which a trend is sought, and the level of that test
LEAST_STILLNESS = 4.0  # s; a fish that is never still for so long is taken not to freeze


class Prior(NamedTuple):
    """`spread` is the group's standard deviation on `scale`, and `own` that of a fish about its group."""

    centre: float
    spread: float
    own: float = 0.0
    scale: Literal["log", "linear"] = "log"


def _drifts(speeds: np.ndarray) -> bool:
    """Whether speeds, in order of time, rise or fall beyond chance. Fitted to chance, habituation harms the twins."""
    if len(speeds) < STRETCHES * LEAST_SWIMMING / SAMPLE_STEP:
        return False
    medians = [np.median(stretch) for stretch in np.array_split(speeds, STRETCHES)]
    return kendalltau(range(STRETCHES), medians).pvalue < DRIFT_LEVEL


def priors(target: Target) -> dict[str, Prior]:
    """Broad expectations for a small, shoaling fish, with lengths in proportion to its body."""
    scene = target.sampled.scene
    body, speed = scene.body_length, target.values["speed"]
    swimming = speed[speed > CRAWL * body * 1.001]
    width = np.ptp(bounds(scene.arena), axis=0)[0]
    found = {
        "relaxation_rate": Prior(16, 0.6),
        "turn_noise": Prior(6, 0.7),
        "jump_size": Prior(12, 0.6),
        "jump_rate": Prior(1, 0.8),
        "cruise_speed": Prior(float(np.median(swimming)) if len(swimming) else body, 0.4, own=0.3),
        "pace_rate": Prior(3, 0.6),
        "pace_spread": Prior(0.3, 0.6),
        "burst_rate": Prior(1.5, 0.5),
        "burst_size": Prior(0.6, 0.5),
        "agility": Prior(0.3, 0.5, scale="linear"),
        "mood_spread": Prior(0.25, 0.7),
        "mood_time": Prior(10, 0.8),
        "collision_gain": Prior(1.0, 1.0),
        "wall_following": Prior(4, 1.0, own=0.3),
        "wall_gap": Prior(body, 0.8),
        "wall_range": Prior(1.5 * body, 0.8),
        "side_pull_x": Prior(0, SIDE_PULL * body / width, scale="linear"),
    }
    if _drifts(swimming):
        found["early_speed"] = Prior(0, 0.5, scale="linear")
    if "early_speed" in found or scene.height_axis:
        found["habituation_time"] = Prior(120, 0.7)
    if scene.height_axis != 1:
        found["side_pull_y"] = found["side_pull_x"]
    if scene.height_axis:
        found |= {
            "pitch_noise": Prior(4, 0.7),
            "levelling": Prior(2, 0.8),
            "climb_slope": Prior(0.5, 0.6),
            "height_margin": Prior(0.1, 0.7),
            "preferred_height": Prior(0.5, 0.7, own=0.1, scale="linear"),
            "early_height": Prior(0, 1.2, scale="linear"),
            "height_spread": Prior(0.3, 0.8),
        }
    else:
        found["burst_steering"] = Prior(0.6, 0.3, scale="linear")
    if len(scene.fish) > 1 or not scene.height_axis:
        found["drag"] = Prior(0.2, 0.6)
    if len(scene.fish) > 1:
        mates = np.sqrt(len(scene.fish) - 1)
        found |= {
            "attraction": Prior(1.2 / body / mates, 1.0),
            "sociability": Prior(1, 0, own=0.5),
            "alignment": Prior(0.5 / body / mates, 1.0),
            "repulsion_radius": Prior(0.7 * body, 0.6),
            "social_decay": Prior(0.3 / body, 0.8),
            "catching_up": Prior(0.08 / body / mates, 1.0),
            "speed_matching": Prior(0.4, 0.5),
        }
        if scene.height_axis:
            found["height_following"] = Prior(0.3 / body / mates, 1.0)
        if scene.treated and len(scene.treated) < len(scene.fish):
            found["attraction_to_treated"] = Prior(0.6 / body / mates, 1.3)
    if (np.nan_to_num(target.values["stillness"]) >= LEAST_STILLNESS).any():
        room = MOST_NUMBERS * len(scene.fish) - len(found) - len(FREEZING) - 1  # the last is the tracking noise
        found |= [("freezing_persistence", Prior(0.4, 0.6)), ("hovering", Prior(0.06, 0.7))][:room]
    return found


class Space:
    def __init__(self, target: Target, fixed: Mapping[str, float]) -> None:
        """The parameters in `fixed` are not searched."""
        self.scene, self.fixed = target.sampled.scene, fixed
        count = len(self.scene.fish)
        self.priors = {name: prior for name, prior in priors(target).items() if name not in fixed}
        swimming = (target.values["speed"] > CRAWL * self.scene.body_length * 1.001).sum(axis=0) * SAMPLE_STEP
        self.swims = swimming >= LEAST_SWIMMING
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
        stillness = target.values["stillness"]
        self.freezes = np.nan_to_num(stillness).max(axis=0) >= LEAST_STILLNESS
        groups = np.eye(count)[self.freezes] if self.individual else np.ones((int(self.freezes.any()), count))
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
        """The school [vector, fish] that each vector stands for."""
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
        """The vector closest to a published fit, within one standard deviation of the prior on each coordinate."""
        wanted = np.zeros_like(self.centre)
        for row, (name, prior) in enumerate(self.priors.items()):
            if published is not None and prior.scale == "log" and (published[name] > 0).all():
                wanted[row] = np.log(published[name]) - self.centre[row]
        return np.clip(np.linalg.lstsq(self.loadings.reshape(len(self), -1).T, wanted.ravel())[0], -1, 1)

"""The fit of one fish in a plane (Tuqan and Porfiri 2021, section 3.3.2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.tracks import Scene
from finsilico.fitting.published.maximum import CONFIDENCE, ParameterValues, Scores, assess, maximise
from finsilico.fitting.published.steps import Steps
from finsilico.fitting.published.turning import YAW, Turning
from finsilico.models.estimates import Estimate
from finsilico.models.parameters import PARAMETERS
from finsilico.models.published import leftward, logistic_growth, slowing, social_turn, wall_turn, wall_view
from finsilico.models.walls import tank_of

GAINS_TO = {False: ("attraction", "alignment"), True: ("attraction_to_treated", "alignment_to_treated")}


@dataclass(frozen=True)
class LogisticSpeed:
    """The likelihood of each step's relative change of speed, from eq 11."""

    step: float
    body_length: float
    spread: float
    speed: np.ndarray
    turn_rate: np.ndarray
    change: np.ndarray

    def _residual(self, growth: float) -> np.ndarray:
        drift = logistic_growth(growth, slowing(self.spread, self.body_length), self.speed, self.turn_rate)
        return self.change - self.step * drift

    @cached_property
    def _through_spread(self) -> np.ndarray:
        """Return each step's effect on the mean residual by way of the measured `spread`.

        These sum to zero, so they leave the estimate alone and only carry the error of the spread into its interval.
        """
        squares = (abs(self.turn_rate) - abs(self.turn_rate).mean()) ** 2
        lost = self._residual(0.0) - self.change
        return -lost.mean() * (squares - squares.mean()) / (2 * self.spread**2)

    def guess(self) -> dict[str, float]:
        """Return starting values, from the moments of the residuals."""
        residual = self._residual(0.0)
        return {"speed_growth": residual.mean() / self.step, "speed_noise": residual.std() / np.sqrt(self.step)}

    def __call__(self, values: ParameterValues) -> tuple[np.ndarray, Scores]:
        """Return each step's log density, and its derivative by each parameter."""
        residual, noise = self._residual(values["speed_growth"]), values["speed_noise"]
        variance = noise**2 * self.step
        scores = {
            "speed_growth": (residual + self._through_spread) / noise**2,
            "speed_noise": (residual**2 / variance - 1) / noise,
        }
        return -(np.log(2 * np.pi * variance) + residual**2 / variance) / 2, scores


def logistic_speed(steps: Steps) -> LogisticSpeed:
    """Build the likelihood of a fish's speed."""
    k, limits = steps.kinematics, PARAMETERS["turn_spread"]
    speed, turn_rate = steps.now(k.speed), steps.now(k.turn_rate)
    spread = float(np.clip(abs(turn_rate).std(), limits.low, limits.high))
    return LogisticSpeed(k.step, k.scene.body_length, spread, speed, turn_rate, steps.after(k.speed) / speed - 1)


def neighbours(scene: Scene, fish: int) -> dict[tuple[str, str], list[int]]:
    """List the fish to which each pair of gains applies (eq 7). A pair that applies to none is left out."""
    groups: dict[tuple[str, str], list[int]] = {}
    for treated, gains in GAINS_TO.items():
        if others := [int(other) for other in np.flatnonzero(scene.is_treated == treated) if other != fish]:
            groups[gains] = others
    return groups


def social_pulls(steps: Steps, least_seconds: float) -> dict[str, np.ndarray]:
    """Return the target turn rate per unit of each gain (eq 6), if its neighbours were seen to swim for long enough."""
    k, (x, y), (hx, hy), pulls = steps.kinematics, steps.place, steps.heading, {}
    for (attraction, alignment), others in neighbours(k.scene, steps.fish).items():
        now, after = (np.ix_(np.array(others), index) for index in (steps.index, steps.index + 1))
        other_x, other_y = np.moveaxis(k.positions[after], -1, 0)
        offset = leftward(hx, hy, other_x - x, other_y - y)
        twist = leftward(hx, hy, np.cos(k.azimuth[now]), np.sin(k.azimuth[now]))
        swimming = (k.frozen[after] == 0) & np.isfinite(offset + twist)
        if swimming.any(axis=0).sum() * k.step >= least_seconds:
            terms = offset.sum(axis=0, where=swimming), twist.sum(axis=0, where=swimming), steps.now(k.speed)
            pulls[attraction], pulls[alignment] = social_turn(1.0, 0.0, *terms), social_turn(0.0, 1.0, *terms)
    return pulls


def walls_seen(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Return the distance to the nearest wall, and the sign of the turn away from the wall ahead."""
    tank, (x, y), (hx, hy) = tank_of(steps.kinematics.scene.arena), steps.place, steps.heading
    return wall_view(tank, x, y, 0.0, hx, hy)


def planar_turning(steps: Steps, settings: CalibrationSettings) -> Turning:
    """Build the likelihood of a fish's turn rate."""
    k, push = steps.kinematics, 0.0
    if steps.usage.wall_terms:
        push = wall_turn(settings.wall_strength, settings.wall_decay, *walls_seen(steps))
    pulls = social_pulls(steps, settings.least_swimming)
    return Turning(YAW, k.step, steps.now(k.turn_rate), steps.after(k.turn_rate), push=push, pulls=pulls)


def _leaving(fish: str, name: str, windows: np.ndarray, state: int, unseen: float) -> Estimate:
    """Estimate the chance of leaving a state, with Jeffreys' interval. No transition spans an unknown window."""
    following = windows[1:][windows[:-1] == state]
    stays, leaves = int((following == state).sum()), int((following == 1 - state).sum())
    if not stays + leaves:
        return Estimate(fish, name, unseen, status="too little data")
    low, high = betaincinv(leaves + 0.5, stays + 0.5, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    chance = leaves / (stays + leaves)
    return Estimate(
        fish, name, chance, low if leaves else 0, high if stays else 1, "ok" if 0 < chance < 1 else "at a bound"
    )


def freezing_chain(fish: str, windows: np.ndarray) -> list[Estimate]:
    """Estimate eq 10 from `windows`, 1 where frozen and 0 where swimming. A state never seen is left at once."""
    return [
        _leaving(fish, "freeze_probability", windows, 0, unseen=float((windows == 1).any())),
        _leaving(fish, "resume_probability", windows, 1, unseen=1.0),
    ]


def fit_planar(steps: Steps, settings: CalibrationSettings, generator: np.random.Generator) -> list[Estimate]:
    """Fit one fish's speed and its turn rate, which are two separate problems."""
    fish, speed = steps.usage.fish, logistic_speed(steps)
    estimates = [Estimate(fish, "turn_spread", speed.spread, status="fixed")]
    for likelihood in (speed, planar_turning(steps, settings)):
        best = maximise(likelihood, likelihood.guess(), settings.starts, generator)
        estimates += assess(fish, likelihood, best, steps.blocks)
    return estimates

"""The fit of one fish in 3D (Mwaffo et al. 2017, "Parameter estimation")."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from finsilico.config.fitting import CalibrationSettings
from finsilico.fitting.published.defaults import COLLISION_GAIN, WALL_PROPENSITY
from finsilico.fitting.published.maximum import ParameterValues, Scores, assess, maximise
from finsilico.fitting.published.steps import Steps
from finsilico.fitting.published.turning import PITCH, YAW, Turning, mixture
from finsilico.models.estimates import Estimate
from finsilico.models.parameters import PARAMETERS, school
from finsilico.models.published import collision_pitch, collision_turn, speed_factor, square_root_drift
from finsilico.models.scaling import unit_mean_scaling
from finsilico.models.walls import tank_of, wall_ahead

CORRELATIONS = ("speed_yaw_correlation", "speed_pitch_correlation")
NUDGE = 1e-6
LEAST_UNEXPLAINED = 1e-6  # share of the variance of speed, which correlations outside the unit circle would exhaust


def _scaling(values: ParameterValues, step: float) -> tuple[float, dict[str, float]]:
    """Return the A at which the scaling averages one, and the derivative of its log by each turning parameter."""
    names = (*YAW, *PITCH)
    rows = np.array([values[name] for name in names]) * (1 + NUDGE * np.eye(len(names) + 1, len(names), k=-1))
    scaling, *nudged = unit_mean_scaling(school(len(rows), **dict(zip(names, rows.T, strict=True))), step)
    return scaling, {name: (at / scaling - 1) / (NUDGE * values[name]) for name, at in zip(names, nudged, strict=True)}


class Innovation(NamedTuple):
    """The noise of each step of speed in standard deviations, that deviation, and the noise's derivatives."""

    noise: np.ndarray
    deviation: np.ndarray
    slopes: Scores


@dataclass(frozen=True)
class SquareRootSpeed:
    """The likelihood of eq 16. `factor` is the speed scaling at A = 1, or None for a speed that is not scaled."""

    step: float
    now: np.ndarray
    after: np.ndarray
    factor: np.ndarray | None

    def guess(self) -> dict[str, float]:
        """Return starting values, from the moments of the speed."""
        volatility = float(np.std((self.after - self.now) / np.sqrt(self.now * self.step)))
        return {"mean_speed": self.now.mean(), "speed_adjustment": 0.5, "speed_volatility": volatility}

    def innovation(self, values: ParameterValues) -> Innovation:
        """Return the noise that would explain each step of speed."""
        mean, adjustment, volatility = values["mean_speed"], values["speed_adjustment"], values["speed_volatility"]
        scaling, scaling_slopes = (1.0, {}) if self.factor is None else _scaling(values, self.step)
        factor = 1.0 if self.factor is None else scaling * self.factor
        drift = square_root_drift(adjustment, mean, factor, self.now)
        deviation = volatility * np.sqrt(self.now * self.step)
        noise = (self.after - self.now - drift * self.step) / deviation
        by_log_target = -self.step * adjustment * mean * factor / deviation
        slopes = {
            "mean_speed": by_log_target / mean,
            "speed_adjustment": -self.step * drift / (adjustment * deviation),
            "speed_volatility": -noise / volatility,
        }
        return Innovation(noise, deviation, slopes | {name: by_log_target * by for name, by in scaling_slopes.items()})

    @staticmethod
    def scores(values: ParameterValues, innovation: Innovation, by_noise: np.ndarray) -> Scores:
        """Carry the log density's derivative `by_noise` through to each parameter."""
        scores = {name: by_noise * slope for name, slope in innovation.slopes.items()}
        scores["speed_volatility"] -= 1 / values["speed_volatility"]
        return scores

    def __call__(self, values: ParameterValues) -> tuple[np.ndarray, Scores]:
        """Return each step's log density, and its derivative by each parameter."""
        noise, deviation, _ = innovation = self.innovation(values)
        return -(noise**2) / 2 - np.log(np.sqrt(2 * np.pi) * deviation), self.scores(values, innovation, -noise)


@dataclass(frozen=True)
class Joint:
    """The likelihood of eq 30, as the densities of yaw and pitch rate times that of speed given both.

    Arrays are [jump in yaw, jump in pitch, step].
    """

    yaw: Turning
    pitch: Turning
    speed: SquareRootSpeed

    def __call__(self, values: ParameterValues) -> tuple[np.ndarray, Scores]:
        """Return each step's log density, and its derivative by each parameter."""
        yaw, pitch, innovation = self.yaw.residuals(values), self.pitch.residuals(values), self.speed.innovation(values)
        # Eq 20 and 22: speed is correlated with the steady noise alone.
        yaw_covariance, pitch_covariance = (
            values[name] * np.sqrt(rate.steady_variance) for name, rate in zip(CORRELATIONS, (yaw, pitch), strict=True)
        )
        yaw_slope, pitch_slope = yaw_covariance / yaw.variance[:, None], pitch_covariance / pitch.variance
        variance = np.maximum(1 - yaw_covariance * yaw_slope - pitch_covariance * pitch_slope, LEAST_UNEXPLAINED)
        miss = innovation.noise - yaw_slope * yaw.residual - pitch_slope * pitch.residual
        of_speed = -(np.log(2 * np.pi * variance) + miss**2 / variance) / 2
        log_density, shares = mixture(yaw.log_density[:, None] + pitch.log_density + of_speed)

        by_mean = shares * miss / variance
        by_variance = (by_mean * miss - shares) / (2 * variance)
        scores = self.speed.scores(values, innovation, -by_mean.sum(axis=(0, 1)))
        for rate, residuals, covariance, name, other in (
            (self.yaw, yaw, yaw_covariance, CORRELATIONS[0], 1),
            (self.pitch, pitch, pitch_covariance, CORRELATIONS[1], 0),
        ):
            slope, on_mean, on_variance = covariance / residuals.variance, by_mean.sum(other), by_variance.sum(other)
            explained, root = on_mean * residuals.residual / residuals.variance, np.sqrt(residuals.steady_variance)
            by_covariance = (explained - 2 * on_variance * slope).sum(axis=0)
            scores[name] = by_covariance * root
            for parameter, score in rate.scores(
                values,
                residuals,
                shares.sum(other),
                by_residual=(on_mean * slope).sum(axis=0),
                by_variance=slope * (on_variance * slope - explained),
                by_steady=by_covariance * values[name] / (2 * root),
            ).items():
                scores[parameter] = scores.get(parameter, 0.0) + score
        return log_density - np.log(innovation.deviation), scores


def _wall_targets(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Return the yaw and pitch rates that the boundaries ask for (eq 2 and 5)."""
    k, (x, y, z), (hx, hy) = steps.kinematics, steps.place, steps.heading
    tank, speed, elevation = tank_of(k.scene.arena), steps.now(k.speed), steps.now(k.elevation)
    ahead = wall_ahead(tank, x, y, hx, hy)
    return (
        collision_turn(COLLISION_GAIN, WALL_PROPENSITY, ahead, hx, hy, speed * np.cos(elevation)),
        collision_pitch(COLLISION_GAIN, WALL_PROPENSITY, z, tank.depth, np.sin(elevation), speed),
    )


def joint_likelihood(steps: Steps) -> Joint:
    """Build the joint likelihood of a fish's yaw rate, pitch rate and speed."""
    k = steps.kinematics
    yaw_aim, pitch_aim = _wall_targets(steps) if steps.usage.wall_terms else (0.0, 0.0)
    yaw = Turning(YAW, k.step, steps.now(k.turn_rate), steps.after(k.turn_rate), yaw_aim)
    pitch = Turning(PITCH, k.step, steps.now(k.pitch_rate), steps.after(k.pitch_rate), pitch_aim)
    factor = speed_factor(1.0, yaw.now, pitch.now)
    return Joint(yaw, pitch, SquareRootSpeed(k.step, steps.now(k.speed), steps.after(k.speed), factor))


def _fit_joint(steps: Steps, joint: Joint, start: ParameterValues, generator: np.random.Generator) -> list[Estimate]:
    """Fit all parameters together. If the speed hardly reverts, its mean is measured instead of fitted."""
    fish = steps.usage.fish
    estimates = assess(fish, joint, maximise(joint, start, 1, generator), steps.blocks)
    if all(row.status == "ok" for row in estimates if row.parameter in ("mean_speed", "speed_adjustment")):
        return estimates
    given = {"mean_speed": min(float(joint.speed.now.mean()), PARAMETERS["mean_speed"].high)}
    rest = {name: value for name, value in {**start, **joint.speed.guess()}.items() if name not in given}
    estimates = assess(fish, joint, maximise(joint, rest, 1, generator, given), steps.blocks, given)
    return [*estimates, Estimate(fish, "mean_speed", given["mean_speed"], status="fixed")]


def fit_spatial(
    steps: Steps, settings: CalibrationSettings, generator: np.random.Generator
) -> tuple[list[Estimate], bool]:
    """Fit one fish, and say whether the speed scaling was in its likelihood. Three separate fits start the joint one.

    The paper simulates with the scaling but prints its likelihood without. Fish that follow the model need it. Real
    fish show none of its spikes, and with it their mean speed falls to its bound. So the likelier of the two is kept.
    """
    joint = joint_likelihood(steps)

    def alone(likelihood: Turning | SquareRootSpeed, given: ParameterValues | None = None) -> dict[str, float]:
        return maximise(likelihood, likelihood.guess(), settings.starts, generator, given)

    turning = alone(joint.yaw) | alone(joint.pitch)
    fits = [(speed, turning | alone(speed, turning)) for speed in (joint.speed, replace(joint.speed, factor=None))]
    speed, start = max(fits, key=lambda fit: fit[0](fit[1])[0].sum())
    joint = replace(joint, speed=speed)
    return _fit_joint(steps, joint, start | dict.fromkeys(CORRELATIONS, 0.0), generator), speed.factor is not None

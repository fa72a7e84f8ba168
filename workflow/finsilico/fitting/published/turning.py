"""The likelihood of a turn or pitch rate that relaxes to a target, with steady noise and jumps.

Tuqan and Porfiri 2021 eq 12, 17 and 18; Mwaffo et al. 2017 eq 14 and 15.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from finsilico.fitting.published.maximum import ParameterValues, Scores
from finsilico.models.parameters import PITCHING, TURNING
from finsilico.models.published import relaxation, relaxed

NORMAL_MEDIAN = 0.6745  # of the absolute value of a standard normal variable


class RateParameters(NamedTuple):
    """The names of the four parameters of a turn rate or of a pitch rate."""

    rate: str
    noise: str
    jump_size: str
    jump_rate: str


YAW, PITCH = RateParameters(*TURNING), RateParameters(*PITCHING)


class Residuals(NamedTuple):
    """What the noise must explain at each step. The first axis of the last two fields is: without a jump, with one."""

    residual: np.ndarray
    target: np.ndarray
    persistence: float
    steady_variance: float
    variance: np.ndarray
    log_density: np.ndarray


@dataclass(frozen=True)
class Turning:
    """The likelihood of the steps of one rate, from `now` to `after`.

    The target is `aim`, plus `push` (an acceleration) over the relaxation rate, plus each gain times its `pulls`.
    """

    names: RateParameters
    step: float
    now: np.ndarray
    after: np.ndarray
    aim: np.ndarray | float = 0.0
    push: np.ndarray | float = 0.0
    pulls: dict[str, np.ndarray] = field(default_factory=dict)

    def guess(self) -> dict[str, float]:
        """Return starting values from a line through the steps: typical misses are noise, and large ones jumps."""
        persistence = float(np.clip(self.now @ self.after / (self.now @ self.now + 1e-12), 0.1, 0.99))
        misses = np.abs(self.after - persistence * self.now)
        rate, noise = -np.log(persistence) / self.step, np.median(misses) / NORMAL_MEDIAN / np.sqrt(self.step)
        values = rate, noise, np.quantile(misses, 0.995), 1.0
        return dict(zip(self.names, values, strict=True)) | dict.fromkeys(self.pulls, 0.0)

    def residuals(self, values: ParameterValues) -> Residuals:
        """Return each step's residual, and its log density without and with a jump."""
        rate, noise, jump_size, jump_rate = (values[name] for name in self.names)
        persistence, steady = relaxation(rate, noise, self.step)
        target = self.aim + self.push / rate + sum(values[gain] * pull for gain, pull in self.pulls.items())
        residual = self.after - relaxed(self.now, target, persistence)
        variance = np.array([[steady], [steady + jump_size**2]])
        chance = np.array([[1 - jump_rate * self.step], [jump_rate * self.step]])
        log_density = np.log(chance / np.sqrt(2 * np.pi * variance)) - residual**2 / (2 * variance)
        return Residuals(residual, np.asarray(target), persistence, steady, variance, log_density)

    def scores(
        self,
        values: ParameterValues,
        residuals: Residuals,
        shares: np.ndarray,
        by_residual: np.ndarray | float = 0.0,
        by_variance: np.ndarray | float = 0.0,
        by_steady: np.ndarray | float = 0.0,
    ) -> Scores:
        """Apply the chain rule. `shares` are the chances that a step was without and with a jump, given the data.

        The `by_` arguments are derivatives of whatever else in the density depends on the `residuals`.
        """
        rate, noise, jump_size, jump_rate = (values[name] for name in self.names)
        residual, target, persistence, steady, variance, _ = residuals
        precision = shares / variance
        by_mean = residual * precision.sum(axis=0) - by_residual
        by_smooth, by_jumping = by_variance + precision * (residual**2 / variance - 1) / 2
        by_steady = by_steady + by_smooth + by_jumping
        mean_by_rate = self.step * persistence * (target - self.now) - (1 - persistence) / rate**2 * self.push
        steady_by_rate = (self.step * (noise * persistence) ** 2 - steady) / rate
        smooth, jumping = shares
        return {
            self.names.rate: by_mean * mean_by_rate + by_steady * steady_by_rate,
            self.names.noise: by_steady * (2 * steady / noise),
            self.names.jump_size: by_jumping * (2 * jump_size),
            self.names.jump_rate: jumping / jump_rate - smooth * (self.step / (1 - jump_rate * self.step)),
            **{gain: by_mean * (1 - persistence) * pull for gain, pull in self.pulls.items()},
        }

    def __call__(self, values: ParameterValues) -> tuple[np.ndarray, Scores]:
        """Return each step's log density, and its derivative by each parameter."""
        residuals = self.residuals(values)
        log_density, shares = mixture(residuals.log_density)
        return log_density, self.scores(values, residuals, shares)


def mixture(log_densities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log of the sum over all axes but the last, and each term's share of that sum."""
    cases = tuple(range(log_densities.ndim - 1))
    greatest = log_densities.max(axis=cases)
    terms = np.exp(log_densities - greatest)
    total = terms.sum(axis=cases)
    return greatest + np.log(total), terms / total

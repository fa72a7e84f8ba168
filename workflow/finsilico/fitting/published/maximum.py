"""Finds a likelihood's maximum within the declared bounds, and says how well each parameter is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import stdtrit

from finsilico.core.fit import Status
from finsilico.models.estimates import Estimate
from finsilico.models.parameters import PARAMETERS

ParameterValues = Mapping[str, float]
Scores = dict[str, np.ndarray]
# The log density of each step, and its derivative by each parameter.
Likelihood = Callable[[ParameterValues], tuple[np.ndarray, Scores]]

CONFIDENCE = 0.9
WIDEST_RATIO = 100  # a positive parameter whose interval spans more than this factor is not identified
WIDEST_SHARE = 0.5  # nor is another whose interval spans more than this share of its range
AT_BOUND = 1e-6
STEEPEST_PEAK = 1e-3  # a search that ends on a greater slope has failed
NUDGE = 1e-4
FLAT = 1e-9


class _Axes:
    """The space that is searched: logarithms of the positive parameters, and the others as they are."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.limits = np.array([(PARAMETERS[name].low, PARAMETERS[name].high) for name in names], float).T
        self.logged = self.limits[0] > 0
        self.low, self.high = (self._logs(limit) for limit in self.limits)

    def _logs(self, values: np.ndarray) -> np.ndarray:
        return np.log(values, out=values.copy(), where=self.logged)

    def point(self, values: ParameterValues) -> np.ndarray:
        """Convert parameter values to a point, within the bounds."""
        return self._logs(np.clip([values[name] for name in self.names], *self.limits))

    def values(self, point: np.ndarray) -> dict[str, float]:
        """Convert a point to parameter values."""
        return dict(zip(self.names, np.exp(point, out=point.copy(), where=self.logged).tolist(), strict=True))

    def bounded(self, point: np.ndarray) -> dict[str, float]:
        """Convert a point to parameter values, within the bounds."""
        values = self.values(np.clip(point, self.low, self.high))
        return dict(zip(self.names, np.clip(list(values.values()), *self.limits).tolist(), strict=True))


@dataclass(frozen=True)
class _Surface:
    likelihood: Likelihood
    axes: _Axes
    given: ParameterValues

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the mean log density, and each step's gradient as [parameter, step]."""
        values = self.axes.values(point)
        with np.errstate(all="ignore"):
            density, scores = self.likelihood({**self.given, **values})
        gradients = np.array([scores[name] for name in values])
        gradients *= np.where(self.axes.logged, list(values.values()), 1.0)[:, None]
        return float(density.mean()), gradients

    def units(self, point: np.ndarray) -> np.ndarray:
        """Find a move along each axis that changes the density about as much as any other's does."""
        return np.clip(1 / np.sqrt((self(point)[1] ** 2).mean(axis=1) + FLAT), 0.01, 1.0) / 2

    def climb(self, point: np.ndarray, units: np.ndarray) -> tuple[float, np.ndarray]:
        """Find the height and place of the peak above `point`; the height is -inf if none was reached."""

        def cost(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            height, gradients = self(scaled * units)
            return -height, -gradients.mean(axis=1) * units

        bounds = np.column_stack([self.axes.low, self.axes.high]) / units[:, None]
        options = {"ftol": 1e-12, "gtol": 1e-6, "maxiter": 500, "maxcor": 30}
        found = minimize(cost, point / units, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        slope = abs(np.clip(found.x - found.jac, *bounds.T) - found.x).max()
        return -found.fun if np.isfinite(found.fun) and slope < STEEPEST_PEAK else -np.inf, found.x * units


def maximise(
    likelihood: Likelihood,
    guess: ParameterValues,
    starts: int,
    generator: np.random.Generator,
    given: ParameterValues | None = None,
) -> dict[str, float]:
    """Find the best values of the parameters in `guess`, from it and from random starts around it; NaN if all fail."""
    axes = _Axes(list(guess))
    surface, first = _Surface(likelihood, axes, given or {}), axes.point(guess)
    units = surface.units(first)
    shifts = generator.normal(size=(starts - 1, len(first))) * np.where(axes.logged, 1.0, units / 4)
    points = np.clip([first, *(first + shifts)], axes.low, axes.high)
    height, best = max((surface.climb(point, units) for point in points), key=lambda peak: peak[0])
    return axes.bounded(best) if np.isfinite(height) else dict.fromkeys(guess, np.nan)


def _standard_errors(surface: _Surface, peak: np.ndarray, free: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Return the larger of the errors from the curvature and from the sandwich over blocks of steps.

    The filter makes neighbouring steps depend on each other, so the curvature alone would promise too much.
    """
    units, gradients = surface.units(peak), surface(peak)[1]
    moves = np.diag(units * NUDGE)[free]
    change = np.array([(surface(peak - move)[1] - surface(peak + move)[1]).sum(axis=1) for move in moves])
    curvature = (change * units)[:, free] / (2 * NUDGE)
    bends, directions = np.linalg.eigh((curvature + curvature.T) / 2)
    inverse = directions / np.maximum(bends, FLAT) @ directions.T
    totals = np.add.reduceat(gradients * units[:, None], blocks, axis=1)[free]
    sandwich = ((inverse @ totals) ** 2).sum(axis=1) * len(blocks) / max(len(blocks) - 1, 1)
    return np.sqrt(np.maximum(sandwich, np.diag(inverse))) * units[free]


def half_width(error: np.ndarray, blocks: int) -> np.ndarray:
    """Return half the width of an interval whose standard error was estimated from this many blocks."""
    return stdtrit(max(blocks - 1, 1), (1 + CONFIDENCE) / 2) * error


def assess(
    fish: str | None,
    likelihood: Likelihood,
    best: ParameterValues,
    blocks: np.ndarray,
    given: ParameterValues | None = None,
) -> list[Estimate]:
    """Give the `best` values intervals and statuses. `blocks` holds the first step of each run of dependent steps."""
    if np.isnan(list(best.values())).any():
        return [Estimate(fish, name, np.nan, status="failed") for name in best]
    axes = _Axes(list(best))
    peak = axes.point(best)
    free = (peak - axes.low > AT_BOUND) & (axes.high - peak > AT_BOUND)
    reach = np.full(len(peak), np.nan)
    if free.any():
        reach[free] = half_width(
            _standard_errors(_Surface(likelihood, axes, given or {}), peak, free, blocks), len(blocks)
        )
    vague = 2 * reach > np.where(axes.logged, np.log(WIDEST_RATIO), WIDEST_SHARE * (axes.high - axes.low))
    low, high = axes.bounded(peak - reach), axes.bounded(peak + reach)
    return [
        Estimate(fish, name, best[name], low[name], high[name], status_of(inside, wide))
        for name, inside, wide in zip(best, free, vague, strict=True)
    ]


def status_of(inside: bool, vague: bool) -> Status:
    """Name an estimate's status, given whether it is `inside` its bounds and whether its interval is `vague`."""
    return "at a bound" if not inside else "not identified" if vague else "ok"

"""The two functions that the papers calibrate by locally weighted regression instead of by likelihood."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import least_squares
from statsmodels.nonparametric.smoothers_lowess import lowess

from finsilico.fitting.published.maximum import AT_BOUND, half_width, status_of
from finsilico.fitting.published.planar import walls_seen
from finsilico.fitting.published.steps import Steps
from finsilico.fitting.stored import WallCurve
from finsilico.models.estimates import Estimate
from finsilico.models.parameters import PARAMETERS, WALL_BY_DISTANCE
from finsilico.models.published import speed_factor, wall_turn

SPAN = 0.3  # share of the samples in each local regression
QUANTILES = np.linspace(0.025, 0.975, 20)  # at which a smooth curve is read off
PARTS = 8  # stretches of a recording, each of which the jackknife leaves out in turn
MOST_SAMPLES = 10_000  # longer series are thinned evenly


def _smooth(x: np.ndarray, y: np.ndarray, robust: bool) -> tuple[np.ndarray, np.ndarray]:
    every, at = -(-len(x) // MOST_SAMPLES), np.quantile(x, QUANTILES)
    with np.errstate(invalid="ignore"):  # a neighbourhood of equal x has no width
        curve = lowess(y[::every], x[::every], frac=SPAN, it=3 if robust else 0, delta=(at[-1] - at[0]) / 30)
    return at, np.interp(at, *curve.T)


def _jackknifed(
    fish: str | None, names: Sequence[str], statistic: Callable[[np.ndarray], np.ndarray], times: np.ndarray
) -> list[Estimate]:
    """Estimate a `statistic` with jackknife intervals. It takes a mask of the samples, which were taken at `times`."""
    part = np.argsort(np.argsort(times, kind="stable")) * PARTS // len(times)
    values = statistic(part >= 0)
    errors = np.std([statistic(part != left_out) for left_out in range(PARTS)], axis=0) * np.sqrt(PARTS - 1)
    estimates = []
    for name, value, reach in zip(names, values, half_width(errors, PARTS), strict=True):
        limits = PARAMETERS[name].low, PARAMETERS[name].high
        estimate, low, high = np.clip([value, value - reach, value + reach], *limits).tolist()
        status = status_of(inside=not np.isclose(estimate, limits, atol=AT_BOUND).any(), vague=not 0 < reach < value)
        low, high = (np.nan, np.nan) if status == "at a bound" else (low, high)
        estimates.append(Estimate(fish, name, estimate, low, high, "failed" if np.isnan(value) else status))
    return estimates


def fit_speed_scaling(steps: Steps) -> list[Estimate]:
    """Fit A of Mwaffo et al. 2017 eq 8, by which mean speed / speed is a line through the origin with slope 1 / A."""
    k = steps.kinematics
    manoeuvre, speed = 1 / speed_factor(1.0, steps.now(k.turn_rate), steps.now(k.pitch_rate)), steps.now(k.speed)

    def scaling(kept: np.ndarray) -> np.ndarray:
        at, smooth = _smooth(manoeuvre[kept], speed[kept], robust=False)
        return np.array([at @ at / (at @ (speed[kept].mean() / np.maximum(smooth, speed.min())))])

    return _jackknifed(steps.usage.fish, ["speed_scaling"], scaling, steps.index)


def _exponential(distance: np.ndarray, turn_rate: np.ndarray) -> np.ndarray:
    """Fit a curve of the form of eq 8, and return its height at the wall and its decay."""

    def misses(shape: np.ndarray) -> np.ndarray:
        height, decay = shape
        return wall_turn(height, decay, distance, 1.0) - turn_rate

    return least_squares(misses, [abs(turn_rate).mean() + 0.01, 0.1], bounds=(0, np.inf), xtol=1e-12, gtol=1e-12).x


def fit_wall(fish: list[Steps], relaxation_rate: float) -> tuple[list[Estimate], WallCurve]:
    """Fit the wall function to the steps of all the fish of a tank (Tuqan and Porfiri 2021, section 3.3.3).

    The curve is a turn rate. The acceleration that sustains it in eq 5 is that times the relaxation rate.
    """
    distance, away = np.concatenate([walls_seen(steps) for steps in fish], axis=1)
    corrected = away * np.concatenate([steps.after(steps.kinematics.turn_rate) for steps in fish])  # eq 19
    times, avoiding = np.concatenate([steps.index for steps in fish]), corrected >= 0
    distance, corrected = distance[avoiding], corrected[avoiding]

    def constants(kept: np.ndarray) -> np.ndarray:
        curve = _smooth(distance[kept], corrected[kept], robust=True)
        return _exponential(*curve) * [relaxation_rate, 1]

    at, smooth = _smooth(distance, corrected, robust=True)
    height, decay = _exponential(at, smooth)
    curve = WallCurve(at.tolist(), smooth.tolist(), wall_turn(height, decay, at, 1.0).tolist())
    return _jackknifed(None, list(WALL_BY_DISTANCE), constants, times[avoiding]), curve

"""The free-swimming mean of the speed scaling of Mwaffo et al. 2017 (eq 8), by which the default reading divides it."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from scipy.special import exp1

from finsilico.models.parameters import PITCHING, TURNING
from finsilico.models.published import speed_factor

CELLS, FASTEST = 960, 96.0  # the grid of absolute turn rates, in rad/s, on which the scaling is integrated
FREQUENCIES = np.geomspace(np.pi / (2 * FASTEST), np.pi * CELLS / FASTEST, 128)


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Tabulate the weights that integrate the scaling (A = 1) against two characteristic functions at `FREQUENCIES`.

    Also tabulate the entire exponential integral, by the log of its argument.
    """
    middles = np.arange(CELLS) + 0.5
    rates, frequencies = middles * FASTEST / CELLS, middles * np.pi / FASTEST
    interpolation = np.array([np.interp(frequencies, FREQUENCIES, unit) for unit in np.eye(len(FREQUENCIES))])
    to_density = interpolation @ np.cos(np.outer(frequencies, rates)) * (2 / CELLS)
    logs = np.linspace(-25, 25, 2001)
    weights = to_density @ speed_factor(1.0, rates[:, None], rates) @ to_density.T
    return weights, logs, exp1(np.exp(logs)) + logs + np.euler_gamma


def _characteristic(fish: np.ndarray, names: Iterable[str], step: float) -> np.ndarray:
    """Return the characteristic function of a jump process's stationary turn rate, as [..., frequency]."""
    rate, noise, jump_size, jump_rate = (fish[name][..., None] for name in names)
    _, logs, integral = _tables()
    # A jump comes at the end of a step, and so has decayed for half a step less than one that comes at any time.
    jumps = np.interp(np.log(jump_size**2 / 2 + 1e-30) + rate * step + 2 * np.log(FREQUENCIES), logs, integral)
    return np.exp(-(noise**2 * FREQUENCIES**2 / 2 + jump_rate * jumps) / (2 * rate))


def unit_mean_scaling(fish: np.ndarray, step: float = 0.04) -> np.ndarray:
    """Return the A at which the scaling averages one far from any wall, so that `mean_speed` is the mean there."""
    yaw, pitch = _characteristic(fish, TURNING, step), _characteristic(fish, PITCHING, step)
    return 1 / np.maximum((np.einsum("...i,ij", yaw, _tables()[0]) * pitch).sum(axis=-1), 1 / FASTEST)

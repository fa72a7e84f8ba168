"""The terms of the two papers. The simulator and the likelihoods both call them.

Positive turns are anticlockwise, and positive pitch is upward.
"""

import numpy as np

from finsilico.models.arithmetic import exp, maximum, sign, where
from finsilico.models.lanes import Lanes, inlined
from finsilico.models.walls import CIRCLE, Tank, Wall, nearest_wall, side_walls

# The papers' time steps in s, by the number of dimensions. Estimates depend on the step, so all frame rates share it.
PAPER_STEPS = {2: 0.025, 3: 0.04}
SLOWEST_MANOEUVRE = 0.1  # rad/s; Mwaffo et al. 2017 eq 8 has no bound without this floor
SOONEST_COLLISION = 0.1  # s; nor have eq 2 and 5 without this one


def relaxation(rate: Lanes, noise: Lanes, step: float) -> tuple[Lanes, Lanes]:
    """Return the share of a turn rate that persists over one step, and the variance that steady noise adds to it.

    Tuqan and Porfiri 2021 eq 12; Mwaffo et al. 2017 eq 14 and 18.
    """
    return np.exp(-rate * step), noise**2 * -np.expm1(-2 * rate * step) / np.maximum(2 * rate, 1e-12)


@inlined
def relaxed(value: Lanes, target: Lanes, persistence: Lanes) -> Lanes:
    """Return the expected turn or pitch rate one step later."""
    return target + persistence * (value - target)


@inlined
def leftward(hx: Lanes, hy: Lanes, x: Lanes, y: Lanes) -> Lanes:
    """Return the part of the vector (x, y) that lies to the left of the unit heading (hx, hy).

    For the offset to a neighbour this is s sin(theta_ij); for a neighbour's heading, sin(theta_j - theta_i).
    """
    return hx * y - hy * x


@inlined
def social_turn(attraction: Lanes, alignment: Lanes, offset: Lanes, twist: Lanes, speed: Lanes) -> Lanes:
    """Apply Tuqan and Porfiri 2021 eq 6. `offset` and `twist` are `leftward` of a neighbour's place and heading."""
    return attraction * offset + alignment * speed * twist


@inlined
def away_from(wall: Wall, hx: Lanes, hy: Lanes) -> Lanes:
    """Return the sign of the turn that takes a fish away from a wall."""
    return sign(leftward(hx, hy, wall.normal_x, wall.normal_y))


@inlined
def wall_view(tank: Tank, x: Lanes, y: Lanes, z: Lanes, hx: Lanes, hy: Lanes) -> tuple[Lanes, Lanes]:
    """Return the distance to the nearest wall, and the sign of the turn away from the wall ahead."""
    if tank.shape == CIRCLE and not tank.profile:  # that turn is towards the centre, wherever the fish heads
        return nearest_wall(tank, x, y).distance, sign(leftward(hx, hy, -x, -y))
    nearest, ahead = side_walls(tank, x, y, z, hx, hy)
    return nearest.distance, away_from(ahead, hx, hy)


@inlined
def wall_turn(strength: Lanes, decay: Lanes, distance: Lanes, away: Lanes) -> Lanes:
    """Apply Tuqan and Porfiri 2021 eq 8, in the unit of `strength`: rad/s^2, or rad/s if over the relaxation rate."""
    return strength * away * exp(-decay * maximum(distance, 0.0))


def slowing(turn_spread: Lanes, body_length: float) -> Lanes:
    """Return how much turning slows a fish (Tuqan and Porfiri 2021 eq 4)."""
    return 1 / np.maximum(turn_spread * body_length, 1e-12)


@inlined
def logistic_growth(growth: Lanes, slowing: Lanes, speed: Lanes, turn_rate: Lanes) -> Lanes:
    """Return the drift of speed, per unit of speed (Tuqan and Porfiri 2021 eq 3 and 4)."""
    return growth - slowing * abs(turn_rate) * speed


@inlined
def _collision(gain: Lanes, propensity: Lanes, distance: Lanes, speed: Lanes, facing: Lanes) -> Lanes:
    """Return the size of Mwaffo et al. 2017 eq 2 and 5. `facing` is cos(theta); both then take the sign of theta."""
    return gain * (speed / maximum(distance, speed * SOONEST_COLLISION + 1e-9) - propensity * facing)


@inlined
def collision_turn(gain: Lanes, propensity: Lanes, ahead: Wall, hx: Lanes, hy: Lanes, level_speed: Lanes) -> Lanes:
    """Return the turn rate away from the wall ahead (Mwaffo et al. 2017 eq 2). `level_speed` is horizontal."""
    facing = -(hx * ahead.normal_x + hy * ahead.normal_y)
    return away_from(ahead, hx, hy) * _collision(gain, propensity, ahead.distance, level_speed, facing)


@inlined
def collision_pitch(gain: Lanes, propensity: Lanes, z: Lanes, depth: float, climb: Lanes, speed: Lanes) -> Lanes:
    """Return the pitch rate away from floor or surface (Mwaffo et al. 2017 eq 5). `climb` is sin(elevation)."""
    distance = where(climb > 0, depth - z, z)
    return -sign(climb) * _collision(gain, propensity, distance, speed * abs(climb), abs(climb))


@inlined
def speed_factor(scaling: Lanes, turn_rate: Lanes, pitch_rate: Lanes) -> Lanes:
    """Return the factor by which manoeuvres scale the target speed (Mwaffo et al. 2017 eq 8)."""
    return scaling / maximum(abs(turn_rate) + abs(pitch_rate), SLOWEST_MANOEUVRE)


@inlined
def square_root_drift(adjustment: Lanes, mean: Lanes, factor: Lanes, speed: Lanes) -> Lanes:
    """Return the drift of speed, in cm/s^2 (Mwaffo et al. 2017 eq 7)."""
    return adjustment * (mean * factor - speed)

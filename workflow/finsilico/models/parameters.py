"""Every parameter of the models, declared once, and the priors of those that the refined method fits.

A school of fish is a NumPy record array with one field per parameter, usually shaped [tank, fish]. A parameter at zero
switches its term off, so each paper's model is the whole model with the other parameters left at zero.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from finsilico.core.arenas import bounds
from finsilico.core.tracks import Scene

MOST_NUMBERS = 30  # per fish; a lone fish with a height has no room for drag, nor for all details of its freezing
SIDE_PULL = 6.0  # rad/s; the prior spread of a side preference in a tank one body length wide


@dataclass(frozen=True)
class Parameter:
    """A parameter with its symbol in the equations, and the range within which it is fitted."""

    name: str
    symbol: str
    unit: str
    low: float
    high: float
    meaning: str


def _declare(*parameters: Parameter) -> dict[str, Parameter]:
    return {parameter.name: parameter for parameter in parameters}


# ruff: noqa: E501
# fmt: off
TURNING = _declare(  # Tuqan and Porfiri 2021 eq 5 and 9; Mwaffo et al. 2017 eq 1 and 3, where alpha is called eta
    Parameter("relaxation_rate", "α", "1/s", 0.01, 100, meaning="How fast the turn rate returns to its target"),
    Parameter("turn_noise", "σ_ω", "rad/s^1.5", 0.01, 200, meaning="Strength of the steady noise in the turn rate"),
    Parameter("jump_size", "γ", "rad/s", 0.01, 100, meaning="Standard deviation of a sudden change of turn rate"),
    Parameter("jump_rate", "λ", "1/s", 0.001, 10, meaning="Frequency of sudden changes of turn rate"),
)
FREEZING = _declare(  # Tuqan and Porfiri 2021 eq 10
    Parameter("freeze_probability", "p_SF", "per 2 s", 0, 1, meaning="Chance that a swimming fish freezes"),
    Parameter("resume_probability", "p_FS", "per 2 s", 0, 1, meaning="Chance that a frozen fish swims again"),
)
LOGISTIC_SPEED = _declare(  # Tuqan and Porfiri 2021 eq 3 and 4
    Parameter("speed_growth", "η", "1/s", 0.001, 40, meaning="Rate at which speed grows while swimming straight"),
    Parameter("speed_noise", "σ_v", "1/s^0.5", 0.001, 10, meaning="Strength of the noise in speed, relative to the speed"),
    Parameter("turn_spread", "std_ω", "rad/s", 0.01, 100, meaning="Standard deviation of the absolute turn rate; measured, not fitted"),
)
GAINS = _declare(  # Tuqan and Porfiri 2021 eq 6 and 7: TU and UU are to untreated neighbours, UT to treated ones
    Parameter("attraction", "k_p", "rad/(cm s)", -2, 5, meaning="Turning towards untreated neighbours"),
    Parameter("alignment", "k_v", "rad/cm", -2, 2, meaning="Turning to the heading of untreated neighbours"),
    Parameter("attraction_to_treated", "k_p,T", "rad/(cm s)", -2, 5, meaning="Turning towards treated neighbours"),
    Parameter("alignment_to_treated", "k_v,T", "rad/cm", -2, 2, meaning="Turning to the heading of treated neighbours"),
)
WALL_BY_DISTANCE = _declare(  # Tuqan and Porfiri 2021 eq 8
    Parameter("wall_strength", "a_w", "rad/s^2", 0, 200, meaning="Turning away from the wall, at the wall"),
    Parameter("wall_decay", "b_w", "1/cm", 0, 5, meaning="Decay of that turning with distance from the wall"),
)
PITCHING = _declare(  # Mwaffo et al. 2017 eq 4 and 6
    Parameter("pitch_relaxation_rate", "η_φ", "1/s", 0.01, 100, meaning="How fast the pitch rate returns to its target; if absent, as fast as the turn rate"),
    Parameter("pitch_noise", "σ_φ", "rad/s^1.5", 0.01, 200, meaning="Strength of the steady noise in the pitch rate"),
    Parameter("pitch_jump_size", "γ_φ", "rad/s", 0.01, 100, meaning="Standard deviation of a sudden change of pitch rate"),
    Parameter("pitch_jump_rate", "λ_φ", "1/s", 0.001, 10, meaning="Frequency of sudden changes of pitch rate"),
)
SQUARE_ROOT_SPEED = _declare(  # Mwaffo et al. 2017 eq 7 to 10
    Parameter("mean_speed", "μ_v", "cm/s", 0.01, 100, meaning="Long-term mean speed"),
    Parameter("speed_adjustment", "η_v", "1/s", 0.001, 25, meaning="How fast speed returns to its mean"),
    Parameter("speed_volatility", "σ_v", "cm^0.5/s", 0.001, 30, meaning="Strength of the noise in speed, relative to its square root"),
    Parameter("speed_yaw_correlation", "ρ_vω", "1", -1, 1, meaning="Correlation of the noises in speed and turn rate"),
    Parameter("speed_pitch_correlation", "ρ_vφ", "1", -1, 1, meaning="Correlation of the noises in speed and pitch rate"),
    Parameter("speed_scaling", "A", "1/s", 0.01, 50, meaning="Sum of turn and pitch rates at which the target speed equals the mean"),
)
WALL_BY_TIME = _declare(  # Mwaffo et al. 2017 eq 2 and 5
    Parameter("collision_gain", "k_W", "rad", 0, 20, meaning="Turning away from a boundary, per inverse time to collision"),
    Parameter("wall_propensity", "w_a", "1/s", 0, 10, meaning="Turning towards a boundary that is still far ahead"),
)
ADDED = _declare(
    Parameter("cruise_speed", "v_0", "cm/s", 0.1, 60, meaning="Typical speed between bursts"),
    Parameter("pace_rate", "κ", "1/s", 0.1, 25, meaning="How fast speed coasts back to its target"),
    Parameter("pace_spread", "s", "ln", 0, 2, meaning="Standard deviation of quick changes of log speed"),
    Parameter("burst_rate", "λ_b", "1/s", 0, 10, meaning="Frequency of bursts"),
    Parameter("burst_size", "b", "ln", 0, 3, meaning="Rise of log speed in a burst"),
    Parameter("burst_steering", "q", "1", 0, 1, meaning="Share of its steering that a fish does in bursts rather than while it coasts"),
    Parameter("drag", "D", "1", 0, 2, meaning="Cruising speed over the top speed, which a fish approaches but never reaches"),
    Parameter("agility", "a", "1", -1, 2, meaning="How much more a slow fish turns than a fast one"),
    Parameter("mood_spread", "s_m", "ln", 0, 2, meaning="Standard deviation of slow changes of log speed"),
    Parameter("mood_time", "τ_m", "s", 0.5, 200, meaning="Duration of slow changes of speed"),
    Parameter("early_speed", "u_0", "ln", -3, 3, meaning="Log speed at the start, less that of the habituated fish"),
    Parameter("habituation_time", "τ_h", "s", 5, 2000, meaning="Time over which early speed and early height fade"),
    Parameter("freezing_persistence", "h", "1", 0, 2, meaning="How much less likely a fish is to resume the longer it has been frozen"),
    Parameter("hovering", "f", "1", 0, 0.5, meaning="Share of its swimming that a frozen fish keeps up"),
    Parameter("wall_following", "k_f", "rad/s", 0, 60, meaning="Steering along the nearest wall"),
    Parameter("wall_gap", "d_f", "cm", 0, 30, meaning="Distance from the wall at which a fish follows it"),
    Parameter("wall_range", "r_f", "cm", 0.2, 100, meaning="Distance over which wall following fades"),
    Parameter("side_pull_x", "k_x", "rad/s", -20, 20, meaning="Steering towards the side of the tank where x is greatest or, if negative, least"),
    Parameter("side_pull_y", "k_y", "rad/s", -20, 20, meaning="The same for y, unless y is height"),
    Parameter("sociability", "g", "1", 0, 20, meaning="Factor on all of a fish's responses to its neighbours"),
    Parameter("repulsion_radius", "r_0", "cm", 0, 20, meaning="Distance within which a neighbour repels"),
    Parameter("social_decay", "1/r_a", "1/cm", 0, 2, meaning="Inverse of the distance at which a neighbour counts half"),
    Parameter("catching_up", "k_s", "ln/cm", -0.5, 2, meaning="Speeding up for neighbours ahead, slowing for those behind"),
    Parameter("speed_matching", "k_m", "1", 0, 1, meaning="Share of its neighbours' changes of pace that a fish takes over"),
    Parameter("levelling", "k_l", "1/s", 0, 60, meaning="Pitching back to the horizontal"),
    Parameter("climb_slope", "k_z", "1", 0, 3, meaning="Sine of the slope on which a fish climbs or dives to the height that it seeks"),
    Parameter("height_margin", "m_z", "depths", 0, 0.5, meaning="Least distance from the floor and the surface that a fish seeks"),
    Parameter("preferred_height", "z_0", "depths", -3, 4, meaning="Height that the habituated fish seeks: 0 is the floor, 1 the surface"),
    Parameter("early_height", "z_e", "depths", -6, 6, meaning="Height sought at the start, less the preferred height"),
    Parameter("height_spread", "s_z", "depths", 0, 3, meaning="Standard deviation of slow changes of the height sought"),
    Parameter("height_following", "k_h", "1/cm", 0, 2, meaning="Slope of the climb towards neighbours, per cm above or below"),
    Parameter("tracking_noise", "σ_x", "cm", 0, 1, meaning="Standard deviation of the tracker's error on each axis"),
)
EXTENSIONS = _declare(  # proposed by Mwaffo et al. 2017; experiments switch them on, and no fit does
    Parameter("home_pull", "k_b", "rad/s", 0, 20, meaning="Turning towards the place where the fish started"),
    Parameter("home_fading", "1/τ_b", "1/s", 0, 1, meaning="Rate at which the pull of home fades"),
    Parameter("stimulus_pull", "k_u", "rad/s", -20, 20, meaning="Turning towards a stimulus or, if negative, away from it"),
    Parameter("stimulus_decay", "1/r_u", "1/cm", 0, 2, meaning="Decay of that turning with distance"),
    Parameter("stimulus_onset", "t_u", "s", 0, 86400, meaning="Time at which the stimulus appears"),
    Parameter("stimulus_x", "x_u", "cm", -1000, 1000, meaning="Place of the stimulus"),
    Parameter("stimulus_y", "y_u", "cm", -1000, 1000, meaning="Place of the stimulus; its height in a side view"),
    Parameter("stimulus_z", "z_u", "cm", -1000, 1000, meaning="Height of the stimulus in 3D"),
)
# fmt: on

PLANAR = TURNING | FREEZING | LOGISTIC_SPEED | GAINS | WALL_BY_DISTANCE
SPATIAL = TURNING | PITCHING | SQUARE_ROOT_SPEED | WALL_BY_TIME
PARAMETERS = PLANAR | SPATIAL | ADDED | EXTENSIONS

FISH = np.dtype([(name, np.float64) for name in PARAMETERS])


def school(shape: int | tuple[int, ...], **values: float | np.ndarray) -> np.ndarray:
    """Make fish with every term switched off but for the parameters given."""
    fish = np.zeros(shape, FISH)
    for name, value in values.items():
        fish[name] = value
    return fish


class Prior(NamedTuple):
    """A normal prior on `scale`. `spread` is the group's standard deviation, and `own` a fish's about its group."""

    centre: float
    spread: float
    own: float = 0.0
    scale: Literal["log", "linear"] = "log"


def refined_priors(scene: Scene, speed: float, *, drifts: bool, freezes: bool) -> dict[str, Prior]:
    """List the parameters that a refined fit frees, with broad priors for a small, shoaling fish.

    `speed` is the recording's median swimming speed, and `drifts` says that it has a trend. Lengths are in proportion
    to the body.
    """
    body, width = scene.body_length, np.ptp(bounds(scene.arena), axis=0)[0]
    found = {
        "relaxation_rate": Prior(16, 0.6),
        "turn_noise": Prior(6, 0.7),
        "jump_size": Prior(12, 0.6),
        "jump_rate": Prior(1, 0.8),
        "cruise_speed": Prior(speed, 0.4, own=0.3),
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
    if drifts:
        found["early_speed"] = Prior(0, 0.5, scale="linear")
    if drifts or scene.height_axis:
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
    if freezes:
        room = MOST_NUMBERS * len(scene.fish) - len(found) - len(FREEZING) - 1  # the last is the tracking noise
        found |= [("freezing_persistence", Prior(0.4, 0.6)), ("hovering", Prior(0.06, 0.7))][: max(room, 0)]
    return found

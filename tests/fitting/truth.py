"""Fish with known parameters, and their true states in the form that the calibration reads."""

import numpy as np

from finsilico.core.arenas import Box, Circle
from finsilico.core.tracks import Scene
from finsilico.fitting.kinematics import Kinematics
from finsilico.fitting.published.defaults import COLLISION_GAIN, SPATIAL_DEFAULTS, WALL_PROPENSITY
from finsilico.models.parameters import school
from finsilico.models.published import PAPER_STEPS
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate_states

GROUP = Scene(arena=Circle(diameter=90), fish=tuple("12345"), treated=("1",))
TANK = Scene(arena=Box(size=(56, 30, 30)))
PLANAR = {
    "relaxation_rate": 3.0,
    "turn_noise": 3.0,
    "jump_size": 3.0,
    "jump_rate": 0.5,
    "speed_growth": 2.0,
    "speed_noise": 0.5,
    "attraction": 0.02,
    "alignment": 0.04,
    "attraction_to_treated": 0.005,
    "alignment_to_treated": -0.02,
    "freeze_probability": 0.1,
    "resume_probability": 0.6,
    "wall_strength": 11.68,
    "wall_decay": 0.19,
}
SPATIAL = SPATIAL_DEFAULTS | {"collision_gain": COLLISION_GAIN, "wall_propensity": WALL_PROPENSITY}


def _kinematics(scene, states):
    step = PAPER_STEPS[scene.dimensions]
    return Kinematics(
        scene=scene,
        fps=1 / step,
        duration=states.shape[1] * step,
        start=0.0,
        positions=np.stack([states[axis] for axis in "xyz"[: scene.dimensions]], axis=-1),
        speed=states["speed"],
        azimuth=np.arctan2(states["hy"], states["hx"]),
        turn_rate=states["turn_rate"],
        elevation=np.arcsin(states["climb"].clip(-1, 1)),
        pitch_rate=states["pitch_rate"],
        frozen=1 - states["swimming"],
    )


def true_states(scene, values, duration, tanks=1, seed=1):
    """Each tank's states. In a plane, `turn_spread` is first made what it stands for: the spread of the turn rate."""
    trial, fish = Trial(scene, duration, 1 / PAPER_STEPS[scene.dimensions]), school(len(scene.fish), **values)
    if scene.dimensions == 2:
        fish["turn_spread"] = 1.0
        for _ in range(3):
            states = simulate_states(trial, fish, tank_keys(16, seed, "spread"))
            fish["turn_spread"] = abs(states["turn_rate"]).std(axis=(0, 2), where=states["swimming"] == 1)
    return [_kinematics(scene, states) for states in simulate_states(trial, fish, tank_keys(tanks, seed))]

"""Fish of each model for the tests, with plausible parameters."""

from finsilico.core.arenas import Box, Circle, Polygon
from finsilico.core.tracks import Scene

TURNING = {"relaxation_rate": 3.3, "turn_noise": 3.0, "jump_size": 3.3, "jump_rate": 0.4}
PLANAR = TURNING | {
    **{"speed_growth": 1.5, "speed_noise": 0.5, "turn_spread": 1.2},
    **{"attraction": 0.02, "alignment": 0.02, "wall_strength": 11.68, "wall_decay": 0.19},
}
FULL_PLANAR = PLANAR | {
    **{"attraction_to_treated": 0.04, "alignment_to_treated": 0.05},
    **{"freeze_probability": 0.03, "resume_probability": 0.3},
}
FREE_3D = TURNING | {
    **{"pitch_relaxation_rate": 3.7, "pitch_noise": 3.7, "pitch_jump_size": 4.5, "pitch_jump_rate": 0.5},
    **{"mean_speed": 4.5, "speed_adjustment": 0.3, "speed_volatility": 0.6, "speed_scaling": 2.92},
    **{"speed_yaw_correlation": -0.25, "speed_pitch_correlation": -0.45},
}
SPATIAL = FREE_3D | {"collision_gain": 2.33, "wall_propensity": 0.88}
REFINED = {
    **{"relaxation_rate": 16, "turn_noise": 6, "jump_size": 12, "jump_rate": 1, "collision_gain": 0.7},
    **{"cruise_speed": 6, "pace_rate": 3, "pace_spread": 0.4, "burst_rate": 1.5, "burst_size": 0.7},
    **{"burst_steering": 0.6, "agility": 0.3, "mood_spread": 0.2, "mood_time": 8, "habituation_time": 100},
    **{"wall_following": 4, "wall_gap": 3, "wall_range": 5, "tracking_noise": 0.01},
    **{"attraction": 0.3, "alignment": 0.1, "sociability": 1, "repulsion_radius": 2.5, "social_decay": 0.1},
    **{"catching_up": 0.03, "speed_matching": 0.5, "height_following": 0.1},
    **{"pitch_noise": 5, "levelling": 2, "climb_slope": 0.5},
    **{"preferred_height": 0.5, "height_spread": 0.3, "height_margin": 0.1},
}

TRAPEZOID = ((2.7, 0), (25.2, 0), (27.9, 15), (0, 15))
T_MAZE = ((15, 0), (25, 0), (25, 20), (40, 20), (40, 30), (0, 30), (0, 20), (15, 20))
FLAT = [Circle(diameter=90), Circle(diameter=4), Box(size=(30, 5)), Polygon(corners=TRAPEZOID), Polygon(corners=T_MAZE)]
DEEP = [Box(size=(56, 30, 30)), Box(size=(5, 5, 10)), Circle(diameter=20, depth=8), Polygon(corners=T_MAZE, depth=10)]
SHOAL = Scene(arena=FLAT[0], fish=tuple("12345"), treated=("1",))

"""What a fish gets when neither it nor a tank mate swam enough to be fitted."""

import pandas as pd

from finsilico.core.shipped import ROOT

# Mwaffo et al. 2017. The two wall constants were chosen, not fitted.
TABLE_2 = pd.read_csv(ROOT / "resources" / "mwaffo2017-parameters.tsv", sep="\t", comment="#", index_col="parameter")
SPATIAL_DEFAULTS: dict[str, float] = TABLE_2["mean"].to_dict()
COLLISION_GAIN, WALL_PROPENSITY = SPATIAL_DEFAULTS.pop("collision_gain"), SPATIAL_DEFAULTS.pop("wall_propensity")

# Tuqan and Porfiri 2021 print no values. These are the rounded medians of this calibration over the fish of six of
# their trials.
PLANAR_DEFAULTS = {
    "speed_growth": 1.3,
    "speed_noise": 0.8,
    "turn_spread": 2.6,
    "relaxation_rate": 4.2,
    "turn_noise": 2.8,
    "jump_size": 3.8,
    "jump_rate": 6.6,
}

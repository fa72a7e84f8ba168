"""The product, called as experiments call it."""

from finsilico.core.tracks import SAMPLE_STEP
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, summarise


def simulate(workload, fish, frames, seed, threads=1, keep=lambda tracks: None):
    """As in a sweep, each batch's positions are handed to `keep` and then dropped."""
    # The workload has normalised the speed scaling already, for every implementation alike.
    trial = Trial(workload.scene, frames * SAMPLE_STEP, scaling="as-printed", step=workload.step)
    return summarise(trial, fish, tank_keys(len(fish), seed), keep, threads)

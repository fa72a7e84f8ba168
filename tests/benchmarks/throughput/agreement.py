"""Whether a rival simulates the same model as the product, judged by positions alone."""

import numpy as np
from scipy import stats

from finsilico.core.arenas import boundary_distance
from tests.benchmarks.throughput import product

FISH, FRAMES = 2560, 150
LARGEST_SCORE = 4.5  # standard errors; chance passes it about once in 3,000 benchmarks


def measures(workload, positions):
    """The mean of each measure over each tank."""
    steps = np.diff(positions, axis=2)
    lengths = np.linalg.norm(steps, axis=-1)
    directions = steps / np.maximum(lengths, 1e-6)[..., None]
    found = {
        "speed": lengths,
        "mean square speed": lengths**2,
        "straightness": (directions[:, :, 1:] * directions[:, :, :-1]).sum(axis=-1),
        "distance to the boundary": boundary_distance(workload.scene.arena, positions),
    }
    if positions.shape[1] == 1:
        found["steepness"] = abs(directions[..., 2])
    else:
        found["freezing"] = lengths == 0
        found["distance to the treated fish"] = np.linalg.norm(positions[:, 1:] - positions[:, :1], axis=-1)
        found["distance between the others"] = np.linalg.norm(np.diff(positions[:, 1:], axis=1), axis=-1)
        found["polarization"] = np.linalg.norm(directions.mean(axis=1, keepdims=True), axis=-1)
    return {name: values.mean(axis=(1, 2)) for name, values in found.items()}


def disagreements(workload, simulate):
    """The measures that differ between `simulate` and the product, each with its gap in standard errors."""
    fish = workload.school(FISH)
    positions = np.concatenate(product.simulate(workload, fish, FRAMES, 1, keep=lambda tracks: tracks.positions))
    ours, theirs = measures(workload, positions), measures(workload, simulate(workload, fish, FRAMES, 1))
    scores = {name: float(stats.ttest_rel(theirs[name], ours[name]).statistic) for name in ours}
    return {name: score for name, score in scores.items() if not abs(score) < LARGEST_SCORE}

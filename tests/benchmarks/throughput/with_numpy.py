"""The array models, stepped by a Python loop."""

import numpy as np

from finsilico.core.tracks import FREEZING_TIME, SAMPLE_STEP
from tests.benchmarks.throughput.arrays import MODELS


def simulate(workload, fish, frames, seed):
    rng, shape = np.random.Generator(np.random.SFC64(seed)), fish.T.shape
    model = MODELS[workload.scene.dimensions](np, workload, workload.constants(fish.T, np.float32))
    state, out = model.start(rng.random((5, *shape), np.float32)), np.empty((frames, model.axes, *shape), np.float32)
    for frame in range(frames):
        out[frame] = state[: model.axes]
        if model.freezes and frame and frame % round(FREEZING_TIME / SAMPLE_STEP) == 0:
            state = model.freeze(state, rng.random(shape, np.float32))
        for _ in range(workload.steps_per_frame):
            normal = rng.standard_normal((model.normals, *shape), np.float32)
            state = model.step(state, normal, rng.random((model.uniforms, *shape), np.float32))
    return out.transpose(3, 2, 0, 1)

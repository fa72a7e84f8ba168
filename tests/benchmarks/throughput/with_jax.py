"""The array models, compiled whole by `jax.jit` around `lax.scan`."""

from functools import cache

import jax
import jax.numpy as jnp
import numpy as np

from finsilico.core.tracks import FREEZING_TIME, SAMPLE_STEP
from tests.benchmarks.throughput.arrays import MODELS

FRAMES_PER_BOUT = round(FREEZING_TIME / SAMPLE_STEP)


@cache
def compiled(workload, frames):
    def run(p, key):
        model, shape = MODELS[workload.scene.dimensions](jnp, workload, p), p.jump_rate.shape

        def frame(state, key):
            first, second = jax.random.split(key)
            normal = jax.random.normal(first, (workload.steps_per_frame, model.normals, *shape))
            uniform = jax.random.uniform(second, (workload.steps_per_frame, model.uniforms, *shape))
            later, _ = jax.lax.scan(lambda state, noise: (model.step(state, *noise), None), state, (normal, uniform))
            return later, jnp.stack(state[: model.axes])

        def bout(state, key):
            keys = jax.random.split(key, FRAMES_PER_BOUT + 1)
            state, places = jax.lax.scan(frame, state, keys[1:])
            return model.freeze(state, jax.random.uniform(keys[0], shape)) if model.freezes else state, places

        keys = jax.random.split(key, frames // FRAMES_PER_BOUT + 1)
        _, places = jax.lax.scan(bout, model.start(jax.random.uniform(keys[0], (5, *shape))), keys[1:])
        return places.reshape(frames, model.axes, *shape)

    return jax.jit(run)


def simulate(workload, fish, frames, seed):
    places = compiled(workload, frames)(workload.constants(fish.T, np.float32), jax.random.key(seed))
    return np.asarray(places).transpose(3, 2, 0, 1)

"""From a run's seed and a thing's identity to its own random stream."""

import hashlib
import json

import numpy as np


def stream(seed: int, *identity: str | int) -> np.random.Generator:
    """Make a generator that depends on the seed and the identity alone, such as ("twins", recording)."""
    digest = hashlib.sha256(json.dumps([str(part) for part in (seed, *identity)]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def tank_keys(count: int, seed: int, *identity: str | int) -> np.ndarray:
    """Draw the simulator's key for each of `count` tanks. Asking for more leaves the first ones as they were."""
    return stream(seed, "tanks", *identity).bit_generator.random_raw(count)

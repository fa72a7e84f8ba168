"""What every implementation simulates: the two published models, each in its paper's tank and at its paper's step."""

from collections import namedtuple
from dataclasses import dataclass

import numpy as np

from finsilico.core.tracks import SAMPLE_STEP, Scene
from finsilico.models.parameters import PLANAR, SPATIAL, school
from finsilico.models.scaling import unit_mean_scaling
from tests.models import fish as typical

DERIVED = ("turn_persistence", "turn_sd", "pitch_persistence", "pitch_sd")
Constants = namedtuple("Constants", [*(PLANAR | SPATIAL), *DERIVED])


@dataclass(frozen=True, eq=False)
class Workload:
    scene: Scene
    values: dict[str, float]
    step: float

    @property
    def steps_per_frame(self):
        return round(SAMPLE_STEP / self.step)

    def school(self, count):
        """About `count` fish as [tank, fish]. They differ, so that no compiler can take a parameter for a constant."""
        shape, rng = (count // len(self.scene.fish), len(self.scene.fish)), np.random.default_rng(0)
        fish = school(shape, **{name: value * rng.uniform(0.9, 1.1, shape) for name, value in self.values.items()})
        if self.scene.dimensions == 3:
            fish["speed_scaling"] = unit_mean_scaling(fish, self.step)
        return fish

    def constants(self, fish, dtype):
        """The parameters, and what anyone would work out once outside the loop, each as [tank, fish]."""
        derived = []
        for rate, noise in (("relaxation_rate", "turn_noise"), ("pitch_relaxation_rate", "pitch_noise")):
            persistence = np.exp(-fish[rate] * self.step)
            derived += [persistence, fish[noise] * np.sqrt((1 - persistence**2) / (2 * fish[rate] + 1e-12))]
        return Constants(*np.array([*(fish[name] for name in PLANAR | SPATIAL), *derived], dtype))


WORKLOADS = {
    "3d": Workload(Scene(arena=typical.DEEP[0]), typical.SPATIAL, 0.04),
    "2d": Workload(typical.SHOAL, typical.FULL_PLANAR, 0.025),
}

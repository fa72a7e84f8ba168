"""Which steps of a fish enter its likelihood."""

from dataclasses import dataclass

import numpy as np

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.arenas import boundary_distance
from finsilico.core.tracks import FREEZING_TIME
from finsilico.fitting.kinematics import Kinematics
from finsilico.fitting.stored import Usage
from finsilico.measures.freezing import freezing_radius

STEEPEST = np.radians(70)  # nearer the vertical, a small wobble spins the azimuth
BLOCK = 1.0  # s; steps further apart than this count as independent


@dataclass(frozen=True)
class Steps:
    """The steps of one fish that start at the samples `index`."""

    kinematics: Kinematics
    fish: int
    index: np.ndarray
    usage: Usage

    @property
    def seconds(self) -> float:
        """Return the total duration of the steps."""
        return len(self.index) * self.kinematics.step

    @property
    def blocks(self) -> np.ndarray:
        """Return the first step of each block."""
        return np.unique(self.index // round(BLOCK / self.kinematics.step), return_index=True)[1]

    def now(self, series: np.ndarray) -> np.ndarray:
        """Read a series [fish, sample] at the start of each step."""
        return series[self.fish, self.index]

    def after(self, series: np.ndarray) -> np.ndarray:
        """Read a series [fish, sample] at the end of each step."""
        return series[self.fish, self.index + 1]

    @property
    def place(self) -> np.ndarray:
        """Return where the fish chooses its next step, as [axis, step]."""
        return self.after(self.kinematics.positions).T

    @property
    def heading(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the cosine and sine of each step's azimuth."""
        azimuth = self.now(self.kinematics.azimuth)
        return np.cos(azimuth), np.sin(azimuth)


def _swimming(k: Kinematics) -> np.ndarray:
    """Mark swimming, as [fish, step]. Only the state before a step is judged, so as not to bias what follows."""
    known = np.isfinite(k.speed + k.turn_rate + k.pitch_rate) & (k.frozen == 0)
    # Slower than the freezing rule's pace, a heading is mostly the tracker's noise.
    slowest = freezing_radius(k.scene.body_length) / FREEZING_TIME
    steerable = (k.speed > slowest) & (abs(k.elevation) + abs(k.pitch_rate) * k.step < STEEPEST)
    return (known & steerable)[:, :-1] & known[:, 1:]


def usable_steps(k: Kinematics, settings: CalibrationSettings) -> list[Steps]:
    """Select each fish's swimming clear of the walls or, where there is too little of that, all its swimming.

    In a plane, that fallback is taken only if no fish has enough: otherwise the one that lacks it borrows.
    """
    swimming = _swimming(k)
    clear = swimming & (
        boundary_distance(k.scene.arena, k.positions[:, 1:]) > settings.wall_margin * k.scene.body_length
    )
    open_water = clear.sum(axis=1) * k.step
    cramped = (open_water < settings.least_swimming) | (settings.wall_margin == 0)
    if k.scene.dimensions == 2:
        cramped[:] = cramped.all()
    judged = np.isfinite(k.frozen).sum(axis=1)
    frozen = (k.frozen == 1).sum(axis=1) / np.where(judged, judged, np.nan)
    found = []
    for fish, name in enumerate(k.scene.fish):
        seconds = float(swimming[fish].sum() * k.step), float(open_water[fish])
        usage = Usage(name, *seconds, float(frozen[fish]), bool(cramped[fish]))
        found.append(Steps(k, fish, np.flatnonzero((swimming if usage.wall_terms else clear)[fish]), usage))
    return found

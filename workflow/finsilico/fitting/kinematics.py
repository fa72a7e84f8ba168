"""Speed, heading, turn and pitch rates and freezing, from filtered tracks."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.fitting import KinematicsSettings
from finsilico.core.tracks import AXES, FREEZING_TIME, Scene, SceneOf, Tracks
from finsilico.fitting.wavelet import filtered
from finsilico.measures.freezing import frozen_windows
from finsilico.models.published import PAPER_STEPS
from finsilico.quality.glitches import without_glitches
from finsilico.tables import Table, write_table

SERIES = ("speed", "azimuth", "turn_rate", "elevation", "pitch_rate", "frozen")
STILL = 1e-9  # cm; a shorter move has no direction


@dataclass(frozen=True)
class Kinematics:
    """One tank at the model's time step, as [fish, sample] and NaN where unknown.

    As in the simulator, a sample holds the place from which a step starts and the speed and heading with which it is
    made. Its rates are those that led from the previous heading to this one. In a plane, elevation and pitch rate are
    zero. `frozen` is 1 or 0. `fps` and `duration` are those of the recording.
    """

    scene: Scene
    fps: float
    duration: float
    start: float
    positions: np.ndarray
    speed: np.ndarray
    azimuth: np.ndarray
    turn_rate: np.ndarray
    elevation: np.ndarray
    pitch_rate: np.ndarray
    frozen: np.ndarray

    @property
    def step(self) -> float:
        """Return the time between samples, in s."""
        return PAPER_STEPS[self.scene.dimensions]

    @property
    def times(self) -> np.ndarray:
        """Return each sample's time, in s."""
        return self.start + self.step * np.arange(self.speed.shape[1])

    @property
    def frozen_windows(self) -> np.ndarray:
        """Return one value of `frozen` for each window of the freezing rule."""
        return self.frozen[:, :: round(FREEZING_TIME / self.step)]


def _rate(angles: np.ndarray, step: float) -> np.ndarray:
    """Differentiate angles. For the azimuth this is the three-point-circle rate of Tuqan and Porfiri 2021, section 2.2.

    The arc through three points subtends, at its centre, twice the angle between its two chords, and lasts two steps.
    """
    return ((np.diff(angles, prepend=np.nan) + np.pi) % (2 * np.pi) - np.pi) / step


def _frozen(tracks: Tracks, samples: int, step: float) -> np.ndarray:
    windows = np.repeat(frozen_windows(tracks)[0], round(FREEZING_TIME / step), axis=1)[:, :samples]
    return np.pad(windows.astype(float), ((0, 0), (0, samples - windows.shape[1])), constant_values=np.nan)


def kinematics_of(tracks: Tracks, settings: KinematicsSettings | None = None, tank: int = 0) -> Kinematics:
    """Derive the kinematics of a recording, or of one `tank` of simulated tracks."""
    settings, scene, step = settings or KinematicsSettings(), tracks.scene, PAPER_STEPS[tracks.scene.dimensions]
    tracks = without_glitches(replace(tracks, positions=tracks.positions[tank, None]))
    paths = tracks.bridged(settings.longest_gap).positions[0]
    positions = np.array([filtered(path, tracks.fps, settings.smoothing, step) for path in paths])
    dx, dy, *dz = np.moveaxis(np.diff(positions, axis=1, append=np.nan), -1, 0)
    level, rise = np.hypot(dx, dy), dz[0] if dz else dx * 0
    stride = np.hypot(level, rise)
    azimuth = np.where(level > STILL, np.arctan2(dy, dx), np.nan)
    elevation = np.where(stride > STILL, np.arctan2(rise, level), np.nan)
    return Kinematics(
        scene=scene,
        fps=tracks.fps,
        duration=tracks.duration,
        start=tracks.start,
        positions=positions,
        speed=stride / step,
        azimuth=azimuth,
        turn_rate=_rate(azimuth, step),
        elevation=elevation,
        pitch_rate=_rate(elevation, step),
        frozen=_frozen(tracks, positions.shape[1], step),
    )


class KinematicsRows(Table, extra=True):
    """A row for each fish and sample, with a column for each axis and each of the `SERIES`."""

    fish: str
    time: float


class _Sampled(SceneOf):
    fps: float = 0
    duration: float = 0


def write_kinematics(kinematics: Kinematics | None, path: Path) -> None:
    """Write one recording's kinematics. None, for a recording set aside, gives an empty table."""
    if kinematics is None:
        return write_table(KinematicsRows.of().assign(**dict.fromkeys(["x", "y", *SERIES], 0.0)), path)
    scene, times = kinematics.scene, kinematics.times
    columns = {
        "fish": pd.array(scene.fish, dtype="str").repeat(len(times)),
        "time": np.tile(times, len(scene.fish)),
        **dict(zip(AXES, kinematics.positions.reshape(-1, scene.dimensions).T, strict=False)),
        **{name: getattr(kinematics, name).ravel() for name in SERIES},
    }
    sampled = _Sampled(scene=scene, fps=kinematics.fps, duration=kinematics.duration)
    return write_table(KinematicsRows(columns, copy=False), path, sampled)


def read_kinematics(path: Path) -> Kinematics | None:
    """Read what `write_kinematics` wrote."""
    sampled = _Sampled.read(path)
    if (scene := sampled.scene) is None:
        return None
    table = KinematicsRows.read(path)
    positions = table[list(AXES[: scene.dimensions])].to_numpy().reshape(len(scene.fish), -1, scene.dimensions)
    series = {name: table[name].to_numpy().reshape(len(scene.fish), -1) for name in SERIES}
    return Kinematics(scene, sampled.fps, sampled.duration, float(table["time"].iloc[0]), positions, **series)

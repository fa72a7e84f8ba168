"""Fits the published model to one recording."""

from pathlib import Path

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.fit import Estimates
from finsilico.fitting.kinematics import read_kinematics
from finsilico.fitting.published.fit import calibrate
from finsilico.fitting.stored import FittedRecording, PublishedFit
from finsilico.models.estimates import estimates_table
from finsilico.tables import write_table


def main(kinematics: Path, settings: CalibrationSettings, seed: int, parameters: Path) -> None:
    if (recorded := read_kinematics(kinematics)) is None:
        write_table(Estimates.of(), parameters)
        return
    estimates, usage, curve = calibrate(recorded, settings, seed)
    recording = FittedRecording(scene=recorded.scene, duration=recorded.duration, fps=recorded.fps)
    found = PublishedFit(recording=recording, usage=usage, wall_curve=curve)
    write_table(estimates_table(kinematics.stem, "published", estimates), parameters, found)

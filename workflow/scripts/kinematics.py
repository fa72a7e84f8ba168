"""Filters one recording's tracks."""

from pathlib import Path

from finsilico.config.fitting import KinematicsSettings
from finsilico.core.tracks import read_tracks
from finsilico.fitting.kinematics import kinematics_of, write_kinematics


def main(tracks: Path, settings: KinematicsSettings, kinematics: Path) -> None:
    recorded = read_tracks(tracks)
    write_kinematics(None if recorded is None else kinematics_of(recorded, settings), kinematics)

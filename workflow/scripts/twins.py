"""Simulates copies of one recording."""

from pathlib import Path

from finsilico.core.fit import Estimates
from finsilico.core.tracks import read_tracks, write_tracks
from finsilico.fitting.twins import twins_of


def main(tracks: Path, parameters: Path, count: int, seed: int, twins: Path) -> None:
    recording = read_tracks(tracks)
    write_tracks(recording and twins_of(recording, Estimates.read(parameters), count, seed), twins, replicates=True)

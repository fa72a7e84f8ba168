"""Fits the refined model to one recording, by simulation."""

from pathlib import Path

from finsilico.core.fit import Estimates
from finsilico.core.tracks import read_tracks
from finsilico.fitting.refined.fit import refine
from finsilico.models.estimates import estimates_table, school_of
from finsilico.tables import write_table


def main(tracks: Path, published: Path, effort: float, seed: int, parameters: Path) -> None:
    recording, estimates = read_tracks(tracks), []
    if recording is not None:
        start = school_of(Estimates.read(published), recording.scene.fish)
        estimates = refine(recording, start, seed, effort=effort)
    write_table(estimates_table(tracks.stem, "refined", estimates), parameters)

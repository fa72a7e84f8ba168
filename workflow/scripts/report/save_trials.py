"""Saves virtual trials as CSV files and animations."""

from pathlib import Path

from finsilico.report.figures.animation import animation
from finsilico.virtual.export import write_index, write_trials
from finsilico.virtual.results import ExperimentResults


def main(blocks: list[Path], tracks: Path) -> None:
    results = ExperimentResults.read(*blocks)
    for name, trials in results.tracks.items():
        write_trials(trials, tracks, name)
        (tracks / f"{name}.gif").write_bytes(animation(trials))
    write_index(results.arms, tracks / "index.csv")

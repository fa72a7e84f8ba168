"""Joins the measures of a study's recordings."""

from pathlib import Path

from finsilico.measures.stored import kept, read_measurements, write_measurements
from finsilico.quality.study import Quality


def main(
    each_fish: list[Path], each_trial: list[Path], quality: Path, simulated: bool, fish: Path, trials: Path
) -> None:
    write_measurements(kept(read_measurements(each_fish, each_trial), Quality.read(quality), simulated), fish, trials)

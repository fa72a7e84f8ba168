"""Runs the first experiment of Mwaffo et al. 2017 on a study's own fish."""

from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.virtual.engine import attempt_scenarios
from finsilico.virtual.pilot import Pilot, Source


def main(scenarios: dict[int, Swept], pilot: Pilot, seed: int, block: Path, **files: Path) -> None:
    attempt_scenarios(scenarios, Source(pilot, **files), seed).write(block)

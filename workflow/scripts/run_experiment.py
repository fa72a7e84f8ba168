"""Runs a block of an experiment's scenarios on virtual fish."""

from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.errors import naming
from finsilico.virtual.engine import run_scenarios
from finsilico.virtual.pilot import Pilot, Source


def main(
    name: str, scenarios: dict[int, Swept], pilot: Pilot, seed: int, threads: int, block: Path, **files: Path
) -> None:
    with naming(name):
        run_scenarios(scenarios, Source(pilot, **files), seed, threads).write(block)

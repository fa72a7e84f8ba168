"""Works out the sample sizes of a block of an experiment's scenarios."""

from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.errors import naming
from finsilico.power.experiment import plan_scenarios
from finsilico.virtual.pilot import Pilot, Source


def main(
    name: str, scenarios: dict[int, Swept], pilot: Pilot, seed: int, threads: int, block: Path, **files: Path
) -> None:
    with naming(name):
        for tables in plan_scenarios(scenarios, Source(pilot, **files), seed, threads):
            tables.write(block)

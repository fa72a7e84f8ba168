from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.errors import InputError
from finsilico.pipeline.jobs import run
from finsilico.virtual.engine import run_scenarios
from finsilico.virtual.pilot import Source
from finsilico.virtual.pilot import Pilot
from finsilico.virtual.results import write_block


def main(
    name: str, scenarios: dict[int, Swept], pilot: Pilot, seed: int, threads: int, block: Path, **files: Path
) -> None:
    try:
        write_block(run_scenarios(scenarios, Source(pilot, **files), seed, threads), block)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


if __name__ == "__main__":
    run(main)

from pathlib import Path

from finsilico.models.estimates import read_estimates
from finsilico.pipeline.jobs import run
from finsilico.tables import read_notes, write_table


def main(parameters: Path, population: Path) -> None:
    write_table(read_estimates(parameters), population, **read_notes(parameters), demonstration=True)


if __name__ == "__main__":
    run(main)

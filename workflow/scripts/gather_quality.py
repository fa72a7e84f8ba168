"""Gather the checks of a study's recordings, and stop if none can be used."""

from pathlib import Path

from finsilico.errors import InputError
from finsilico.pipeline.jobs import run
from finsilico.quality.study import gather, nothing_usable
from finsilico.tables import read_table, write_table


def main(checks: list[Path], quality: Path) -> None:
    table = gather(read_table(path) for path in checks)
    if problem := nothing_usable(quality.parent.name, table):
        raise InputError(problem)
    write_table(table, quality)


if __name__ == "__main__":
    run(main)

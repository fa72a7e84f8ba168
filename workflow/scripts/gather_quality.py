"""Gather the checks of a study's recordings, and stop if none can be used."""

from pathlib import Path

import pandas as pd

from finsilico.errors import InputError
from finsilico.pipeline.jobs import run
from finsilico.quality.study import gather, nothing_usable
from finsilico.quality.wells import check_comparable, summary
from finsilico.tables import read_table, write_table


def main(checks: list[Path], larval: bool, quality: Path) -> None:
    if larval:
        table = pd.concat(map(read_table, checks), ignore_index=True)
        print(summary(table))
        check_comparable(table)
    else:
        table = gather(read_table(path) for path in checks)
        if problem := nothing_usable(quality.parent.name, table):
            raise InputError(problem)
    write_table(table, quality)


if __name__ == "__main__":
    run(main)

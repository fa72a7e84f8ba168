from pathlib import Path

import pandas as pd

from finsilico.config.analysis import MeasureSettings
from finsilico.measures.study import measure_files
from finsilico.pipeline.jobs import run
from finsilico.tables import read_notes, read_table, write_table


def main(recorded: Path, published: list[Path], refined: list[Path], settings: MeasureSettings, metrics: Path) -> None:
    tables = [read_table(recorded)]
    for source, paths in (("published", published), ("refined", refined)):
        fish, _ = measure_files(paths, source, settings)
        tables.append(fish)
    simulated = read_notes(recorded)["simulated"]
    write_table(pd.concat(tables, ignore_index=True), metrics, bin_length=settings.bin, simulated=simulated)


if __name__ == "__main__":
    run(main)

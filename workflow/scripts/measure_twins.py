"""Measures the twins, and puts them in one table with the recorded fish or larvae."""

from collections.abc import Sequence
from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.core.measurements import Metrics
from finsilico.core.tracks import read_tracks
from finsilico.measures.study import Measured, measure_tanks
from finsilico.pipeline.jobs import run
from finsilico.tables import write_table


def main(
    recorded: Path,
    settings: MeasureSettings,
    metrics: Path,
    published: Sequence[Path] = (),
    refined: Sequence[Path] = (),
) -> None:
    tables = [Metrics.read(recorded)]
    for source, paths in (("published", published), ("refined", refined)):
        twins = ((path.stem, tracks) for path in paths if (tracks := read_tracks(path)))
        tables.append(measure_tanks(twins, settings, source).by_fish)
    write_table(Metrics.joined(tables), metrics, Measured.read(recorded))


if __name__ == "__main__":
    run(main)

"""Joins a larval study's recordings, and says what was set aside."""

from pathlib import Path

import pandas as pd

from finsilico.config.analysis import ComparisonSettings
from finsilico.core.measurements import Metrics
from finsilico.pipeline.jobs import run
from finsilico.quality.wells import summary
from finsilico.stats.cohort import gather, write_cohort
from finsilico.tables import read_table, write_table


def main(
    qualities: list[Path],
    levels: list[Path],
    well_features: list[Path],
    well_measures: list[Path],
    design: dict[str, dict[str, str]],
    classify: str | None,
    settings: ComparisonSettings,
    quality: Path,
    larvae: Path,
    features: Path,
    metrics: Path,
) -> None:
    checks, labels, values, measured = (
        pd.concat(map(read_table, paths), ignore_index=True)
        for paths in (qualities, levels, well_features, well_measures)
    )
    print(summary(checks))
    cohort = gather(checks, labels, design, classify, settings)
    usable = cohort.larvae[["recording", "fish"]]
    write_table(checks, quality)
    write_cohort(cohort, larvae)
    write_table(usable.merge(values), features)
    write_table(Metrics.of(usable.merge(measured).assign(source="recorded")), metrics, unit=f"{cohort.unit} per min")


if __name__ == "__main__":
    run(main)

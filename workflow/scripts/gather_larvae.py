"""Lists the usable larvae of a study with their groups, and joins the features of its recordings."""

from collections.abc import Sequence
from pathlib import Path

from finsilico.classify.cohort import cohort_of, write_cohort
from finsilico.classify.features import Features
from finsilico.core.design import Design
from finsilico.quality.study import Quality
from finsilico.tables import write_table


def main(
    quality: Path, design: Path, classify: str | None, larvae: Path, features: Path, well_features: Sequence[Path] = ()
) -> None:
    cohort = cohort_of(Quality.read(quality), Design.read(design), classify)
    values = Features.read(*well_features)
    write_cohort(cohort, larvae)
    write_table(cohort.larvae[["recording", "fish"]].merge(values), features)

"""Classifies the larvae of a study, at each age."""

from pathlib import Path

from finsilico.classify.accuracy import classify
from finsilico.classify.cohort import read_cohort
from finsilico.classify.features import Features
from finsilico.classify.problems import problems
from finsilico.config.larvae import CrossValidationSettings


def main(
    larvae: Path,
    features: Path,
    windows: tuple[float, ...],
    settings: CrossValidationSettings,
    seed: int,
    threads: int,
    classification: Path,
) -> None:
    cohort = read_cohort(larvae)
    asked = problems(cohort, Features.read(features), windows)
    classify(asked, cohort.factor or "", settings, seed, threads).write(classification)

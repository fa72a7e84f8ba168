"""Writes the report of one experiment."""

from pathlib import Path

from finsilico.config.experiment import Experiment
from finsilico.report.pages.experiment import experiment_page
from finsilico.report.pages.page import write_page
from finsilico.report.pages.results import Results


def main(
    results: list[Path],
    templates: list[Path],
    experiment: Experiment,
    larval: bool,
    seed: int,
    page: Path,
    description: Path,
) -> None:
    write_page(experiment_page(Results(page.parent, results), experiment, larval, seed), page, description)

"""Marks a study's parameters as an example population."""

from pathlib import Path

from finsilico.fitting.stored import read_parameters
from finsilico.tables import Provenance, write_table


def main(parameters: Path, population: Path) -> None:
    estimates, study = read_parameters(parameters)
    write_table(estimates, population, Provenance.read(parameters), study.model_copy(update={"demonstration": True}))

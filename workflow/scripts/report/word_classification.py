"""Writes a classification's tables with their notes."""

from pathlib import Path

from finsilico.classify.results import Classification
from finsilico.report.text.classification import classification_tables
from finsilico.tables import Simulated, write_table


def main(classification: Path, simulated: bool, **tables: Path) -> None:
    for name, table in classification_tables(Classification.read(classification), simulated=simulated).items():
        write_table(table, tables[name], Simulated(simulated=simulated))

"""Puts the measures of the recorded fish or larvae in one table with those of any twins."""

from pathlib import Path

from finsilico.core.measurements import Metrics
from finsilico.measures.stored import Measured
from finsilico.tables import write_table


def main(recorded: Path, twins: list[Path], metrics: Path) -> None:
    virtual = Metrics.read(*twins).sort_values("source", kind="stable")
    write_table(Metrics.joined([Metrics.read(recorded), virtual]), metrics, Measured.read(recorded))

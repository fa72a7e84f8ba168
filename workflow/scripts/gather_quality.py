"""Gathers the checks of a study's recordings, and stops if they cannot be analysed."""

from pathlib import Path

from finsilico.errors import InputError
from finsilico.quality.study import Quality, gather
from finsilico.report.text.quality import why_stopped
from finsilico.tables import write_table


def main(checks: list[Path], study: str, quality: Path) -> None:
    table = gather([Quality.read(*checks)])
    if problem := why_stopped(study, table):
        raise InputError(problem)
    write_table(table, quality)

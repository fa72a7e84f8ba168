"""Writes a study's verdicts with their reasons in words."""

from pathlib import Path

from finsilico.papers.verdicts import Verdicts
from finsilico.report.text.claims import worded_claims
from finsilico.tables import write_table


def main(verdicts: Path, claims: Path) -> None:
    write_table(worded_claims(Verdicts.read(verdicts)), claims)

"""Joins the likeness scores of a study's recordings."""

from pathlib import Path

from finsilico.fitting.refined.likeness import Likeness


def main(judged: list[Path], likeness: Path) -> None:
    Likeness.read(*judged).write(likeness)

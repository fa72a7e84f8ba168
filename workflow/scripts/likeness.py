"""Judges how like its recording each twin is."""

from pathlib import Path

from finsilico.fitting.refined.likeness import Likeness, judge_twins
from finsilico.fitting.twins import read_with_twins
from finsilico.pipeline.jobs import run


def main(tracks: list[Path], published: list[Path], refined: list[Path], likeness: Path) -> None:
    recordings = read_with_twins(tracks, {"published": published, "refined": refined})
    Likeness.joined(judge_twins(*each) for each in recordings).write(likeness)


if __name__ == "__main__":
    run(main)

"""Judges how like one recording its twins are."""

from pathlib import Path

from finsilico.core.tracks import read_tracks
from finsilico.fitting.refined.likeness import Likeness, judge_twins


def main(tracks: Path, likeness: Path, **twins: Path) -> None:
    recording, virtual = read_tracks(tracks), {method: read_tracks(path) for method, path in twins.items()}
    (judge_twins(tracks.stem, recording, virtual) if recording else Likeness.of()).write(likeness)

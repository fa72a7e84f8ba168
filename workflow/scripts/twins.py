from pathlib import Path

from finsilico.core.tracks import read_tracks, write_tracks
from finsilico.fitting.twins import twins_of
from finsilico.models.estimates import read_estimates
from finsilico.pipeline.jobs import run


def main(tracks: Path, parameters: Path, count: int, seed: int, twins: Path) -> None:
    recording = read_tracks(tracks)
    write_tracks(recording and twins_of(recording, read_estimates(parameters), count, seed), twins, replicates=True)


if __name__ == "__main__":
    run(main)

from pathlib import Path

from finsilico.core.tracks import read_tracks
from finsilico.fitting.refined.fit import refine
from finsilico.models.estimates import estimates_table, read_estimates, school_of, write_estimates
from finsilico.pipeline.jobs import run


def main(tracks: Path, published: Path, effort: float, seed: int, parameters: Path) -> None:
    def progress(message: str) -> None:
        print(f"Refining {tracks.stem}: {message}", flush=True)

    recording, estimates = read_tracks(tracks), []
    if recording is not None:
        start = school_of(read_estimates(published), recording.scene.fish)
        estimates = refine(recording, start, seed, effort=effort, progress=progress)
    write_estimates(estimates_table(tracks.stem, "refined", estimates), parameters)


if __name__ == "__main__":
    run(main)

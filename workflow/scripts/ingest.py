"""Read and check one recording."""

from collections.abc import Sequence
from pathlib import Path

from finsilico.config.recording import TrackingSettings
from finsilico.core.tracks import write_tracks
from finsilico.pipeline.jobs import run
from finsilico.quality.tracks import ingest
from finsilico.tables import write_table


def main(
    files: list[Path],
    settings: TrackingSettings,
    treated: list[str],
    simulated: bool,
    tracks: Path,
    checks: Path,
    trace: Path,
    side_files: Sequence[Path] = (),
    companions: Sequence[Path] = (),  # inputs that the reader finds by itself
) -> None:
    ingested = ingest(tracks.stem, files, side_files, settings, treated, simulated)
    write_table(ingested.quality, checks)
    write_table(ingested.trace, trace, **({"scene": ingested.scene.model_dump()} if ingested.scene else {}))
    write_tracks(ingested.tracks, tracks)
    print(f"{'Read' if ingested.tracks else 'Set aside'} {tracks.stem}")


if __name__ == "__main__":
    run(main)

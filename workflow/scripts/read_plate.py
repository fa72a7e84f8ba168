"""Reads and checks one larval recording."""

from collections.abc import Sequence
from pathlib import Path

from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import write_activity
from finsilico.pipeline.jobs import run
from finsilico.quality.plates import read_recording
from finsilico.tables import write_table


def main(
    recording: str,
    files: list[Path],
    settings: LarvalSettings,
    activity: Path,
    quality: Path,
    levels: Path,
    plate_map: Sequence[Path] = (),
) -> None:
    checked = read_recording(recording, files, next(iter(plate_map), None), settings)
    write_activity(checked.activity, activity)
    write_table(checked.quality, quality)
    write_table(checked.levels, levels)


if __name__ == "__main__":
    run(main)

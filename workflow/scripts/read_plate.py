"""Reads and checks one larval recording, and measures each of its wells."""

from collections.abc import Sequence
from pathlib import Path

from finsilico.classify.features import FEATURE_COLUMNS, features
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import write_activity
from finsilico.core.measurements import FishValues
from finsilico.measures.activity import score_wells
from finsilico.pipeline.jobs import run
from finsilico.quality.plates import read_recording
from finsilico.tables import typed_table, write_table


def main(
    recording: str,
    files: list[Path],
    settings: LarvalSettings,
    activity: Path,
    quality: Path,
    levels: Path,
    well_features: Path,
    well_measures: Path,
    plate_map: Sequence[Path] = (),
) -> None:
    checked = read_recording(recording, files, next(iter(plate_map), None), settings)
    read = checked.activity
    write_activity(read, activity)
    write_table(checked.quality, quality)
    write_table(checked.levels, levels)
    found = features(read, settings) if read and settings.classify else typed_table([], FEATURE_COLUMNS)
    write_table(found.assign(recording=recording), well_features)
    found = score_wells(read, settings.timeline) if read else FishValues.of()
    write_table(found.assign(recording=recording), well_measures)


if __name__ == "__main__":
    run(main)

"""Computes what the classifiers see of each well of one recording."""

from pathlib import Path

from finsilico.classify.features import Features, features
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import read_activity
from finsilico.tables import write_table


def main(activity: Path, settings: LarvalSettings, well_features: Path) -> None:
    found = features(read, settings) if (read := read_activity(activity)) else Features.of()
    write_table(found.assign(recording=activity.stem), well_features)

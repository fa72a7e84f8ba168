"""Measures all the recordings of a study, or their twins, with one of them in memory at a time."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from finsilico.config.analysis import MeasureSettings
from finsilico.core.tracks import read_tracks
from finsilico.measures.scores import FISH_COLUMNS, TANK_COLUMNS, by_fish, by_tank, score
from finsilico.tables import typed_table

ORIGIN_COLUMNS = {"recording": "str", "source": "str"}


def _joined(parts: list[pd.DataFrame], columns: dict[str, str]) -> pd.DataFrame:
    return typed_table(pd.concat(parts, ignore_index=True) if parts else [], ORIGIN_COLUMNS | columns)


def measure_files(paths: Iterable[Path], source: str, settings: MeasureSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of fish and the table of tanks. A recording that was set aside has no rows."""
    fish, tanks = [], []
    for path in paths:
        if tracks := read_tracks(path):
            scores = score(tracks, settings, bins=True)
            fish.append(by_fish(scores).assign(recording=path.stem, source=source))
            tanks.append(by_tank(scores).assign(recording=path.stem, source=source))
    return _joined(fish, FISH_COLUMNS), _joined(tanks, TANK_COLUMNS)

"""The tables and tracks that an experiment gives, and how the parts from several jobs are joined."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

import pandas as pd

from finsilico.core.tracks import Tracks, read_tracks, write_tracks
from finsilico.tables import read_table, write_table


@dataclass(frozen=True)
class ExperimentResults:
    """Every table starts with the column `scenario`; the last five are empty unless a sample size was asked for.
    `tracks` is by the column `tracks` of `arms`. With a `refusal`, nothing could be run, for that reason."""

    trials: pd.DataFrame
    arms: pd.DataFrame
    notes: pd.DataFrame
    power: pd.DataFrame = field(default_factory=pd.DataFrame)
    sample_size: pd.DataFrame = field(default_factory=pd.DataFrame)
    detectable: pd.DataFrame = field(default_factory=pd.DataFrame)
    measures: pd.DataFrame = field(default_factory=pd.DataFrame)
    ethics: pd.DataFrame = field(default_factory=pd.DataFrame)
    tracks: dict[str, Tracks] = field(default_factory=dict)
    refusal: str = ""

    def write(self, **paths: Path) -> None:
        """Write the tables that are named."""
        for name, path in paths.items():
            write_table(getattr(self, name), path, simulated=True)


TABLES = tuple(each.name for each in fields(ExperimentResults) if each.name not in ("tracks", "refusal"))


def joined(parts: Sequence[ExperimentResults]) -> ExperimentResults:
    def table(name: str) -> pd.DataFrame:
        tables = [getattr(part, name) for part in parts]
        return pd.concat([one for one in tables if len(one)] or tables[:1], ignore_index=True)

    tracks = {name: one for part in parts for name, one in part.tracks.items()}
    return ExperimentResults(**{name: table(name) for name in TABLES}, tracks=tracks)


def write_block(outcome: ExperimentResults, folder: Path) -> None:
    outcome.write(**{name: folder / f"{name}.parquet" for name in TABLES})
    for name, tracks in outcome.tracks.items():
        write_tracks(tracks, folder / "tracks" / f"{name}.parquet", replicates=True)


def read_blocks(folders: Iterable[Path]) -> ExperimentResults:
    def block(folder: Path) -> ExperimentResults:
        tracks = {path.stem: one for path in sorted(folder.glob("tracks/*.parquet")) if (one := read_tracks(path))}
        return ExperimentResults(**{name: read_table(folder / f"{name}.parquet") for name in TABLES}, tracks=tracks)

    return joined([block(folder) for folder in folders])

"""The tables and tracks that an experiment on virtual fish gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from finsilico.core.findings import Findings
from finsilico.core.measurements import TankValues
from finsilico.core.tracks import Tracks, read_tracks, write_tracks
from finsilico.tables import Table, Tables
from finsilico.virtual.notes import OfExperiment


class OfScenario(Table):
    """The base of every table of an experiment. `scenario` gives the values that it takes from the file's lists."""

    scenario: str


class _OfArm(OfScenario):
    arm: str


class _OfRepeat(_OfArm):
    repeat: np.int32


class VirtualTrials(TankValues, _OfRepeat):
    """The measures of every virtual tank."""


class Arms(_OfArm):
    """What was simulated in each arm. Sizes are in cm.

    A stated `change` was made by the parameters in `lever`, and took the mean of `changed_measure` from `before` to
    `achieved`. `recordings` and `choices` are JSON, and `tracks` names the arm's saved tracks, if it has any.
    """

    method: str
    draw: str
    scaling: str
    start: str
    condition: str
    recordings: str
    shape: str
    length: float
    width: float
    depth: float
    surface: float
    group_size: int
    treated: int
    duration: float
    tanks: int
    allocation: float
    spread: float
    change: str
    changed_measure: str
    lever: str
    before: float
    stated: float
    achieved: float
    error: float
    choices: str
    tracks: str


class Notes(OfScenario):
    """A row for each finding of a scenario."""

    findings: Findings


@dataclass(frozen=True)
class ExperimentResults(Tables):
    """`tracks` is keyed by the column `tracks` of `arms`."""

    trials: VirtualTrials
    arms: Arms
    notes: Notes
    tracks: dict[str, Tracks] = field(default_factory=dict)

    @property
    def refused(self) -> bool:
        """Say whether nothing could be run. The notes then give the reason."""
        return any(finding.kind is OfExperiment.REFUSED for (finding,) in self.notes["findings"])

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Stack the results of several scenarios."""
        each = list(parts)
        return replace(super().joined(each), tracks={name: one for part in each for name, one in part.tracks.items()})

    @classmethod
    def read(cls, *folders: Path) -> Self:
        """Read and stack what several jobs wrote."""
        paths = (path for folder in folders for path in sorted(folder.glob("tracks/*.parquet")))
        return replace(super().read(*folders), tracks={path.stem: one for path in paths if (one := read_tracks(path))})

    def write(self, folder: Path) -> None:
        """Write the tables and the tracks into a folder."""
        super().write(folder)
        for name, tracks in self.tracks.items():
            write_tracks(tracks, folder / "tracks" / f"{name}.parquet", replicates=True)

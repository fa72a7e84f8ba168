"""What a table of parameters says about its recordings, so that it can be used far from its study."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict

from finsilico.core.tracks import Scene
from finsilico.models.estimates import estimates_table, read_estimates, write_estimates
from finsilico.tables import read_notes


class FittedRecording(BaseModel):
    """One recording: its tank and fish, its length in s, its frame rate and its level of each factor."""

    model_config = ConfigDict(frozen=True)

    scene: Scene
    duration: float
    fps: float
    factors: dict[str, str] = {}


class Catalogue(BaseModel):
    """Recordings that were set aside are absent."""

    model_config = ConfigDict(frozen=True)

    simulated: bool = False
    recordings: dict[str, FittedRecording] = {}


def read_catalogue(path: Path) -> Catalogue:
    return Catalogue.model_validate(read_notes(path))


def gather(
    published: Iterable[Path], refined: Iterable[Path], design: Mapping[str, Mapping[str, str]], simulated: bool
) -> tuple[pd.DataFrame, Catalogue]:
    """One table from each recording's fits. The published fit's notes describe the recording."""
    notes = {path: read_notes(path) for path in published}
    recordings = {
        path.stem: FittedRecording.model_validate(note | {"factors": design.get(path.stem, {})})
        for path, note in notes.items()
        if "scene" in note
    }
    tables = [estimates_table("", "", []), *map(read_estimates, [*notes, *refined])]
    return pd.concat(tables, ignore_index=True), Catalogue(simulated=simulated, recordings=recordings)


def write_parameters(table: pd.DataFrame, catalogue: Catalogue, path: Path) -> None:
    write_estimates(table, path, **catalogue.model_dump(mode="json"))

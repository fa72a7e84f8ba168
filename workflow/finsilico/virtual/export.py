"""Virtual trials as plain files that other programs read."""

from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.core.tracks import AXES, Tracks
from finsilico.io.files.cells import inert
from finsilico.tables import writing
from finsilico.virtual.results import Arms

DECIMALS = 3  # of a cm
SIMULATED = "SIMULATED by finsilico: no real fish made this recording"  # the title of a practice file


def write_csv(tracks: Tracks, tank: int, path: Path, title: str = "") -> None:
    """Write a row for each frame and fish: frame, time in s, fish, and x, y[, z] in cm, below any `title`."""
    fish, frames = len(tracks.scene.fish), np.arange(tracks.frames)
    places = tracks.positions[tank].swapaxes(0, 1).reshape(-1, tracks.scene.dimensions).astype(float).round(DECIMALS)
    rows = {
        "frame": frames.repeat(fish),
        "time": tracks.times.round(6).repeat(fish),
        "fish": np.tile([inert(name) for name in tracks.scene.fish], len(frames)),
    }
    table = pd.DataFrame(rows | dict(zip(AXES, places.T, strict=False)))
    with writing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write(f"# {title}\n" if title else "")
        table.to_csv(file, index=False)


def write_trials(tracks: Tracks, folder: Path, name: str) -> list[Path]:
    """Write a CSV file for each tank."""
    paths = [folder / f"{name}-tank{tank + 1}.csv" for tank in range(len(tracks.positions))]
    for tank, path in enumerate(paths):
        write_csv(tracks, tank, path)
    return paths


def write_index(arms: Arms, path: Path) -> None:
    """Write which scenario and arm each saved file belongs to."""
    saved = arms.loc[arms["tracks"] != "", ["tracks", "scenario", "arm", "length", "width", "depth", "treated"]]
    with writing(path) as partial:
        saved.assign(scenario=saved["scenario"].map(inert), arm=saved["arm"].map(inert)).to_csv(partial, index=False)

"""`finsilico example`: simulated recordings to practise on, written as a tracker would write them."""

import shlex
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from finsilico.config.experiment import find_population
from finsilico.config.scenario import Scenario
from finsilico.errors import InputError
from finsilico.tables import writing
from finsilico.virtual.engine import simulate_trials
from finsilico.virtual.export import SIMULATED
from finsilico.virtual.population import read_population

GROUPS = {"control": None, "drug": "80% less time at the top"}
FISH, DURATION, FPS = 4, 120, 30  # in each group; s
TANK = (20.0, 11.0)  # cm
PX_PER_CM, CORNER = 32, (150, 620)  # the tank's bottom left in the image, in px
LOST = 0.01  # of the frames


def _as_tracked(path: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    """Convert a path to pixels with y pointing down, and lose some frames."""
    pixels = np.array(CORNER) + PX_PER_CM * path * [1, -1]
    pixels[random.random(len(pixels)) < LOST] = np.nan
    return pd.DataFrame(pixels, columns=["x (px)", "y (px)"]).round(2).rename_axis("frame")


def write_example(folder: Path) -> str:
    """Write a subfolder for each group and a CSV file for each fish, and return what to tell the user."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    trial: dict[str, Any] = {"arena": {"shape": "box", "size": TANK}, "tanks": FISH, "duration": DURATION, "fps": FPS}
    population, groups = read_population(find_population("side-view", Path())), {}
    for seed, (group, change) in enumerate(GROUPS.items(), start=1):
        scenario = Scenario.model_validate(trial | {"arms": {"all": {"change": change}}})
        groups[group], _ = simulate_trials(population, scenario, seed)
    random = np.random.default_rng(1)
    for group, tracks in groups.items():
        for number, (path,) in enumerate(tracks.positions[:FISH], start=1):
            table = _as_tracked(path, random).to_csv()
            with writing(folder / group / f"{group}-{number}.csv") as partial:
                partial.write_text(f"# {SIMULATED}\n{table}")
    options = f"--fps {FPS} --view side --flip y --px-per-cm {PX_PER_CM} --tank {TANK[0]:g}x{TANK[1]:g}"
    command = f"finsilico init {shlex.quote(str(folder))} {options}"
    return (
        f"Wrote {FISH * len(GROUPS)} SIMULATED recordings into {folder}: single fish, {DURATION} s each, in a tank of "
        f"{TANK[0]:g} by {TANK[1]:g} cm.\nThose in `drug` were made to spend {GROUPS['drug']}.\n\nNext: {command}"
    )

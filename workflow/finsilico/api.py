"""finsilico from a notebook: load, fit, simulate, measure. It runs the pipeline's own code, and caches nothing."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from finsilico.config.analysis import MeasureSettings
from finsilico.config.document import validated
from finsilico.config.experiment import find_population
from finsilico.config.scenario import Scenario
from finsilico.config.study import SwimmingStudy
from finsilico.core.fit import Method
from finsilico.core.design import Design
from finsilico.core.tracks import Scene, Tracks
from finsilico.errors import InputError
from finsilico.fitting.published.fit import fit_published
from finsilico.fitting.refined.fit import refine
from finsilico.io.study import load_study, recording_files
from finsilico.measures.scores import by_fish, score
from finsilico.models.estimates import estimates_table, school_of
from finsilico.quality.recording import read_recording
from finsilico.report.figures.animation import animation
from finsilico.report.text.quality import reasons_set_aside
from finsilico.virtual.arms import arms_of
from finsilico.virtual.export import write_trials
from finsilico.virtual.notes import arm_notes
from finsilico.virtual.population import Population, member_of, read_population
from finsilico.virtual.tanks import TankSimulator

__all__ = ["Fit", "Tracks", "animate", "fit", "load", "measure", "save", "simulate"]


@dataclass(frozen=True)
class Fit:
    """`parameters` has the columns of a study's parameters.parquet."""

    parameters: pd.DataFrame
    method: Method
    scene: Scene
    duration: float


def load(study: str | Path) -> dict[str, Tracks]:
    """The recordings of a study file by name, in arena cm. One that is set aside is left out, with a warning."""
    loaded, recordings = load_study(Path(study)), {}
    if not isinstance(loaded, SwimmingStudy):
        raise InputError(f"{study} is a study of larvae in wells, which have no tracks.")
    for name, row in loaded.recordings.items():
        if not (files := recording_files(row)).files[0].is_file():
            raise InputError(f"{row.file} has not been downloaded or simulated yet. Run the study once first.")
        read = read_recording(name, files, row.reading, loaded.simulated)
        if read.tracks is None:
            warnings.warn(f"{name} is set aside: {reasons_set_aside(read.quality)[name]}", stacklevel=2)
        else:
            recordings[name] = read.tracks
    return recordings


def fit(tracks: Tracks, method: Method = "refined", *, effort: float = 1.0, seed: int = 1) -> Fit:
    """Calibrate the fish of one recording. A lower `effort` makes the refined fit quicker and rougher."""
    if method not in ("published", "refined") or len(tracks.positions) != 1:
        raise InputError("`fit` takes the tracks of one tank, and the method 'published' or 'refined'.")
    table = estimates_table("", "published", fit_published(tracks, seed=seed))
    if method == "refined":
        table = estimates_table("", method, refine(tracks, school_of(table, tracks.scene.fish), seed, effort=effort))
    return Fit(table, method, tracks.scene, tracks.duration)


def _population(fish: Fit | str | Path, method: Method | None) -> Population:
    if not isinstance(fish, Fit):
        return read_population(find_population(str(fish), Path()), method)
    member = member_of(fish.parameters, fish.scene, fish.duration, {})
    if member.fish is None:
        raise InputError("This fit failed for some parameters (see their `status`), so it gives no virtual fish.")
    return Population(fish.method, {"the fit": member}, Design())


def simulate(fish: Fit | str | Path, *, change: Any = None, seed: int = 1, **settings: Any) -> Tracks:
    """Virtual trials of a fit's twins, or of a population: a parameters.parquet, "mwaffo2017" or an example's name.

    `change` is an arm's, and the `settings` are the keys of an experiment file, such as tanks, duration, arena,
    group_size, condition, home_base, stimulus and fps. Going beyond what was recorded gives a warning.
    """
    scenario = validated(Scenario, settings | {"arms": {"all": {"change": change}}}, "simulate")
    population = _population(fish, scenario.method).alike(scenario.group_size)
    simulator = TankSimulator(population, scenario.measuring(MeasureSettings()), seed)
    (arm,) = arms_of(simulator, scenario, "api")
    for note in arm_notes(arm, population):
        warnings.warn(note.text, stacklevel=2)
    return simulator.tracks(arm.stocking, arm.batch, arm.batch.tanks * arm.batch.repeats, scenario.fps)


def measure(tracks: Tracks, names: list[str] | None = None, *, bins: bool = False, **settings: Any) -> pd.DataFrame:
    """One row per tank (`replicate`), fish and measure. The `settings` are the measuring keys of `analysis`."""
    return by_fish(score(tracks, validated(MeasureSettings, settings, "measure"), names, bins=bins))


def save(tracks: Tracks, folder: str | Path) -> list[Path]:
    """Write a CSV file for each tank, with the columns frame, time, fish, x, y[, z]."""
    return write_trials(tracks, Path(folder), "simulated" if tracks.simulated else "recorded")


def animate(films: Tracks | dict[str, Tracks], path: str | Path, *, seconds: float = 20.0, start: float = 0.0) -> None:
    """Write a GIF of the first tank or, given titles, of several side by side."""
    Path(path).write_bytes(animation(films, seconds, start))

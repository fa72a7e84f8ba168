"""What can be found with no recording: from the papers' tables, their two experiments in 3D, and the models' form."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.core.findings import Findings
from finsilico.fitting.stored import read_parameters
from finsilico.models.parameters import SPATIAL
from finsilico.papers.gao import read_published
from finsilico.papers.tank_sweep import Regressions, TankSpeeds, speeds_of
from finsilico.papers.verdicts import Replication
from finsilico.virtual.results import Arms, VirtualTrials


def _readings(table: TankSpeeds | Regressions) -> pd.Series:
    return ("speed scaling " + table["reading"].str.replace("-", " ")).fillna("")


def _repeats(folder: Path) -> Iterator[tuple[str, TankSpeeds]]:
    """Yield the reading and the speeds of each repeat of an experiment."""
    speeds = speeds_of(VirtualTrials.read(folder / "trials.parquet"), Arms.read(folder / "arms.parquet"))
    return ((reading, fish) for (reading, _), fish in speeds.groupby([_readings(speeds), "repeat"], sort=False))


def of_validation(folder: Path, shortfall: Findings) -> Iterator[Replication]:
    """Yield the mean speed of the validation's fish, for each reading and repeat."""
    for reading, fish in _repeats(folder):
        yield Replication("validation speed", fish["speed"].mean(), reading=reading, shortfall=shortfall)


def of_tank_sweep(folder: Path, shortfall: Findings) -> Iterator[Replication]:
    """Yield the F and dispersion of each regression of the tank sweep, and its slopes."""
    fits = Regressions.read(folder / "regressions.parquet")
    (literature,) = fits.loc[fits["data"] == "literature", "slope"]
    for fit, reading in zip(fits.itertuples(), _readings(fits), strict=True):
        name = f"{fit.data} {fit.predictor}" + (f" {fit.aspect_ratio:g}" if fit.predictor == "width" else "")
        short = shortfall if fit.data == "simulated" else ()
        yield Replication(f"{name} F", fit.statistic, fit.p, np.sign(fit.slope), reading, short)
        yield Replication(f"{name} dispersion", fit.dispersion, reading=reading, shortfall=short)
        if name == "simulated surface":
            yield Replication("slope gap", literature - fit.slope, reading=reading, shortfall=shortfall)
    for reading, fish in _repeats(folder):
        if fish["depth"].nunique() > 1:
            slope, _ = np.polyfit(np.log(fish["depth"]), fish["speed"], 1)
            yield Replication("depth slope", slope, reading=reading, shortfall=shortfall)


def of_printed_accuracies(path: Path) -> Iterator[Replication]:
    """Yield the rows that the SVM wins less those that it loses, for each table of Gao et al. 2016."""
    for name, rows in read_published(path).groupby("table"):
        best = rows.pivot(index=["age", "problem"], columns="classifier", values="accuracy").idxmax(axis=1)
        yield Replication(f"svm lead {name}", (best == "svm").sum() - (best != "svm").sum())


def of_models(parameters: list[Path]) -> Iterator[Replication]:
    """Count each model's parameters; the planar model's in the first fitted trial that is made up like the paper's."""
    yield Replication("3d parameters", len(SPATIAL))
    for estimates, study in map(read_parameters, parameters):
        for name, entry in study.recordings.items():
            if (entry.scene.dimensions, len(entry.scene.fish), len(entry.scene.treated)) == (2, 5, 1):
                rows = estimates.query("method == 'published' and status != 'fixed'")
                counted = (rows["recording"] == name) & (rows["parameter"] != "turn_spread")
                yield Replication("trial parameters", counted.sum())
                return


OF_EXPERIMENTS = {"validation": of_validation, "tank-sweep": of_tank_sweep}  # by the names of the shipped files

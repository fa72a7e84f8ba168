"""The regressions of speed on tank size of Mwaffo et al. 2017, on virtual fish and on the literature."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from statsmodels.genmod.generalized_linear_model import GLM

from finsilico.core.shipped import ROOT
from finsilico.errors import InputError
from finsilico.tables import Table
from finsilico.virtual.results import Arms, VirtualTrials

REFERENCES = {"width": 30.0, "surface": 7832.0}  # cm and cm², of the tank in which the paper's fish were filmed
TANK = ["length", "width", "depth", "surface"]


class _TankSize(Table):
    reading: str
    length: float
    width: float
    depth: float
    surface: float
    repeat: np.int32


class TankSpeeds(_TankSize):
    """A row for each virtual tank. Its `reading` is that of the speed scaling, or `refined` for fish that have none."""

    replicate: np.int32
    speed: float


class TankMeans(_TankSize):
    """A row for each size of tank. As in the paper, its mean over its fish is the unit."""

    speed: float
    aspect_ratio: float


class Regressions(Table, extra=True):
    """A row for each reading, repeat and predictor, with the paper's own figures in the columns `published_...`.

    `statistic` is F, with one degree of freedom; `low` and `high` bound the slope (95%).
    """

    data: str
    reading: str | None
    repeat: int
    predictor: str
    aspect_ratio: float
    slope: float
    low: float
    high: float
    intercept: float
    statistic: float
    df_residual: float
    p: float
    dispersion: float
    mean_speed: float


def _resource(name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / "resources" / f"mwaffo2017-{name}.tsv", sep="\t", comment="#")


def literature() -> pd.DataFrame:
    """Read Table 1 of the paper."""
    return _resource("literature")


def speeds_of(trials: VirtualTrials, arms: Arms) -> TankSpeeds:
    """List each virtual tank's size and mean speed."""
    if arms["depth"].isna().any() or not (trials["metric"] == "speed").any():
        raise InputError("`paper: tank-sweep` needs fish that swim in 3D, and `speed` among the `measures`.")
    tanks = arms.assign(reading=arms["scaling"].where(arms["method"] == "published", "refined"))
    speeds = trials[trials["metric"] == "speed"].merge(tanks, on=["scenario", "arm"])
    return TankSpeeds.of(speeds.rename(columns={"value": "speed"}))


def tank_means(speeds: TankSpeeds) -> TankMeans:
    """Average the speeds in each size of tank."""
    means = speeds.groupby(["reading", "repeat", *TANK], sort=False)["speed"].mean().reset_index()
    return means.assign(aspect_ratio=(means["width"] / means["length"]).round(6))


def regression(table: pd.DataFrame, predictor: str) -> dict[str, float]:
    """Fit a Gaussian GLM of speed on the log of the `predictor` over its reference. It takes three sizes of tank."""
    x = np.log(table[predictor].to_numpy() / REFERENCES[predictor])
    if len(x) < 3 or np.ptp(x) == 0:
        return {}
    fit = GLM(table["speed"].to_numpy(), np.column_stack([np.ones_like(x), x])).fit(use_t=True)
    (intercept, slope), (_, (low, high)), (_, t), (_, p) = fit.params, fit.conf_int(), fit.tvalues, fit.pvalues
    line = {"slope": slope, "low": low, "high": high, "intercept": intercept, "mean_speed": table["speed"].mean()}
    return line | {"statistic": t**2, "df_residual": fit.df_resid, "p": p, "dispersion": fit.scale}


def _regressions(means: TankMeans) -> Iterator[dict[str, object]]:
    for (reading, repeat), tanks in means.groupby(["reading", "repeat"], sort=False):
        heading = {"data": "simulated", "reading": reading, "repeat": repeat}
        yield heading | {"predictor": "surface", "aspect_ratio": np.nan} | regression(tanks, "surface")
        for ratio, alike in tanks.groupby("aspect_ratio"):
            yield heading | {"predictor": "width", "aspect_ratio": ratio} | regression(alike, "width")
    yield {"data": "literature", "repeat": 0, "predictor": "surface"} | regression(literature(), "surface")


def regressions(means: TankMeans) -> Regressions:
    """Regress speed on surface and on width, in virtual fish and in the literature."""
    keys = ["data", "predictor", "aspect_ratio"]
    published = _resource("regressions").set_index(keys).add_prefix("published_").reset_index()
    return Regressions.of(_regressions(means)).merge(published, "left", keys)

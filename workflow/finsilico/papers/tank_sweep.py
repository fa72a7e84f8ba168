"""The regressions of speed on tank size of Mwaffo et al. 2017, on virtual fish and on the literature."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from statsmodels.genmod.generalized_linear_model import GLM

from finsilico.core.shipped import ROOT
from finsilico.errors import InputError

REFERENCES = {"width": 30.0, "surface": 7832.0}  # cm and cm², of the tank in which the paper's fish were filmed
TANK = ["length", "width", "depth", "surface"]
STATISTICS = ["slope", "low", "high", "intercept", "statistic", "df_residual", "p", "dispersion", "mean_speed"]


def _resource(name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / "resources" / f"mwaffo2017-{name}.tsv", sep="\t", comment="#")


def literature() -> pd.DataFrame:
    return _resource("literature")


def speeds_of(trials: pd.DataFrame, arms: pd.DataFrame) -> pd.DataFrame:
    """One row per virtual tank. Its `reading` is that of the speed scaling, or `refined` for fish that have none."""
    if arms["depth"].isna().any() or not (trials["metric"] == "speed").any():
        raise InputError("`paper: tank-sweep` needs fish that swim in 3D, and `speed` among the `measures`.")
    tanks = arms.assign(reading=arms["scaling"].where(arms["method"] == "published", "refined"))
    speeds = trials[trials["metric"] == "speed"].merge(tanks, on=["scenario", "arm"])
    return speeds.rename(columns={"value": "speed"})[["reading", *TANK, "repeat", "replicate", "speed"]]


def tank_means(speeds: pd.DataFrame) -> pd.DataFrame:
    """As in the paper, a tank's mean over its fish is the unit."""
    means = speeds.groupby(["reading", "repeat", *TANK], sort=False)["speed"].mean().reset_index()
    return means.assign(aspect_ratio=(means["width"] / means["length"]).round(6))


def regression(table: pd.DataFrame, predictor: str) -> dict[str, float]:
    """A Gaussian GLM of speed on the log of the `predictor` over its reference. `statistic` is F, with one degree of
    freedom; `low` and `high` bound the slope (95%)."""
    x = np.log(table[predictor].to_numpy() / REFERENCES[predictor])
    if len(x) < 3 or np.ptp(x) == 0:
        return dict.fromkeys(STATISTICS, np.nan)
    fit = GLM(table["speed"].to_numpy(), np.column_stack([np.ones_like(x), x])).fit(use_t=True)
    (intercept, slope), (_, (low, high)), (_, t), (_, p) = fit.params, fit.conf_int(), fit.tvalues, fit.pvalues
    values = slope, low, high, intercept, t**2, fit.df_resid, p, fit.scale, table["speed"].mean()
    return dict(zip(STATISTICS, values, strict=True))


def _regressions(means: pd.DataFrame) -> Iterator[dict[str, object]]:
    for (reading, repeat), tanks in means.groupby(["reading", "repeat"], sort=False):
        heading = {"data": "simulated", "reading": reading, "repeat": repeat}
        yield heading | {"predictor": "surface", "aspect_ratio": np.nan} | regression(tanks, "surface")
        for ratio, alike in tanks.groupby("aspect_ratio"):
            yield heading | {"predictor": "width", "aspect_ratio": ratio} | regression(alike, "width")
    yield {"data": "literature", "repeat": 0, "predictor": "surface"} | regression(literature(), "surface")


def regressions(means: pd.DataFrame) -> pd.DataFrame:
    """For each reading and repeat, with the paper's own figures in the columns `published_...`."""
    keys = ["data", "predictor", "aspect_ratio"]
    published = _resource("regressions").set_index(keys).add_prefix("published_").reset_index()
    table = pd.DataFrame(_regressions(means)).merge(published, "left", keys)
    return table.assign(note=np.where(table["p"].isna(), "It takes three tanks of differing size.", ""))

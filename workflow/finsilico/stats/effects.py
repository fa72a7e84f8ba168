"""Group estimates and standardised effects, each with its interval."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.nonparametric import rank_compare_2indep

from finsilico.core.measure import Test
from finsilico.stats.contrasts import Values
from finsilico.stats.linear import groups_of

Estimate = tuple[float, float, float]  # with the low and the high end of its interval
EFFECT_NAMES: dict[Test, str] = {"mean": "Hedges' g", "rank": "chance of a higher value", "survival": "hazard ratio"}
UNKNOWN: Estimate = (np.nan, np.nan, np.nan)


def censoring(table: pd.DataFrame) -> np.ndarray:
    return table["censored"].to_numpy(bool) if "censored" in table else np.zeros(len(table), dtype=bool)


def horizon(table: pd.DataFrame, factors: Sequence[str]) -> float:
    """The time up to which the mean latency of every group is known; infinite if all are known in full."""
    if not censoring(table).any():
        return np.inf
    last = table.sort_values(["value", "censored"]).drop_duplicates(list(factors), keep="last")
    return float(last["value"].to_numpy()[censoring(last)].min(initial=np.inf))


def restricted(table: pd.DataFrame, factors: Sequence[str]) -> pd.DataFrame:
    """With values whose mean in each group is its Kaplan-Meier mean up to the `horizon`.

    A unit that was lost before then takes the mean of those in its group that outlasted it (Efron 1967).
    """
    if not (censored := censoring(table)).any():
        return table
    times, groups, limit = table["value"].to_numpy(), groups_of(table, factors), horizon(table, factors)
    values = times.clip(max=limit)
    for unit in sorted(np.flatnonzero(censored & (times < limit)), key=lambda unit: -times[unit]):
        values[unit] = values[(groups == groups[unit]) & (times > times[unit])].mean()
    return table.assign(value=values)


def censoring_note(table: pd.DataFrame, factors: Sequence[str]) -> str:
    count, limit = censoring(table).sum(), horizon(table, factors)
    up_to = f", which count time up to {limit:.0f} s" if limit < np.inf else ""
    return f"{count} of {len(table)} are censored, so these are Kaplan-Meier means{up_to}." if count else ""


def summarise(
    table: pd.DataFrame, factors: Sequence[str], alpha: float = 0.05, span: tuple[float, float] = (-np.inf, np.inf)
) -> pd.DataFrame:
    """For each group: `n`, how many are `censored`, and the `mean` with its `sd` and t interval (`low`, `high`).

    The interval ends at the `span` of possible values, which costs it no coverage.
    """
    table = restricted(table.dropna(subset="value"), factors)
    groups = (
        table.assign(censored=censoring(table))
        .groupby(list(factors), sort=False, observed=True)
        .agg(n=("value", "size"), censored=("censored", "sum"), mean=("value", "mean"), sd=("value", "std"))
    )
    reach = stats.t.isf(alpha / 2, groups["n"] - 1) * groups["sd"] / np.sqrt(groups["n"])
    low, high = ((groups["mean"] + side * reach).clip(*span) for side in (-1, 1))
    return groups.assign(low=low, high=high).reset_index()


def hedges_g(arm: Values, control: Values, alpha: float) -> Estimate:
    if not np.ptp(arm) and not np.ptp(control):
        return UNKNOWN
    g, variance = effectsize_smd(*(x for part in (arm, control) for x in (part.mean(), part.std(ddof=1), len(part))))
    reach = stats.t.isf(alpha / 2, len(arm) + len(control) - 2) * np.sqrt(variance)
    return g, g - reach, g + reach


def superiority(arm: Values, control: Values, alpha: float) -> Estimate:
    """The interval is Brunner and Munzel's, on the logit scale. Arms that do not overlap have none."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ranks = rank_compare_2indep(arm, control)
    chance = ranks.prob1
    if not ranks.var_prob > 0:
        return chance, np.nan, np.nan
    reach = stats.t.isf(alpha / 2, ranks.df) * np.sqrt(ranks.var_prob) / (chance * (1 - chance))
    return chance, special.expit(special.logit(chance) - reach), special.expit(special.logit(chance) + reach)


def hazard_ratio(pair: pd.DataFrame, in_arm: np.ndarray, strata: np.ndarray, alpha: float) -> Estimate:
    """Cox's model. It has no finite estimate when all of one arm's events come before any of the other's."""
    times, events = pair["value"].to_numpy(float), ~censoring(pair)
    if any(not (events[side] & (times[side] <= times[~side].max())).any() for side in (in_arm, ~in_arm)):
        return UNKNOWN
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = PHReg(times + 1, in_arm[:, None].astype(float), events, strata=strata, ties="efron").fit()
        except np.linalg.LinAlgError:
            return UNKNOWN
        ratio, low, high = np.exp([fit.params[0], *fit.conf_int(alpha)[0]])
    return (ratio, low, high) if 0 < low < high < np.inf else UNKNOWN

"""Does the change over the trial differ between groups? A mixed model, in which each tank has its own line."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMResults

from finsilico.core.design import FEWEST
from finsilico.stats.anova import UNSUPPORTED, anova
from finsilico.stats.contrasts import Values
from finsilico.stats.linear import degrees_of_freedom, indicators
from finsilico.stats.outcomes import TIME
from finsilico.tables import typed_table

COLUMNS = {
    **{"term": "str", "level": "str", "n": "int64"},
    **dict.fromkeys(["slope", "low", "high", "df", "df_residual", "statistic", "p"], "float64"),
    "note": "str",
}
TOO_FEW = f"{UNSUPPORTED}each group needs {FEWEST} members with three time bins each."
UNCHANGING = "No value changes over the trial, so there is nothing to test."


def _fit(values: Values, fixed: Values, time: Values, tanks: np.ndarray) -> MixedLMResults | None:
    model = MixedLM(values, fixed, tanks, exog_re=np.column_stack([np.ones(len(time)), time]))
    with warnings.catch_warnings(action="ignore"):  # a variance of zero between tanks is a valid answer
        try:
            fit = model.fit(method=["bfgs", "powell"], maxiter=200)
        except np.linalg.LinAlgError:
            return None
    return fit if fit.converged and fit.scale > 1e-10 else None


def _covariance(fit: MixedLMResults) -> Values:
    """That of the fixed effects given the variances, which stays defined when a variance is estimated as zero."""
    information = 0
    for fixed, random in zip(fit.model.exog_li, fit.model.exog_re_li, strict=True):
        spread = random @ np.asarray(fit.cov_re) @ random.T + fit.scale * np.eye(len(fixed))
        information += fixed.T @ np.linalg.solve(spread, fixed)
    return np.linalg.inv(information)


def _own_lines(table: pd.DataFrame, time: Values, columns: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each tank's value in the middle of the trial, and its slope, from a line through its own bins."""
    rows = list(table.groupby("recording", sort=False).indices.values())
    slopes, middles = np.array([np.polyfit(time[at], table["value"].iloc[at], 1) for at in rows]).T
    tanks = table.iloc[[at[0] for at in rows]][columns]
    return tanks.assign(value=middles), tanks.assign(value=slopes)


@dataclass(frozen=True)
class _Effects:
    """The fixed effects: each level's value in the middle of the trial, then each level's slope, then the blocks."""

    estimates: Values
    covariance: Values
    df: int

    def wald(self, contrasts: Values) -> dict[str, float]:
        sizes, count = contrasts @ self.estimates, len(contrasts)
        statistic = sizes @ np.linalg.solve(contrasts @ self.covariance @ contrasts.T, sizes) / count
        return {"df": count, "df_residual": self.df, "statistic": statistic, "p": stats.f.sf(statistic, count, self.df)}

    def slope(self, contrast: Values, own: list[pd.Series], alpha: float) -> dict[str, float]:
        """The error is the model's or, if larger, that of the tanks' `own` slopes in the levels that are averaged."""
        estimate = contrast @ self.estimates
        errors = [(np.sqrt(contrast @ self.covariance @ contrast), self.df)]
        parts, sizes = np.array([[part.var() / len(part) / len(own) ** 2, len(part)] for part in own]).T
        if parts.sum() > 0:
            errors.append((np.sqrt(parts.sum()), parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()))
        reach = max(stats.t.isf(alpha / 2, df) * error for error, df in errors)
        p = max(2 * stats.t.sf(abs(estimate) / error, df) for error, df in errors)
        return {"slope": estimate, "low": estimate - reach, "high": estimate + reach, "p": p}


def _effects(table: pd.DataFrame, time: Values, member: Values, blocks: Sequence[str]) -> _Effects | None:
    fixed = np.hstack([member, member * time[:, None]])
    for column in indicators(table, zip(blocks)).T:
        fixed = np.column_stack([fixed, column]) if degrees_of_freedom(column[:, None], fixed) else fixed
    df, unit = table["recording"].nunique() - (fixed.shape[1] - member.shape[1]), table["value"].std()
    if df < 1:
        return None
    fit = _fit(table["value"].to_numpy() / unit, fixed, time / time.std(), table["recording"].to_numpy())
    return fit and _Effects(fit.fe_params * unit, _covariance(fit) * unit**2, df)


def time_course(
    table: pd.DataFrame, factor: str, levels: Sequence[str], blocks: Sequence[str] = (), alpha: float = 0.05
) -> pd.DataFrame:
    """A `slope` over `TIME` for each level, then the tests of time, the factor and their interaction.

    `table` has a row for each `recording` and bin. The tests have the tanks' degrees of freedom, never the bins'.
    Each p is at least that of the tanks' own lines, which allows the groups unequal variances.
    """
    failed = {"term": "time" if len(levels) < 2 else f"{factor} × time", "n": table["recording"].nunique()}
    table = table[table.groupby("recording")[TIME].transform("size") >= 3]
    sizes = table.groupby(factor)["recording"].nunique()
    kept = [level for level in levels if sizes.get(level, 0) >= FEWEST]
    table, n = table[table[factor].isin(kept)], sizes[kept].sum()
    if len(kept) < min(2, len(levels)):
        return typed_table([failed | {"note": TOO_FEW}], COLUMNS)
    if not (table.groupby("recording")["value"].nunique() > 1).any():
        return typed_table([failed | {"note": UNCHANGING}], COLUMNS)
    time = (table[TIME] - table[TIME].mean()).to_numpy(float)
    effects = _effects(table, time, (table[factor].to_numpy()[:, None] == np.array(kept)).astype(float), blocks)
    if effects is None:
        return typed_table([failed | {"note": "The mixed model could not be fitted to these values."}], COLUMNS)

    middles, slopes = np.split(np.eye(len(effects.estimates))[: 2 * len(kept)], 2)
    own_middles, own_slopes = _own_lines(table, time, [factor, *blocks])
    own = [own_slopes.loc[own_slopes[factor] == level, "value"] for level in kept]
    rows = [
        {"term": "slope", "level": level, "n": len(part)} | effects.slope(contrast, [part], alpha) | {"p": np.nan}
        for level, contrast, part in zip(kept, slopes, own, strict=True)
    ]
    mean_slope = slopes.mean(axis=0)
    rows.append({"term": "time", "n": n} | effects.wald(mean_slope[None]) | effects.slope(mean_slope, own, alpha))
    terms = [(factor, middles, own_middles), (f"{factor} × time", slopes, own_slopes)]
    for term, contrasts, lines in terms if len(kept) > 1 else ():
        check, found = anova(lines, [factor], blocks).iloc[0], effects.wald(contrasts[1:] - contrasts[0])
        found = {} if np.isnan(check["p"]) else found | {"p": max(found["p"], check["p"])}
        rows.append({"term": term, "n": n, "note": check["note"]} | found)
    return typed_table(rows, COLUMNS).fillna({"note": ""})

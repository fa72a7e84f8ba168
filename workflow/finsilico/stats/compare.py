"""Each level against the control, and the trend over doses.

A table has a row for each independent unit: its `value`, its factors and blocks as text, and for latencies `censored`.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, stats
from statsmodels.duration.survfunc import survdiff

from finsilico.core.design import FEWEST
from finsilico.core.measure import Test
from finsilico.stats import effects
from finsilico.stats.anova import UNSUPPORTED
from finsilico.stats.contrasts import Values, control_share, dunnett_adjusted, least_p, pair_p, scores
from finsilico.stats.effects import EFFECT_NAMES, Estimate, censoring, censoring_note, restricted
from finsilico.stats.linear import TermTest, degrees_of_freedom, groups_of, indicators, term_test
from finsilico.tables import typed_table

COMPARISON_COLUMNS = {
    **{"level": "str", "control": "str", "n": "int64", "n_control": "int64"},
    **dict.fromkeys(["difference", "low", "high"], "float64"),
    "effect_name": "str",
    **dict.fromkeys(["effect", "effect_low", "effect_high"], "float64"),
    **{"test": "str", "p_equal_variance": "float64", "p": "float64", "note": "str"},
}
TREND_COLUMNS = {
    "n": "int64",
    **dict.fromkeys(["slope", "low", "high"], "float64"),
    **{"test": "str", "p": "float64", "note": "str"},
}
KRUSKAL_COLUMNS = COMPARISON_COLUMNS | {"statistic": "float64"}


@dataclass(frozen=True)
class _Contrast:
    """One level against the control, before any adjustment for the others. Without a `slope` it has no test."""

    difference: float
    note: str
    slope: TermTest | None = None
    effect: Estimate = effects.UNKNOWN
    p: float = np.nan
    share: float = np.nan


def _slopes(
    table: pd.DataFrame, along: Values, factor: str, test: Test, blocks: Sequence[str]
) -> tuple[TermTest, TermTest] | str:
    """The slope of the values and that of their scores, within blocks; or the reason why there is none."""
    given, groups, added = indicators(table, zip(blocks)), groups_of(table, [factor]), along[:, None]
    of_values = term_test(restricted(table, [factor])["value"].to_numpy(float), added, given, groups)
    of_scores = term_test(scores(table["value"].to_numpy(float), censoring(table), test), added, given, groups)
    if of_values and of_scores:
        return of_values, of_scores
    if degrees_of_freedom(added, given):
        return f"{UNSUPPORTED}adjusting for {' and '.join(blocks)} leaves nothing from which to judge chance variation."
    alone = [block for block in blocks if not degrees_of_freedom(added, indicators(table, [[block]]))]
    return f"{UNSUPPORTED}this difference in {factor} is confounded with {' and '.join(alone or blocks)}."


def _p(pair: pd.DataFrame, in_arm: np.ndarray, strata: np.ndarray, test: Test, of_scores: TermTest) -> float:
    """The p of `finsilico.stats.contrasts` or, in several strata, that of its two tests' counterparts within them."""
    values, censored = pair["value"].to_numpy(float), censoring(pair)
    floor = least_p(in_arm.sum(), (~in_arm).sum()) if test != "mean" or of_scores.exact else 0
    if test == "survival":
        try:
            textbook = survdiff(values, ~censored, in_arm, strata=strata)[1]
        except np.linalg.LinAlgError:  # nobody arrived while both arms were being watched
            return 1.0
        return max(textbook, of_scores.p, floor)
    return max(of_scores.p, floor) if strata.any() else float(pair_p(values, censored, in_arm, test))


def _effect(
    pair: pd.DataFrame, in_arm: np.ndarray, strata: np.ndarray, test: Test, of_scores: TermTest, alpha: float
) -> Estimate:
    if test == "survival":
        return effects.hazard_ratio(pair, in_arm, strata, alpha)
    values = pair["value"].to_numpy(float)
    if strata.any():  # take the blocks' effects out
        values = of_scores.residuals + of_scores.estimate * in_arm
    if test == "rank":
        values = values.round(9)  # ties stay ties
    return (effects.superiority if test == "rank" else effects.hedges_g)(values[in_arm], values[~in_arm], alpha)


def _contrast(
    pair: pd.DataFrame, factor: str, level: str, test: Test, blocks: Sequence[str], alpha: float
) -> _Contrast:
    in_arm, known = (pair[factor] == level).to_numpy(), restricted(pair, [factor])["value"]
    plain, sizes = known[in_arm].mean() - known[~in_arm].mean(), (in_arm.sum(), (~in_arm).sum())
    if min(sizes) < FEWEST:
        why = f"it needs {FEWEST} values in each group, and there are {sizes[0]} and {sizes[1]}."
        return _Contrast(plain, UNSUPPORTED + why)
    slopes = _slopes(pair, in_arm.astype(float), factor, test, blocks)
    if isinstance(slopes, str):
        return _Contrast(plain, slopes)
    of_values, of_scores = slopes
    strata = groups_of(pair, blocks) if blocks else np.zeros(len(pair), int)
    return _Contrast(
        difference=of_values.estimate,
        note=censoring_note(pair, [factor]) or ("All values are the same." if known.nunique() == 1 else ""),
        slope=of_values,
        effect=_effect(pair, in_arm, strata, test, of_scores, alpha),
        p=_p(pair, in_arm, strata, test, of_scores),
        share=float(control_share(scores(pair["value"].to_numpy(float), censoring(pair), test), in_arm)),
    )


def _alpha_for_each(shares: Values, alpha: float) -> float:
    """The rate for each contrast at which the family's is `alpha`."""
    if len(shares) < 2:
        return alpha
    return optimize.brentq(
        lambda each: dunnett_adjusted(np.full(len(shares), each), shares)[0] - alpha, alpha / len(shares) / 2, alpha
    )


def _textbook_dunnett(table: pd.DataFrame, factor: str, levels: Sequence[str]) -> dict[str, float]:
    """What Prism or R would give, with one variance for all groups."""
    control, *others = levels
    groups = {level: part.to_numpy(float) for level, part in table.groupby(factor)["value"] if level in levels}
    others = [level for level in others if level in groups]
    if control not in groups or not others or not any(np.ptp(group) for group in groups.values()):
        return {}
    with warnings.catch_warnings(category=RuntimeWarning, action="ignore"):  # a group without any spread is allowed
        found = stats.dunnett(*map(groups.get, others), control=groups[control], rng=0)
    return dict(zip(others, found.pvalue, strict=True))


def against_control(
    table: pd.DataFrame,
    factor: str,
    levels: Sequence[str],
    test: Test = "mean",
    blocks: Sequence[str] = (),
    alpha: float = 0.05,
) -> pd.DataFrame:
    """Each level against `levels[0]`, within blocks. `p`, `low` and `high` hold for all levels together (Dunnett).

    `difference` is one of means, in the measure's unit, whatever the test.
    """
    table, (control, *others) = table.dropna(subset="value"), levels
    found = [_contrast(table[table[factor].isin([control, one])], factor, one, test, blocks, alpha) for one in others]
    p, shares = np.array([one.p for one in found]), np.array([one.share for one in found])
    each, sizes = _alpha_for_each(shares[~np.isnan(p)], alpha), table[factor].value_counts()
    textbook = _textbook_dunnett(table, factor, levels) if test == "mean" and not blocks else {}
    shared = {"control": control, "n_control": sizes.get(control, 0), "test": test, "effect_name": EFFECT_NAMES[test]}
    rows = []
    for level, one, adjusted in zip(others, found, dunnett_adjusted(p, shares), strict=True):
        row = shared | {"level": level, "n": sizes.get(level, 0), "difference": one.difference, "note": one.note}
        if one.slope:
            row["low"], row["high"] = one.slope.interval(each)
            row["effect"], row["effect_low"], row["effect_high"] = one.effect
            row["p"], row["p_equal_variance"] = adjusted, textbook.get(level, np.nan)
        rows.append(row)
    return typed_table(rows, COMPARISON_COLUMNS)


def trend(
    table: pd.DataFrame,
    factor: str,
    levels: Sequence[str],
    test: Test = "mean",
    blocks: Sequence[str] = (),
    alpha: float = 0.05,
) -> pd.DataFrame:
    """One row: the change from each of the ordered `levels` to the next, within blocks."""
    table = table[table[factor].isin(levels)].dropna(subset="value")
    row = {"n": len(table), "test": test}
    slopes: tuple[TermTest, TermTest] | str = f"{UNSUPPORTED}a trend needs three doses with {FEWEST} values each."
    if (table[factor].value_counts() >= FEWEST).sum() >= 3:
        slopes = _slopes(table, table[factor].map(list(levels).index).to_numpy(float), factor, test, blocks)
    if isinstance(slopes, str):
        return typed_table([row | {"note": slopes}], TREND_COLUMNS)
    of_values, of_scores = slopes
    low, high = of_values.interval(alpha)
    found = {"slope": of_values.estimate, "low": low, "high": high, "p": of_scores.p}
    return typed_table([row | found | {"note": censoring_note(table, [factor])}], TREND_COLUMNS)


def kruskal(table: pd.DataFrame, factor: str, levels: Sequence[str], alpha: float = 0.05) -> pd.DataFrame:
    """The Kruskal-Wallis test of each level against `levels[0]`, beside the difference of means and its interval."""
    values, rows = table.dropna(subset="value").groupby(factor)["value"], []
    for level in levels[1:]:
        (row,) = against_control(table, factor, [levels[0], level], "rank", alpha=alpha).to_dict("records")
        if not np.isnan(row["p"]):
            pair = values.get_group(level), values.get_group(levels[0])
            row["statistic"], row["p"] = stats.kruskal(*pair) if pd.concat(pair).nunique() > 1 else (0.0, 1.0)
        rows.append(row | {"test": "Kruskal-Wallis"})
    return typed_table(rows, KRUSKAL_COLUMNS)

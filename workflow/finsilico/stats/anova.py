"""Analysis of variance with Tukey's test, on a table with a `value` for each unit and its factors as text.

Both are F tests in statsmodels' linear model. They equal its `anova_lm` and `pairwise_tukeyhsd`, which go wrong or stop
at empty cells and have no allowance for unequal variances beside blocks.
"""

import warnings
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.libqsturng import qsturng

from finsilico.core.design import FEWEST
from finsilico.stats.linear import degrees_of_freedom, groups_of, indicators, term_test
from finsilico.tables import typed_table

ANOVA_COLUMNS = {
    "term": "str",
    "n": "int64",
    **dict.fromkeys(["effect", "df", "df_residual", "statistic", "p_equal_variance", "p"], "float64"),
    "note": "str",
}
TUKEY_COLUMNS = {
    "first": "str",
    "second": "str",
    **dict.fromkeys(["difference", "low", "high", "p_equal_variance", "p"], "float64"),
    "note": "str",
}
UNSUPPORTED = "The design cannot support this test: "
NO_REPLICATES = f"{UNSUPPORTED}no group has a second value from which to judge chance variation."
NO_SPREAD = "The values do not vary within groups, so there is no chance variation to judge them by."
SMALL_GROUPS = f"Some groups have fewer than {FEWEST} values, so their variances are poorly known."


def _term_row(
    table: pd.DataFrame, term: tuple[str, ...], terms: list[tuple[str, ...]], groups: np.ndarray
) -> dict[str, object]:
    if single := [name for name in term if table[name].nunique() < 2]:
        return {"note": f"{UNSUPPORTED}{single[0]} has fewer than two levels with data."}
    if table["value"].nunique() < 2:
        return {"note": "All values are the same, so there is nothing to test."}
    values, full = table["value"].to_numpy(float), indicators(table, terms)
    given = indicators(table, [other for other in terms if not set(term) <= set(other)])
    test = term_test(values, indicators(table, [term]), given, groups, full)
    if test is None and np.linalg.matrix_rank(full) >= len(table):
        return {"note": NO_REPLICATES}
    if test is None:
        cause = "too many combinations of levels are empty" if len(term) > 1 else "it is confounded with another term"
        return {"note": f"{UNSUPPORTED}{cause}."}
    if test.exact:
        return {"note": NO_SPREAD}
    found = test.pooled
    notes = [SMALL_GROUPS] * int(np.bincount(groups).min() < FEWEST)
    if found.df < np.prod([table[name].nunique() - 1 for name in term]):
        notes.append("Only part of this term can be tested, because of empty or confounded combinations of levels.")
    return {
        "effect": found.statistic * found.df / (found.statistic * found.df + found.df_residual),
        "df": found.df,
        "df_residual": found.df_residual,
        "statistic": found.statistic,
        "p_equal_variance": found.p,
        "p": test.p,
        "note": " ".join(notes),
    }


def anova(table: pd.DataFrame, factors: Sequence[str], blocks: Sequence[str] = ()) -> pd.DataFrame:
    """Each factor and interaction, with type II sums of squares, after the blocks.

    `statistic` and `p_equal_variance` are the textbook F test, and `effect` is partial η². `p` is that or the p-value
    that allows each group its own variance, whichever is larger.
    """
    table = table.dropna(subset=["value", *factors])
    tested = [term for order in range(1, len(factors) + 1) for term in combinations(factors, order)]
    terms, groups = [*tested, *((block,) for block in blocks)], groups_of(table, factors)
    rows = [{"term": " × ".join(term), "n": len(table)} | _term_row(table, term, terms, groups) for term in tested]
    return typed_table(rows, ANOVA_COLUMNS)


def _pair_row(
    table: pd.DataFrame, factor: str, first: str, second: str, blocks: Sequence[str], alpha: float
) -> dict[str, object]:
    values, levels = table["value"].to_numpy(float), table[factor]
    given = indicators(table.assign(**{factor: levels.mask(levels == second, first)}), [[factor], *zip(blocks)])
    added = (levels == second).to_numpy(float)[:, None]
    test = term_test(values, added, given, groups_of(table, [factor]))
    if test is None or test.exact:
        confounded = f"{UNSUPPORTED}this difference is confounded with {' and '.join(blocks)}."
        note = NO_SPREAD if test else NO_REPLICATES if degrees_of_freedom(added, given) else confounded
        return {"difference": values[levels == second].mean() - values[levels == first].mean(), "note": note}
    count, enough = levels.nunique(), levels.value_counts()[[first, second]].min() >= FEWEST
    tests = [test.pooled, test.unequal] if enough else [test.pooled]
    with warnings.catch_warnings(action="ignore"):  # the integral's last digits, far in the tail
        p = [stats.studentized_range.sf(np.sqrt(2 * one.statistic), count, one.df_residual) for one in tests]
    reach = max(one.error * _critical_range(alpha, count, one.df_residual) for one in tests) / np.sqrt(2)
    return {
        "difference": test.estimate,
        "low": test.estimate - reach,
        "high": test.estimate + reach,
        "p_equal_variance": p[0],
        "p": max(p),
        "note": "" if enough else SMALL_GROUPS,
    }


@cache
def _critical_range(alpha: float, groups: int, df: float) -> float:
    """SciPy integrates for most of a second to find one, so it is the last resort."""
    if groups == 2:
        return float(np.sqrt(2) * stats.t.isf(alpha / 2, df))
    if df < 2 or alpha < 0.001:  # outside the range of statsmodels' tables
        return float(stats.studentized_range.isf(alpha, groups, df))
    return float(qsturng(1 - alpha, groups, df))


def tukey(
    table: pd.DataFrame,
    factor: str,
    levels: Sequence[str] | None = None,
    alpha: float = 0.05,
    blocks: Sequence[str] = (),
) -> pd.DataFrame:
    """Every pair of levels, `second` minus `first`, within blocks.

    `p_equal_variance` is Tukey and Kramer's. `p` and the interval are theirs or Games and Howell's, if more cautious.
    """
    table = table.dropna(subset="value")
    found = set(table[factor])
    present = sorted(found) if levels is None else [level for level in levels if level in found]
    table = table[table[factor].isin(present)]
    rows = [
        {"first": first, "second": second} | _pair_row(table, factor, first, second, blocks, alpha)
        for first, second in combinations(present, 2)
    ]
    return typed_table(rows, TUKEY_COLUMNS)


def letters(pairs: pd.DataFrame, levels: Sequence[str], alpha: float = 0.05) -> dict[str, str]:
    """Letters for a figure: two levels share one unless Tukey's test tells them apart (Piepho 2004)."""
    sets = [frozenset(levels)]
    for first, second in pairs.loc[pairs["p"] < alpha, ["first", "second"]].itertuples(index=False):
        split = {one - {level} if {first, second} <= one else one for one in sets for level in (first, second)}
        sets = [one for one in split if not any(one < other for other in split)]
    sets.sort(key=lambda one: [level not in one for level in levels])
    named = list(zip(ascii_lowercase, sets, strict=False))
    return {level: "".join(letter for letter, one in named if level in one) for level in levels}

"""The tables of an assay's statistics, for adults and larvae alike."""

from typing import Any

import pandas as pd

from finsilico.report.pages.page import Block, Fold, HtmlTable
from finsilico.report.pages.results import Results
from finsilico.report.text.phrases import in_words, number, p_value, table, when, where_it_varies, with_span

TESTS = {"mean": "t", "rank": "rank", "survival": "log-rank"}


def ages(rows: pd.DataFrame) -> dict[str, Any]:
    return where_it_varies("Age (dpf)", rows["age"]) if "age" in rows else {}


def _measures(rows: pd.DataFrame) -> list[str]:
    return [
        in_words(row.metric) + (f" ({row.unit})" if row.unit else "") + when(row.subjects != "all", f", {row.subjects}")
        for row in rows.itertuples()
    ]


def f_tests(rows: pd.DataFrame) -> dict[str, list[str]]:
    """The columns that every table of ANOVA terms ends with."""
    statistics = [
        f"F({number(row.df)}, {number(row.df_residual)}) = {number(row.statistic)}" if pd.notna(row.statistic) else ""
        for row in rows.itertuples()
    ]
    p = {"p if variances are equal": rows["p_equal_variance"], "p allowing them to differ": rows["p"]}
    return {"Term": list(rows["term"]), "Test": statistics} | {key: list(map(p_value, each)) for key, each in p.items()}


def _groups(rows: pd.DataFrame, cover: str, units: str) -> HtmlTable:
    columns = {
        "Group": rows["level"],
        units.capitalize(): rows["n"],
        f"Mean ({cover} interval)": map(with_span, rows["mean"], rows["low"], rows["high"]),
        "SD": rows["sd"],
    }
    return table("Each group's mean.", ages(rows) | {"Measure": _measures(rows)} | columns, rows["note"])


def _comparisons(rows: pd.DataFrame, cover: str, caption: str) -> HtmlTable:
    effects = map(with_span, rows["effect"], rows["effect_low"], rows["effect_high"])
    columns = {
        "Comparison": [f"{row.factor} {row.level} against {row.control}" for row in rows.itertuples()],
        f"Difference ({cover} interval)": map(with_span, rows["difference"], rows["low"], rows["high"]),
        "Effect size": [
            f"{row.effect_name} {effect}" if pd.notna(row.effect) else ""
            for row, effect in zip(rows.itertuples(), effects, strict=True)
        ],
        "Test": rows["test"].map(TESTS).where(rows["p"].notna()),
        "p": map(p_value, rows["p_corrected"]),
    }
    named = {"Measure": _measures(rows)} if rows["metric"].nunique() > 1 else {}
    return table(caption, ages(rows) | named | columns, rows["note"])


def statistics(results: Results, alpha: float, units: str) -> list[Block]:
    """The primary measure in the open, and the exploratory ones folded away."""
    cover = f"{1 - alpha:.0%}"
    groups, pairs, terms = (results.table(f"statistics/{name}") for name in ("groups", "comparisons", "anova"))
    terms = terms[terms["role"] == "primary"]
    other = "The other measures. They are exploratory, so p is corrected for their number; the intervals are not."
    return [
        _groups(groups[groups["role"] == "primary"], cover, units),
        _comparisons(pairs[pairs["role"] == "primary"], cover, "The comparisons of the primary measure."),
        Fold("Analysis of variance", [table("The primary measure.", ages(terms) | f_tests(terms), terms["note"])]),
        Fold("Exploratory comparisons", [_comparisons(pairs[pairs["role"] != "primary"], cover, other)]),
        Fold("Exploratory means", [_groups(groups[groups["role"] != "primary"], cover, units)]),
    ]

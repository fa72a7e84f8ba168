"""An assay's result in plain sentences, for the report and the workbook."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from finsilico.stats.outcomes import Outcome
from finsilico.tables import typed_table

COLUMNS = {"kind": "str", "text": "str"}
CAUTIONS = ("confounded", "unbalanced", "unit", "left out", "no schedule")


def p_text(p: float) -> str:
    """With a third digit where two would round p onto 0.05."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3g}" if f"{p:.2g}" == "0.05" else f"p = {p:.2g}"


def _number(value: float, unit: str = "", *, sign: bool = False) -> str:
    digits = np.format_float_positional(value, 3, fractional=False, trim="-", sign=sign)
    return f"{digits.replace('-', '−')} {unit}".strip()


def _evidence(row: Any, alpha: float, *more: str) -> str:
    interval = f"{1 - alpha:.0%} interval {_number(row.low)} to {_number(row.high)}"
    return "; ".join([interval, *more] if pd.notna(row.low) else more)


def _comparison(row: Any, primary: Outcome, alpha: float) -> str:
    pair, words = f"{row.factor} {row.level} against {row.control}", primary.measure.words
    if pd.isna(row.difference):
        return f"For {pair}, there is nothing to compare. {row.note}"
    difference, sizes = _number(row.difference, row.unit, sign=True), f"n = {row.n} and {row.n_control}"
    if pd.isna(row.p):
        return f"For {pair}, {words} differed by {difference}, which may be chance. {row.note}"
    verdict = "did not clearly differ" if row.p >= alpha else "was higher" if row.difference > 0 else "was lower"
    effect = [f"{row.effect_name} {_number(row.effect)}"] if pd.notna(row.effect) else []
    return f"For {pair}, {words} {verdict}: {difference} ({_evidence(row, alpha, *effect, p_text(row.p), sizes)})."


def _answers(primary: Outcome, alpha: float, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    rows = {name: table[table["role"] == "primary"] for name, table in tables.items() if "role" in table}
    whose = "" if primary.subjects == "all" else f" of the {primary.subjects} fish"
    yield f"The primary measure is {primary.measure.words}{whose}. {primary.measure.meaning}."
    for row in rows["groups"].head(1).itertuples() if rows["comparisons"].empty else ():
        yield f"Its mean was {_number(row.mean, row.unit)} ({_evidence(row, alpha, f'n = {row.n}')})."
    yield from (_comparison(row, primary, alpha) for row in rows["comparisons"].itertuples())
    for row in rows["trends"].dropna(subset="p").itertuples():
        verdict = "had no clear trend" if row.p >= alpha else "rose" if row.slope > 0 else "fell"
        step = _number(row.slope, row.unit, sign=True)
        yield f"It {verdict} with {row.factor}: {step} a step ({_evidence(row, alpha, p_text(row.p))})."
    interactions = rows["anova"].dropna(subset="p")
    for row in interactions[interactions["term"].str.contains(" × ") & (interactions["p"] < alpha)].itertuples():
        yield (
            f"The factors interact ({row.term}, {p_text(row.p)}), so the differences above are averages. "
            "The Tukey table compares each pair of groups."
        )
    for row in rows["time"].dropna(subset="p").itertuples():
        if row.term == "time":
            verdict = "did not clearly change" if row.p >= alpha else "rose" if row.slope > 0 else "fell"
            rate = f"{_number(row.slope, row.unit, sign=True)} from one minute to the next"
            yield f"Over the trial it {verdict}: {rate} ({_evidence(row, alpha, p_text(row.p))})."
        elif row.term.endswith(" × time"):
            verdict = "differed" if row.p < alpha else "did not clearly differ"
            yield f"That change {verdict} by {row.term.removesuffix(' × time')} ({p_text(row.p)})."


def _exploratory(comparisons: pd.DataFrame, alpha: float) -> Iterator[str]:
    tested = comparisons[comparisons["role"] == "exploratory"].dropna(subset="p_corrected")
    found = []
    for (metric, subjects, factor), rows in tested[tested["p_corrected"] < alpha].groupby(
        ["metric", "subjects", "factor"], sort=False
    ):
        levels = (f"{'higher' if row.difference > 0 else 'lower'} at {row.level}" for row in rows.itertuples())
        whose = "" if subjects == "all" else f" of the {subjects} fish"
        found.append(f"{metric.replace('_', ' ')}{whose} ({factor}: {', '.join(levels)})")
    if found:
        yield f"Exploratory, after correction for their number, these differed from the control: {'; '.join(found)}."
    elif len(tested):
        yield "No exploratory measure clearly differed from the control, after correction for their number."


def in_words(found: Sequence[Outcome], alpha: float, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`tables` are the others of `finsilico.stats.assay.Statistics`, by name."""
    design = tables["design"]
    rows = [("answer", text) for one in found if one.primary for text in _answers(one, alpha, tables)]
    rows += [("caution", note) for note in design.loc[design["status"].isin(CAUTIONS), "note"]]
    rows += [("exploratory", text) for text in _exploratory(tables["comparisons"], alpha)]
    return typed_table(rows, COLUMNS)

"""The classification in plain sentences, beside those of the light-dark assay."""

from collections.abc import Iterator

import pandas as pd

from finsilico.tables import typed_table

COLUMNS = {"age": "float64", "kind": "str", "text": "str"}
HOW = {"plates": "on plates that it had not seen", "k-fold": "on unseen larvae of the same plates"}


def _sentences(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """For one age and window: the problem with the most groups, with plates held out if they can be."""
    scored = rows.dropna(subset="accuracy")
    if scored.empty:
        yield "caution", rows["note"].iloc[0]
        return
    scored = scored[scored["problem"] == scored.loc[scored["larvae"].idxmax(), "problem"]]
    validation = "plates" if (scored["validation"] == "plates").any() else "k-fold"
    found = scored[scored["validation"] == validation].set_index("classifier")
    ours, paper = found.loc["profile"], found.loc["svm"]
    text = (
        f"From up to {ours.window:g} s after each switch, the profile classifier called {ours.problem} with a balanced "
        f"accuracy of {ours.accuracy:.0%} {HOW[validation]} (95% interval {ours.low:.0%} to {ours.high:.0%}; "
        f"chance {ours.chance:.0%}). The SVM of Gao et al. 2016 reached {paper.accuracy:.0%}. {ours.note}"
    )
    yield "answer", text.strip()


def with_classification(summary: pd.DataFrame, accuracy: pd.DataFrame) -> pd.DataFrame:
    """`summary` has the `COLUMNS`. Each age's sentences stay together."""
    windows = accuracy.groupby(["age", "window"], dropna=False)
    added = typed_table([(age, *one) for (age, _), rows in windows for one in _sentences(rows)], COLUMNS)
    return pd.concat([added, summary]).sort_values("age", kind="stable", ignore_index=True)

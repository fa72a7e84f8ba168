"""The classification in plain sentences, beside those of the light-dark assay."""

import pandas as pd

from finsilico.classify.results import Classification, OfClassifier
from finsilico.papers.gao import like_the_paper
from finsilico.report.text.findings import Wording, sentence, worded
from finsilico.report.text.statistics import STATISTICS
from finsilico.stats.findings import OfDesign

WORDING: Wording = {
    OfClassifier.ONE_GROUP: "Not classified: there are not two groups at this age.",
    OfClassifier.FEW_BINS: (
        "Not classified: the {window:g} s after a switch must hold at least four bins, "
        "and the same ones on most plates. Check `lights_on`, `lights_off` and `windows`."
    ),
    OfClassifier.FEW_LARVAE: lambda fewest, groups, **_: (
        f"Not classified: there are fewer than {fewest} usable larvae of {' and of '.join(groups)}."
    ),
    OfClassifier.ALL_ALIKE: "Not classified: all larvae behave alike in this window.",
    OfClassifier.NO_PLATE_TO_SPARE: (
        "Plates cannot be held out: some group would have too few larvae left to learn from."
    ),
    OfClassifier.INCOMPLETE: "Left out for lack of a complete trial in this window: {count} of the larvae.",
    OfClassifier.STRANGE: "Unlike any labelled larva, so do not trust this prediction.",
    OfDesign.CONFOUNDED: lambda **figures: f"Caution: {sentence(OfDesign.CONFOUNDED.finding(**figures), STATISTICS)}",
    OfDesign.UNBALANCED: f"Caution: {STATISTICS[OfDesign.UNBALANCED]}",
}
HOW = {"plates": "on plates that it had not seen", "k-fold": "on unseen larvae of the same plates"}


def classification_tables(found: Classification, *, simulated: bool) -> dict[str, pd.DataFrame]:
    """Return a classification's tables as users get them, by name."""
    noted = {name: worded(table, WORDING) for name, table in vars(found).items() if "findings" in table}
    for table in noted.values() if simulated else ():
        table["note"] = ("Simulated larvae, not a reproduction. " + table["note"]).str.strip()
    return vars(found) | noted | {"table": like_the_paper(noted["accuracy"])}


def sternest(scored: pd.DataFrame) -> pd.DataFrame:
    """Keep the accuracies of the problem with the most larvae, with whole plates held out if they could be."""
    rows = scored[scored["problem"] == scored.loc[scored["larvae"].idxmax(), "problem"]]
    plates = rows[rows["validation"] == "plates"]
    return plates if len(plates) else rows


def _sentence(rows: pd.DataFrame) -> tuple[str, str]:
    """Return the kind and the text of the summary's row for one age and window."""
    if rows["accuracy"].isna().all():
        return "caution", rows["note"].iloc[0]
    found = sternest(rows.dropna(subset="accuracy")).set_index("classifier")
    ours, paper = found.loc["profile"], found.loc["svm"]
    text = (
        f"From up to {ours.window:g} s after each switch, the profile classifier called {ours.problem} with a balanced "
        f"accuracy of {ours.accuracy:.0%} {HOW[ours.validation]} (95% interval {ours.low:.0%} to {ours.high:.0%}; "
        f"chance {ours.chance:.0%}). The SVM of Gao et al. 2016 reached {paper.accuracy:.0%}. {ours.note}"
    )
    return "answer", text.strip()


def with_classification(summary: pd.DataFrame, accuracy: pd.DataFrame) -> pd.DataFrame:
    """Add the classification's sentences to an assay's summary, keeping each age's together."""
    windows = accuracy.groupby(["age", "window"], dropna=False)
    added = pd.DataFrame([(age, *_sentence(rows)) for (age, _), rows in windows], columns=summary.columns)
    return pd.concat([added, summary]).sort_values("age", kind="stable", ignore_index=True)

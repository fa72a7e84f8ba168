"""The accuracies that Gao et al. 2016 printed, and ours in the layout of their Tables S1 and S2."""

from pathlib import Path

import pandas as pd

CLASSIFIER_NAMES = {
    "3nn": "3NN",
    "naive-bayes": "Naive Bayes",
    "svm": "SVM",
    "gmm": "EM-GMM",
    "profile": "Profile (ours)",
}
PAPER_TABLES = {30.0: "Table S1", 1800.0: "Table S2"}


def read_published(path: Path) -> pd.DataFrame:
    """Read the printed accuracies as shares, with their table, window, age, problem, classifier and groups."""
    wide = pd.read_csv(path, sep="\t", comment="#", dtype={"window": float, "age": float})
    long = wide.melt(["table", "window", "age", "problem"], var_name="classifier", value_name="accuracy")
    return long.assign(accuracy=long["accuracy"] / 100, groups=long["problem"].str.split(" vs. ").str.len())


def like_the_paper(accuracy: pd.DataFrame) -> pd.DataFrame:
    """Lay out accuracies with a row per window, validation, age and problem, and a column per classifier."""
    rows = ["window", "validation", "age", "problem"]
    table = accuracy.drop_duplicates(rows)[[*rows, "note"]].reset_index(drop=True)
    for classifier in CLASSIFIER_NAMES:
        table[classifier] = accuracy.loc[accuracy["classifier"] == classifier, "accuracy"].to_numpy()
    return table[[*rows, *CLASSIFIER_NAMES, "note"]].sort_values(rows[:2], kind="stable")

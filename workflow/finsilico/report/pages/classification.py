"""How well the larvae of a study can be told apart."""

import pandas as pd

from finsilico.papers.gao import CLASSIFIER_NAMES
from finsilico.report.pages.page import Fold, HtmlTable, Paragraph, Section, strata, table
from finsilico.report.pages.results import Results
from finsilico.report.text.phrases import percent

VALIDATIONS = {"k-fold": "larvae", "plates": "whole plates"}
EXPLANATION = (
    "Each classifier was tested on larvae that it had not seen. Accuracy is balanced, so guessing scores 50% with two "
    "groups and 33% with three. Holding out whole plates is the sterner test, and says what to expect of a new plate."
)


def _accuracies(rows: pd.DataFrame) -> HtmlTable:
    columns = {"Window (s)": rows["window"], "Held out": rows["validation"].map(VALIDATIONS), "Groups": rows["problem"]}
    scores = {title: map(percent, rows[name]) for name, title in CLASSIFIER_NAMES.items()}
    caption = "Accuracies in the layout of Tables S1 and S2 of Gao et al. 2016. accuracy.parquet has their intervals."
    return table(caption, strata(rows) | columns | scores, rows["note"])


def _predictions(rows: pd.DataFrame) -> HtmlTable:
    columns = {
        "Recording": rows["recording"],
        "Well": rows["fish"],
        "Window (s)": rows["window"],
        "Predicted": rows["predicted"],
        "Probability": map(percent, rows["probability"]),
    }
    return table("The group that each well without a label most resembles.", strata(rows) | columns, rows["note"])


def classification_section(results: Results) -> Section:
    """Make the section with the classifiers' accuracies, errors and predictions."""
    others = results.figures("classification", but=["accuracy-*"], most=18)
    elements = [
        Paragraph(EXPLANATION),
        *results.figures("classification", "accuracy-*", most=4),
        Fold("The accuracies as a table", [_accuracies(results.table("classification/table"))]),
        Fold("Errors, telling features and sample size", others),
        Fold("Predictions for unlabelled wells", [_predictions(results.table("classification/predictions"))]),
    ]
    return Section("Classification", elements)

"""Draws the accuracy of the larval classifiers, and what lies behind it."""

from pathlib import Path

from finsilico.classify.results import Classification
from finsilico.config.figures import FigureSettings
from finsilico.papers.gao import read_published
from finsilico.report.figures.larval_accuracy import (
    accuracy_plots,
    beside_published,
    confusion_plots,
    feature_plots,
    learning_plots,
)
from finsilico.report.figures.style import save, styled
from finsilico.report.text.classification import classification_tables


@styled()
def main(classification: Path, published: Path, settings: FigureSettings, simulated: bool, figures: Path) -> None:
    tables = classification_tables(Classification.read(classification), simulated=simulated)
    plots = [
        *accuracy_plots(tables["accuracy"]),
        *beside_published(tables["accuracy"], read_published(published)),
        *confusion_plots(tables["confusion"], tables["learning"]),
        *feature_plots(tables["importance"], tables["learning"]),
        *learning_plots(tables["learning"]),
    ]
    save(plots, figures, settings, simulated=simulated)

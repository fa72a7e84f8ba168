"""Draws the accuracy of the larval classifiers, and what lies behind it."""

from itertools import chain
from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.papers.gao import read_published
from finsilico.pipeline.jobs import run
from finsilico.report.figures import larval_accuracy as draw
from finsilico.report.figures.style import save, styled
from finsilico.tables import read_table


@styled()
def main(
    accuracy: Path,
    confusion: Path,
    importance: Path,
    learning: Path,
    published: Path,
    settings: FigureSettings,
    simulated: bool,
    figures: Path,
) -> None:
    scores, curves = read_table(accuracy), read_table(learning)
    plots = chain(
        draw.accuracy_plots(scores),
        draw.beside_published(scores, read_published(published)),
        draw.confusion_plots(read_table(confusion), curves),
        draw.feature_plots(read_table(importance), curves),
        draw.learning_plots(curves),
    )
    save(plots, figures, settings, simulated=simulated)


if __name__ == "__main__":
    run(main)

"""Writes an experiment's tables, and draws its arms."""

from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.report.figures.experiment import arms_plot
from finsilico.report.figures.style import save, styled
from finsilico.report.text.experiment import write_experiment
from finsilico.virtual.results import ExperimentResults


@styled()
def main(blocks: list[Path], style: FigureSettings, figures: Path, **tables: Path) -> None:
    results = ExperimentResults.read(*blocks)
    write_experiment(results, tables)
    save([arms_plot(results)], figures, style, simulated=True)

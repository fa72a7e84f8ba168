"""Draws the measures of recorded fish beside those of their twins."""

from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.config.figures import FigureSettings
from finsilico.core.measurements import Metrics
from finsilico.report.figures.style import save, styled
from finsilico.report.figures.virtual_measures import virtual_plots
from finsilico.tables import Simulated


@styled()
def main(metrics: Path, settings: MeasureSettings, style: FigureSettings, figures: Path) -> None:
    save(virtual_plots(Metrics.read(metrics), settings), figures, style, simulated=Simulated.read(metrics).simulated)

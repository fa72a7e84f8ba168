from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.config.figures import FigureSettings
from finsilico.pipeline.jobs import run
from finsilico.report.figures.style import save, styled
from finsilico.report.figures.virtual_measures import virtual_plots
from finsilico.tables import read_notes, read_table


@styled()
def main(metrics: Path, settings: MeasureSettings, style: FigureSettings, figures: Path) -> None:
    save(virtual_plots(read_table(metrics), settings), figures, style, simulated=read_notes(metrics)["simulated"])


if __name__ == "__main__":
    run(main)

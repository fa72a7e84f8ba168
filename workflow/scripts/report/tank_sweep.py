"""Writes and draws the regressions of speed on the size of the tank."""

from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.papers.tank_sweep import literature, regressions, speeds_of, tank_means
from finsilico.report.figures.style import save, styled
from finsilico.report.figures.tank_sweep import by_surface, by_width
from finsilico.report.text.experiment import write_experiment
from finsilico.tables import write_table
from finsilico.virtual.results import ExperimentResults


@styled()
def main(blocks: list[Path], style: FigureSettings, regressed: Path, figures: Path, **tables: Path) -> None:
    results = ExperimentResults.read(*blocks)
    speeds = speeds_of(results.trials, results.arms)
    fits = regressions(means := tank_means(speeds))
    speeds, means, first = (table[table["repeat"] == 0] for table in (speeds, means, fits))
    write_experiment(results, tables, speeds=speeds.drop(columns="repeat"))
    notes = fits["p"].isna().map({True: "It takes three tanks of differing size.", False: ""})
    write_table(fits.assign(note=notes), regressed)
    save([by_width(means, first), by_surface(means, first, literature())], figures, style)

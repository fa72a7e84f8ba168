from itertools import chain
from pathlib import Path

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.design import design_of
from finsilico.config.figures import FigureSettings
from finsilico.core.design import Labels
from finsilico.pipeline.jobs import run
from finsilico.report.figures.assay import assay_plots
from finsilico.report.figures.places import place_plots
from finsilico.report.figures.style import save
from finsilico.stats.outcomes import outcomes
from finsilico.tables import read_notes, read_table


def main(
    tracks: list[Path],
    tanks: Path,
    comparisons: Path,
    design: Path,
    sheet: Labels,
    settings: AnalysisSettings,
    style: FigureSettings,
    figures: Path,
) -> None:
    plan = design_of(sheet, settings)
    found = outcomes(read_table(tanks), plan, settings)
    results = assay_plots(found, read_table(comparisons), read_table(design), plan, settings)
    places = place_plots(found[0], {path.stem: path for path in tracks}, plan, settings)
    save(chain(results, places), figures, style, simulated=read_notes(tanks)["simulated"])


if __name__ == "__main__":
    run(main)

from collections.abc import Sequence
from pathlib import Path

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.design import design_of
from finsilico.config.figures import FigureSettings
from finsilico.config.fitting import KinematicsSettings
from finsilico.papers.parameters import ParameterStatistics
from finsilico.pipeline.jobs import run
from finsilico.report.figures.parameters import parameter_plots
from finsilico.report.figures.series import twin_series
from finsilico.report.figures.style import save, styled
from finsilico.tables import read_table


@styled()
def main(
    published: Sequence[Path],
    sheet: dict[str, dict[str, str]],
    comparing: ComparisonSettings,
    filtering: KinematicsSettings,
    style: FigureSettings,
    simulated: bool,
    figures: Path,
    kinematics: Sequence[Path] = (),
    twins: Sequence[Path] = (),
    **tables: Path,
) -> None:
    found = ParameterStatistics(**{name: read_table(path) for name, path in tables.items()})
    plots = parameter_plots(found, published, design_of(sheet, comparing), comparing.alpha)
    save([*plots, *twin_series(kinematics, twins, filtering)], figures, style, simulated=simulated)


if __name__ == "__main__":
    run(main)

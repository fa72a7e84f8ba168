from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.fitting.twins import read_with_twins
from finsilico.pipeline.jobs import run
from finsilico.report.figures.likeness import likeness_plots
from finsilico.report.figures.style import save, styled
from finsilico.tables import read_table


@styled()
def main(
    tracks: list[Path],
    published: list[Path],
    refined: list[Path],
    likeness: Path,
    verdicts: Path,
    curves: Path,
    simulated: bool,
    style: FigureSettings,
    figures: Path,
) -> None:
    recordings = read_with_twins(tracks, {"published": published, "refined": refined})
    plots = likeness_plots(recordings, read_table(likeness), read_table(verdicts), read_table(curves))
    save(plots, figures, style, simulated=simulated)


if __name__ == "__main__":
    run(main)

"""Writes the twins' scores and verdicts, and draws some recordings beside their twins."""

from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.fitting.refined.likeness import Likeness
from finsilico.fitting.twins import read_with_twins
from finsilico.report.figures.likeness import likeness_plots
from finsilico.report.figures.style import save, styled
from finsilico.report.text.fitting import typical_and_worst, worded_verdicts
from finsilico.tables import write_table


@styled()
def main(
    tracks: list[Path],
    published: list[Path],
    refined: list[Path],
    judged: Path,
    simulated: bool,
    style: FigureSettings,
    likeness: Path,
    verdicts: Path,
    figures: Path,
) -> None:
    found, files = Likeness.read(judged), {path.stem: path for path in tracks}
    shown = (files[name] for name in typical_and_worst(found.verdicts))
    recordings = read_with_twins(shown, {"published": published, "refined": refined})
    write_table(found.distances, likeness)
    write_table(worded_verdicts(found.verdicts), verdicts)
    save(likeness_plots(recordings, found), figures, style, simulated=simulated)

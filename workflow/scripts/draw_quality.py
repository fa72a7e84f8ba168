"""Draw the quality checks of a study."""

from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.core.tracks import read_scene
from finsilico.pipeline.jobs import run
from finsilico.report.figures.quality import Trace, quality_plots
from finsilico.report.figures.style import save, styled
from finsilico.tables import read_table


@styled()
def main(quality: Path, traces: list[Path], settings: FigureSettings, simulated: bool, figures: Path) -> None:
    read = {path.stem: Trace(read_table(path), scene) for path in traces if (scene := read_scene(path))}
    save(quality_plots(read_table(quality), read), figures, settings, simulated=simulated)


if __name__ == "__main__":
    run(main)

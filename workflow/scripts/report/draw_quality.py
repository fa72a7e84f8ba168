"""Draw the quality checks of a study."""

from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.core.tracks import SceneOf
from finsilico.quality.inspection import Trace
from finsilico.quality.study import Quality
from finsilico.report.figures.quality import Traced, quality_plots, worth_drawing
from finsilico.report.figures.style import save, styled


@styled()
def main(quality: Path, traces: list[Path], settings: FigureSettings, simulated: bool, figures: Path) -> None:
    checks, files = Quality.read(quality), {path.stem: path for path in traces}
    shown = (files[name] for name in worth_drawing(checks))
    read = {path.stem: Traced(Trace.read(path), scene) for path in shown if (scene := SceneOf.read(path).scene)}
    save(quality_plots(checks, read), figures, settings, simulated=simulated)

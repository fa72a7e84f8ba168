from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.config.figures import FigureSettings
from finsilico.core.tracks import read_tracks
from finsilico.errors import InputError
from finsilico.papers.validation import validate
from finsilico.pipeline.jobs import run
from finsilico.report.figures.style import save, styled
from finsilico.report.figures.validation import validation_plots
from finsilico.tables import write_table
from finsilico.virtual.pilot import Source
from finsilico.virtual.pilot import Pilot


@styled()
def main(
    scenarios: dict[int, Swept], pilot: Pilot, seed: int, style: FigureSettings, optional: bool,
    tracks: list[Path], trials: Path, arms: Path, notes: Path, comparison: Path, figures: Path, **files: Path,
) -> None:  # fmt: skip
    results, recorded, table = validate(scenarios, Source(pilot, **files), seed)
    if results.refusal and not optional:
        raise InputError(results.refusal)
    results.write(trials=trials, arms=arms, notes=notes)
    write_table(table, comparison, refusal=results.refusal)
    recordings = {path.stem: one for path in tracks if (one := read_tracks(path))}
    plots = () if results.refusal else validation_plots(results, recorded, recordings)
    save(plots, figures, style, simulated=pilot.origin == "simulated" or not recordings)


if __name__ == "__main__":
    run(main)

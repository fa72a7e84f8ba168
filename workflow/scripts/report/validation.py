"""Writes and draws the comparison of virtual fish with recorded ones in 3D."""

from collections.abc import Sequence
from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.core.measurements import TrialValues
from finsilico.core.tracks import read_tracks
from finsilico.papers.validation import agreement
from finsilico.report.figures.style import save, styled
from finsilico.report.figures.validation import validation_plots
from finsilico.report.text.experiment import write_experiment
from finsilico.report.text.papers import worded_agreement
from finsilico.virtual.pilot import Pilot
from finsilico.virtual.results import ExperimentResults


@styled()
def main(
    blocks: list[Path],
    tracks: list[Path],
    pilot: Pilot,
    style: FigureSettings,
    figures: Path,
    tanks: Sequence[Path] = (),
    **tables: Path,
) -> None:
    results, recorded = ExperimentResults.read(*blocks), TrialValues.read(*tanks)
    write_experiment(results, tables, comparison=worded_agreement(agreement(results, recorded)))
    recordings = {path.stem: one for path in tracks if (one := read_tracks(path))}
    plots = () if results.refused else validation_plots(results, recorded, recordings)
    save(plots, figures, style, simulated=pilot.origin == "simulated" or not recordings)

from pathlib import Path

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.design import design_of
from finsilico.config.figures import FigureSettings
from finsilico.core.design import Labels
from finsilico.core.tracks import read_tracks
from finsilico.papers.dose_sweep import social_trials, sweep_anova, sweep_tukey
from finsilico.pipeline.jobs import run
from finsilico.report.figures.social import social_plots, sweep_tracks
from finsilico.report.figures.style import save, styled
from finsilico.tables import read_notes, read_table, write_table


@styled()
def main(
    tanks: Path,
    sweep: Path,
    tracks: Path,
    sheet: Labels,
    settings: AnalysisSettings,
    style: FigureSettings,
    anova: Path,
    tukey: Path,
    figures: Path,
) -> None:
    design, virtual, simulated = design_of(sheet, settings), read_table(sweep), read_notes(tanks)["simulated"]
    factor, levels = next(iter(design.levels.items()), ("", ()))
    trials = social_trials(read_table(tanks), virtual, design)
    pairs = sweep_tukey(trials, levels, settings.alpha)
    write_table(sweep_anova(trials, factor), anova, simulated=simulated)
    write_table(pairs, tukey, simulated=simulated)
    plots = list(social_plots(trials, pairs, factor, levels, settings.alpha))
    if paths := read_tracks(tracks):
        plots.append(sweep_tracks(paths, factor, virtual["level"].unique(), virtual["source"].iloc[-1], settings))
    save(plots, figures, style, simulated=simulated)


if __name__ == "__main__":
    run(main)

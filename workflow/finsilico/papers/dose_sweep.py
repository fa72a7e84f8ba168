"""Recorded trials beside those of the dose sweep: the dose-by-data-type analysis of Tuqan and Porfiri 2021."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from finsilico.core.design import TRIAL, UNIT, Design
from finsilico.core.measurements import TankValues, TrialValues
from finsilico.core.tracks import Tracks
from finsilico.measures.catalog import MEASURES
from finsilico.stats.anova import Pairs, Terms, anova, tukey
from finsilico.tables import Table, Tables
from finsilico.virtual.results import ExperimentResults

DATA_TYPE = "data type"
SOCIAL = [measure.name for measure in MEASURES if measure.social]


class DoseTrials(TankValues):
    """The measures of each virtual tank, with its dose as the `level` and its fit as the `source`."""

    level: str
    source: str


class _OfSource(Table):
    metric: str
    source: str


class SocialTrials(_OfSource):
    """A row for each recorded or virtual trial and each social measure. Trials that share a `unit` are dependent."""

    level: str
    value: float
    unit: str


class SweepTerms(Terms, _OfSource):
    """For each measure and each method of making virtual fish, the tests of the factor and the data type."""


class _OfPairs(Table):
    metric: str
    among: str
    within: str


class SweepPairs(Pairs, _OfPairs):
    """The levels against each other `within` each source, and the sources against each other `within` each level."""


@dataclass(frozen=True)
class SweepStatistics(Tables):
    """The recorded and the virtual trials in one analysis."""

    trials: SocialTrials
    anova: SweepTerms
    tukey: SweepPairs


def dose_trials(sweep: ExperimentResults) -> DoseTrials:
    """List the tanks of a dose sweep."""
    table = sweep.trials.merge(sweep.arms[["scenario", "arm", "method"]])
    return DoseTrials.of(table.rename(columns={"arm": "level", "method": "source"}))


def first_tanks(sweep: ExperimentResults) -> Tracks | None:
    """Return one tank of each dose, by the last method that was run."""
    if not sweep.tracks:
        return None
    films = [sweep.tracks[name] for name in sweep.where("scenario", sweep.arms["scenario"].iloc[-1]).arms["tracks"]]
    return replace(films[0], positions=np.array([film.positions[0] for film in films]))


def social_trials(tanks: TrialValues, sweep: DoseTrials, design: Design) -> SocialTrials:
    """Stack the social measures of recorded and virtual trials."""
    layout = design.table().set_index(TRIAL)
    recorded = tanks.assign(level=tanks["recording"].map(layout[design.factor]), source="recorded")
    parts = recorded.assign(unit=tanks["recording"].map(layout[UNIT])), sweep.assign(unit=sweep.index.map("/{}".format))
    trials = SocialTrials.joined(part[part["bin"].isna() & part["metric"].isin(SOCIAL)] for part in parts)
    return trials.dropna(subset=["level", "value"], ignore_index=True)


def sweep_anova(trials: SocialTrials, factor: str) -> SweepTerms:
    """Test the factor by the data type."""
    parts = []
    for metric, rows in trials.groupby("metric", sort=False):
        for source in sorted(set(rows["source"]) - {"recorded"}):
            both = rows[rows["source"].isin(["recorded", source])]
            table = {factor: both["level"], DATA_TYPE: both["source"], "value": both["value"], UNIT: both["unit"]}
            parts.append(anova(pd.DataFrame(table), [factor, DATA_TYPE]).assign(metric=metric, source=source))
    return SweepTerms.joined(parts)


def sweep_tukey(trials: SocialTrials, levels: tuple[str, ...], alpha: float) -> SweepPairs:
    """Compare every pair of levels, and every pair of sources."""
    kinds = ("level", "source", levels), ("source", "level", ("recorded", "published", "refined"))
    return SweepPairs.joined(
        tukey(rows, among, order, alpha).assign(metric=metric, among=among, within=place)
        for among, within, order in kinds
        for (metric, place), rows in trials.rename(columns={"unit": UNIT}).groupby(["metric", within], sort=False)
    )


def sweep_statistics(tanks: TrialValues, sweep: DoseTrials, design: Design, alpha: float) -> SweepStatistics:
    """Run the paper's analysis, by the design's main factor."""
    trials, factor = social_trials(tanks, sweep, design), str(design.factor)
    return SweepStatistics(trials, sweep_anova(trials, factor), sweep_tukey(trials, design.levels[factor], alpha))

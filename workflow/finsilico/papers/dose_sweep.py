"""Recorded trials beside those of the dose sweep: the dose-by-data-type analysis of Tuqan and Porfiri 2021."""

import pandas as pd

from finsilico.core.design import Design
from finsilico.measures.catalog import MEASURES
from finsilico.report.text.findings import worded
from finsilico.report.text.statistics import STATISTICS
from finsilico.stats.anova import Pairs, Terms, anova, tukey
from finsilico.tables import typed_table

DATA_TYPE = "data type"
SOCIAL = [measure.name for measure in MEASURES if measure.social]
CAVEAT = (
    "The virtual trials come from fits to the recorded ones, so they are no new evidence of an effect, "
    "and finding no difference between the two is not agreement."
)


def social_trials(tanks: pd.DataFrame, sweep: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row for each trial and social measure: `metric`, `source`, `level` and `value`."""
    levels = {name: row.get(design.factor or "") or None for name, row in design.trials.items()}
    parts = [tanks.assign(level=tanks["recording"].map(levels), source="recorded"), sweep]
    trials = pd.concat([part for part in parts if len(part)], ignore_index=True)
    trials = trials[trials["bin"].isna() & trials["metric"].isin(SOCIAL)].dropna(subset=["level", "value"])
    return trials[["metric", "source", "level", "value"]].reset_index(drop=True)


def sweep_anova(trials: pd.DataFrame, factor: str) -> pd.DataFrame:
    """For each measure and each method of making virtual fish, the factor by the data type."""
    parts = []
    for metric, rows in trials.groupby("metric", sort=False):
        for source in sorted(set(rows["source"]) - {"recorded"}):
            both = rows[rows["source"].isin(["recorded", source])]
            table = pd.DataFrame({factor: both["level"], DATA_TYPE: both["source"], "value": both["value"]})
            found = worded(anova(table, [factor, DATA_TYPE]), STATISTICS)
            parts.append(found.assign(metric=metric, source=source, note=(found["note"] + " " + CAVEAT).str.strip()))
    return pd.concat(
        [typed_table([], {"metric": "str", "source": "str"}).join(worded(Terms.of(), STATISTICS)), *parts],
        ignore_index=True,
    )


def sweep_tukey(trials: pd.DataFrame, levels: tuple[str, ...], alpha: float) -> pd.DataFrame:
    """The levels against each other `within` each source, and the sources against each other `within` each level."""
    parts = []
    for among, within, order in (
        ("level", "source", levels),
        ("source", "level", ("recorded", "published", "refined")),
    ):
        for (metric, place), rows in trials.groupby(["metric", within], sort=False):
            parts.append(tukey(rows, among, order, alpha).assign(metric=metric, among=among, within=place))
    columns = {"metric": "str", "among": "str", "within": "str"}
    return worded(pd.concat([typed_table([], columns).join(Pairs.of()), *parts], ignore_index=True), STATISTICS)

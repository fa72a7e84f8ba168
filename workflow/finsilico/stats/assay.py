"""All the statistics of one assay, as tidy tables whose `note` says in plain words what a number cannot."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.design import rising
from finsilico.core.design import GROUP, Design
from finsilico.report.text import assay as summary
from finsilico.stats import design, mixed
from finsilico.stats.anova import ANOVA_COLUMNS, TUKEY_COLUMNS, anova, tukey
from finsilico.stats.compare import COMPARISON_COLUMNS, TREND_COLUMNS, against_control, trend
from finsilico.stats.effects import censoring_note, restricted, summarise
from finsilico.stats.nesting import nested_block, with_unit
from finsilico.stats.outcomes import TIME, Outcome, outcomes
from finsilico.tables import typed_table

SIMILAR_TIMES = 0.8  # the least ratio of two groups' tracked times that passes without a note
OUTCOME_COLUMNS = {"metric": "str", "unit": "str", "subjects": "str", "role": "str"}
GROUP_COLUMNS = {
    **{"level": "str", "n": "int64", "censored": "int64"},
    **dict.fromkeys(["mean", "sd", "low", "high"], "float64"),
    "note": "str",
}


@dataclass(frozen=True)
class Statistics:
    summary: pd.DataFrame
    design: pd.DataFrame
    groups: pd.DataFrame
    comparisons: pd.DataFrame
    trends: pd.DataFrame
    anova: pd.DataFrame
    tukey: pd.DataFrame
    time: pd.DataFrame


@dataclass(frozen=True)
class _Tests:
    """Each method yields the rows that one outcome adds to one table."""

    plan: Design
    settings: AnalysisSettings

    def adjusted_for(self, factor: str | None) -> list[str]:
        return [name for name in (*self.plan.factors, *self.plan.blocks) if name != factor]

    def groups(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        note = censoring_note(outcome.whole, [GROUP])
        groups = summarise(outcome.whole, [GROUP], self.settings.alpha, outcome.measure.span)
        yield groups.rename(columns={GROUP: "level"}).assign(note=note)

    def comparisons(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        for factor, levels in self.plan.levels.items():
            blocks, alpha = self.adjusted_for(factor), self.settings.alpha
            yield against_control(outcome.whole, factor, levels, outcome.test, blocks, alpha).assign(factor=factor)

    def trends(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        for factor, levels in self.plan.levels.items():
            if len(levels) > 2 and (doses := rising(levels)):
                blocks, alpha = self.adjusted_for(factor), self.settings.alpha
                yield trend(outcome.whole, factor, doses, outcome.test, blocks, alpha).assign(factor=factor)

    def anova(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        if self.plan.factors:
            yield anova(restricted(outcome.whole, [GROUP]), self.plan.factors, self.plan.blocks)

    def tukey(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        if outcome.primary or outcome.measure.social:
            table = restricted(outcome.whole, [GROUP])
            yield tukey(table, GROUP, list(self.plan.groups), self.settings.alpha, self.plan.blocks)

    def time(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        if outcome.has_time_course and outcome.time_unit == "s":  # the cycles of a plate are drawn, not modelled
            factor, in_minutes = self.plan.factor or GROUP, outcome.bins.assign(**{TIME: outcome.bins[TIME] / 60})
            levels, blocks = self.plan.levels.get(factor, ["all"]), self.adjusted_for(factor)
            yield mixed.time_course(in_minutes, factor, levels, blocks, self.settings.alpha)


def _corrected(table: pd.DataFrame) -> pd.DataFrame:
    """Bonferroni's correction of the exploratory p-values, by the number of exploratory outcomes that were tested."""
    exploratory = table["role"] == "exploratory"
    keys = [name for name in ("metric", "subjects", "factor") if name in table]
    count = len(table.loc[exploratory & table["p"].notna(), keys].drop_duplicates())
    table.insert(len(table.columns) - 1, "p_corrected", table["p"].mask(exploratory, table["p"] * count).clip(upper=1))
    return table


def _table(
    found: list[Outcome], rows: Callable[[Outcome], Iterator[pd.DataFrame]], columns: dict[str, str]
) -> pd.DataFrame:
    parts = [
        part.assign(
            metric=outcome.measure.name,
            unit=outcome.measure.unit,
            subjects=outcome.subjects,
            role="primary" if outcome.primary and not place else "exploratory",  # only the main factor is primary
            note=[f"{note} {outcome.note}".strip() for note in part["note"]],
        )
        for outcome in found
        for place, part in enumerate(rows(outcome))
    ]
    table = typed_table(pd.concat(parts, ignore_index=True) if parts else [], OUTCOME_COLUMNS | columns)
    return _corrected(table) if "p" in table else table


def tabulate(found: list[Outcome], plan: Design, settings: AnalysisSettings, notes: pd.DataFrame) -> Statistics:
    """`found` starts with the primary outcome. `notes` are the design's, with the columns of `design.COLUMNS`."""
    if found and (block := nested_block(found[0].whole, plan)):
        found, plan = with_unit(block, found, plan)
        note = f"Each {block} holds one group, so it is the unit of every test, and n counts those."
        notes = notes[(notes["status"] != "block") | notes["term"].isin(plan.blocks)]
        notes = pd.concat([notes, typed_table([(block, None, "unit", note)], design.COLUMNS)], ignore_index=True)
    tests, factor = _Tests(plan, settings), {"factor": "str"}
    tables = {
        "design": notes,
        "groups": _table(found, tests.groups, GROUP_COLUMNS),
        "comparisons": _table(found, tests.comparisons, factor | COMPARISON_COLUMNS),
        "trends": _table(found, tests.trends, factor | TREND_COLUMNS),
        "anova": _table(found, tests.anova, ANOVA_COLUMNS),
        "tukey": _table(found, tests.tukey, TUKEY_COLUMNS),
        "time": _table(found, tests.time, mixed.COLUMNS),
    }
    return Statistics(summary.in_words(found, settings.alpha, tables), **tables)


def _left_out(tanks: pd.DataFrame, primary: Outcome, plan: Design) -> Iterator[tuple[str | None, ...]]:
    measured, compared = set(tanks["recording"]), set(primary.whole["recording"])
    for recording in (recording for recording in plan.trials if recording not in compared):
        lacking = next((factor for factor in plan.factors if not plan.trials[recording][factor]), primary.measure.name)
        why = f"it has no {lacking}" if recording in measured else "it was set aside, or repeats another"
        yield recording, None, "left out", f"{recording} is not in the primary comparison: {why}."


def _unequal_times(tanks: pd.DataFrame, primary: Outcome, plan: Design) -> Iterator[tuple[str | None, ...]]:
    tracked = tanks[(tanks["metric"] == "tracked_time") & tanks["bin"].isna()].groupby("recording")["value"].mean()
    times = primary.whole["recording"].map(tracked).groupby(primary.whole[GROUP]).median()
    if times.min() < SIMILAR_TIMES * times.max():
        note = (
            f"The groups were tracked for different times ({times.min():.0f} to {times.max():.0f} s). Behaviour "
            "changes over a trial, so this alone can make them differ; `start` and `end` set one window for all."
        )
        yield plan.factor, "tracked time", "unbalanced", note


def analyse(tanks: pd.DataFrame, plan: Design, settings: AnalysisSettings) -> Statistics:
    """`tanks` is `finsilico.measures.scores.by_tank` of each recording, with its name in the column `recording`."""
    primary, *_ = found = outcomes(tanks, plan, settings)
    notes = [
        design.plan_notes(plan, primary.measure.name, named=bool(settings.primary)),
        typed_table([*_left_out(tanks, primary, plan), *_unequal_times(tanks, primary, plan)], design.COLUMNS),
    ]
    for place, factor in enumerate(plan.factors):
        notes.append(design.confounding(primary.whole, factor, [*plan.factors[place + 1 :], *plan.blocks]))
    return tabulate(found, plan, settings, pd.concat(notes, ignore_index=True))

"""All the statistics of a study's recorded animals, whether they swim in tanks or lie in wells."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

import pandas as pd

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.levels import rising
from finsilico.core.design import GROUP, SUBJECT, UNIT, Design
from finsilico.core.findings import Findings
from finsilico.core.measurements import Measurements
from finsilico.stats.anova import Pairs, Terms, anova, tukey
from finsilico.stats.compare import Contrasts, Trend, compare_levels, trend
from finsilico.stats.design import design_findings
from finsilico.stats.effects import Means, censoring_findings, restricted, summarise
from finsilico.stats.findings import OfTest
from finsilico.stats.mixed import TIME, Courses, time_course
from finsilico.stats.outcomes import Assay, Outcome, assays
from finsilico.stats.units import Observations, averaged, present
from finsilico.tables import Table, Tables


class DesignFindings(Table):
    """A row for each finding about the design."""

    stratum: str
    findings: Findings


class _OfOutcome(Table):
    """`unit` is the measure's. Only the main factor of the primary measure has the `role` of `primary`."""

    stratum: str
    metric: str
    unit: str
    subjects: str
    role: Literal["primary", "exploratory"]


class _OfFactor(_OfOutcome):
    factor: str


class _OfLevel(_OfOutcome):
    level: str


class _Corrected(Table):
    """An exploratory p is multiplied by the number of exploratory outcomes that were tested (Bonferroni)."""

    p_corrected: float


class GroupRows(Means, _OfLevel):
    """Each group's mean of each outcome. `n` and `sd` are the subjects', and the interval is the units'."""

    findings: Findings


class ComparisonRows(_Corrected, Contrasts, _OfFactor):
    """The comparisons of each factor's levels, in each outcome."""


class TrendRows(_Corrected, Trend, _OfFactor):
    """The trend over each factor that has doses, in each outcome."""


class AnovaRows(_Corrected, Terms, _OfOutcome):
    """The analysis of variance of each outcome."""


class TukeyRows(_Corrected, Pairs, _OfOutcome):
    """Every pair of groups, in the primary and the social outcomes."""


class TimeRows(_Corrected, Courses, _OfOutcome):
    """The change over the trial, per minute, in each outcome that is followed from bin to bin."""


Rows = TypeVar("Rows", bound=_OfOutcome)


@dataclass(frozen=True)
class Statistics(Tables):
    """The tables of a study's tests. In all of them, `n` counts subjects."""

    design: DesignFindings
    groups: GroupRows
    comparisons: ComparisonRows
    trends: TrendRows
    anova: AnovaRows
    tukey: TukeyRows
    time: TimeRows


@dataclass(frozen=True)
class _Tests:
    """Each public method yields the rows that one outcome adds to one table, the main factor's first."""

    design: Design
    alpha: float

    @cached_property
    def _nested(self) -> str | None:
        return self.design.nested

    def _for(self, outcome: Outcome, factor: str) -> tuple[Observations, list[str]]:
        """Return a row for each unit and level of one factor, and the columns to adjust for."""
        table = outcome.by_unit(factor, others=self.design.factors)
        return table, [name for name in self._blocks(table, self.design.factors) if name != factor]

    def _blocks(self, table: Observations, factors: tuple[str, ...] = ()) -> list[str]:
        return [name for name in present((*factors, *self.design.blocks), table) if name != self._nested]

    def _in_subjects(self, rows: pd.DataFrame, outcome: Outcome, column: str = GROUP, **levels: str) -> pd.DataFrame:
        """Turn counts of a nested block's levels into counts of subjects. `levels` maps each count to its level."""
        if not self._nested:
            return rows
        units = zip(*(rows[count] for count in levels or ["n"]), strict=True)
        noticed = [(OfTest.CLUSTERED.finding(block=self._nested, units=tuple(map(str, each))),) for each in units]
        whole = outcome.whole
        sizes = whole.groupby(column)[SUBJECT].nunique()
        counts = {count: rows[level].map(sizes).fillna(0) for count, level in levels.items()}
        findings = [own + more for own, more in zip(rows["findings"], noticed, strict=True)]
        return rows.assign(findings=findings, **counts or {"n": whole[SUBJECT].nunique()})

    def groups(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        """Yield each group's mean."""
        units = outcome.by_unit(GROUP)
        rows = summarise(units, [GROUP], self.alpha, outcome.measure.span).rename(columns={GROUP: "level"})
        if self._nested:
            own = summarise(outcome.whole, [GROUP]).set_index(GROUP).loc[rows["level"]]
            rows = rows.assign(sd=own["sd"].to_numpy(), censored=own["censored"].to_numpy())
        yield self._in_subjects(
            rows.assign(findings=[censoring_findings(units, [GROUP])] * len(rows)), outcome, n="level"
        )

    def comparisons(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        """Yield each factor's levels against its control, or all their pairs if it has none."""
        for factor, levels in self.design.levels.items():
            (table, blocks), all_pairs = self._for(outcome, factor), factor not in self.design.controls
            rows = compare_levels(table, factor, levels, outcome.test, blocks, self.alpha, all_pairs=all_pairs)
            yield self._in_subjects(rows, outcome, factor, n="level", n_control="control").assign(factor=factor)

    def trends(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        """Yield the trend over each factor that has three or more doses."""
        for factor, levels in self.design.levels.items():
            rows = Trend.of()
            if len(levels) > 2 and (doses := rising(levels)):
                table, blocks = self._for(outcome, factor)
                rows = self._in_subjects(trend(table, factor, doses, outcome.test, blocks, self.alpha), outcome)
            yield rows.assign(factor=factor)

    def anova(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        """Yield the tests of the factors and their interactions."""
        if self.design.factors:
            table = restricted(outcome.by_unit(GROUP), [GROUP])
            yield self._in_subjects(anova(table, self.design.factors, self._blocks(table)), outcome)

    def tukey(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        """Yield every pair of groups."""
        if outcome.primary or outcome.measure.social:
            table = restricted(outcome.by_unit(GROUP), [GROUP])
            yield tukey(table, GROUP, list(self.design.groups), self.alpha, self._blocks(table))

    def time(self, outcome: Outcome) -> Iterator[pd.DataFrame]:
        """Yield the change over the trial, by the main factor."""
        if outcome.has_time_course:
            factor, factors = self.design.factor or GROUP, self.design.factors
            table = averaged(outcome.bins, [UNIT, factor, TIME], factors, latency=False)
            blocks = [name for name in self._blocks(table, factors) if name != factor]
            levels = self.design.levels.get(factor, ["all"])
            rows = time_course(table.assign(**{TIME: table[TIME] / 60}), factor, levels, blocks, self.alpha)
            own = rows["level"].notna()
            yield pd.concat(
                [self._in_subjects(rows[own], outcome, factor, n="level"), self._in_subjects(rows[~own], outcome)]
            )


def _rows(kind: type[Rows], assay: Assay, parts: Callable[[Outcome], Iterator[pd.DataFrame]]) -> Rows:
    table = kind.joined(
        part.assign(
            stratum=assay.stratum,
            metric=outcome.measure.name,
            unit=outcome.measure.unit,
            subjects=outcome.subjects,
            role="primary" if outcome.primary and not place else "exploratory",
            findings=[own + outcome.findings for own in part["findings"]],
        )
        for outcome in assay.outcomes
        for place, part in enumerate(parts(outcome))
    )
    if issubclass(kind, _Corrected):
        exploratory = table["role"] == "exploratory"
        tested = table.loc[exploratory & table["p"].notna()].filter(["metric", "subjects", "factor"]).drop_duplicates()
        table["p_corrected"] = table["p"].mask(exploratory, table["p"] * len(tested)).clip(upper=1)
    return table


def analyse(measurements: Measurements, design: Design, settings: ComparisonSettings) -> Statistics:
    """Run every test that the design supports, in each of its strata."""
    strata, found = design.strata(), []
    for assay in assays(measurements, design, settings):
        tests = _Tests(assay.design, settings.alpha)
        findings = design_findings(measurements, strata[assay.stratum], assay, settings)
        tables = (
            DesignFindings.of({"stratum": assay.stratum, "findings": (finding,)} for finding in findings),
            _rows(GroupRows, assay, tests.groups),
            _rows(ComparisonRows, assay, tests.comparisons),
            _rows(TrendRows, assay, tests.trends),
            _rows(AnovaRows, assay, tests.anova),
            _rows(TukeyRows, assay, tests.tukey),
            _rows(TimeRows, assay, tests.time) if measurements.bin_length else TimeRows.of(),  # cycles are only drawn
        )
        found.append(tables)
    return Statistics(*(type(parts[0]).joined(parts) for parts in zip(*found, strict=True)))

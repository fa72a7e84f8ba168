"""The values that a study's tests and figures are made from: one for each subject and group of its design."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from finsilico.config.analysis import ComparisonSettings
from finsilico.core.design import GROUP, SUBJECT, TRIAL, UNIT, Design
from finsilico.core.findings import Findings
from finsilico.core.measure import Measure, Test
from finsilico.core.measurements import TRACKED, Measurements, TrialValues
from finsilico.errors import InputError
from finsilico.measures.catalog import find_measure
from finsilico.stats.findings import OfTest
from finsilico.stats.mixed import TIME
from finsilico.stats.units import Observations, averaged

SAME_TIME = 0.05  # tracked times within this share of the usual one count as equal


@dataclass(frozen=True)
class Outcome:
    """One measure of one kind of fish: `all`, or the `treated` or `untreated` ones of tanks that hold both.

    `trials` has a row for each trial, with its columns of `Design.table`. In `whole` a subject's repeats within one
    group are averaged, and `bins` has the same for each `TIME`.
    """

    measure: Measure
    subjects: str
    primary: bool
    test: Test
    trials: Observations
    whole: Observations
    bins: Observations
    findings: Findings = ()

    @property
    def label(self) -> str:
        """Return the measure with its unit and kind of fish, for an axis."""
        return self.measure.label + ("" if self.subjects == "all" else f", {self.subjects}")

    @property
    def has_time_course(self) -> bool:
        """Say whether the outcome is followed from bin to bin."""
        chosen = self.primary or self.measure.time_course
        return chosen and self.test != "survival" and self.bins[TIME].nunique() > 1

    def by_unit(self, *factors: str, others: tuple[str, ...] = ()) -> Observations:
        """Return a row for each unit and level of the `factors`, averaged over any `others` that vary within one."""
        return averaged(self.whole, [UNIT, *factors], others, latency=self.test == "survival")


@dataclass(frozen=True)
class Assay:
    """One stratum of a study, which for larvae is one age. `design` has only the trials that were measured."""

    stratum: str
    design: Design
    outcomes: list[Outcome]

    @property
    def primary(self) -> Outcome | None:
        """Return the primary outcome, unless nothing was measured."""
        return next((outcome for outcome in self.outcomes if outcome.primary), None)


def primary_measure(measurements: Measurements, settings: ComparisonSettings) -> str | None:
    """Return the name of the measure that the study names, or else of the usual one."""
    if settings.primary is None:
        return measurements.usual
    name, measured = find_measure(settings.primary, measurements.measures).name, measurements.testable
    if name not in measured:
        raise InputError(
            f"`analysis.primary` is `{name}`, which cannot be tested with these recordings. "
            f"Choose from: {', '.join(measured) or 'none'}."
        )
    return name


def _for_equal_times(rows: TrialValues, usual: float) -> tuple[TrialValues, int]:
    """Scale totals to the `usual` tracked time, so that lost frames or a shorter trial cannot pass for an effect."""
    unusual = (rows["tracked"] / usual - 1).abs() > SAME_TIME
    return rows.assign(value=rows["value"].mask(unusual, rows["value"] * usual / rows["tracked"])), int(unusual.sum())


def _by_subjects(rows: TrialValues) -> Iterator[tuple[str, TrialValues]]:
    """Split off the untreated fish of mixed tanks. Those of any other tanks stand beside the treated ones."""
    untreated = rows["subjects"] == "untreated"
    yield "treated" if untreated.any() else "all", rows[~untreated]
    if untreated.any():
        yield "untreated", rows[untreated]


def _outcomes(
    values: TrialValues, measurements: Measurements, design: Design, primary: Measure, settings: ComparisonSettings
) -> Iterator[Outcome]:
    layout, bin_length, metrics = design.table(), measurements.bin_length, dict(iter(values.groupby("metric")))
    keys = [TRIAL, "subjects", "bin"]
    tracked = metrics.get(TRACKED, values[:0])[[*keys, "value"]].rename(columns={"value": "tracked"})

    def placed(rows: TrialValues) -> Observations:
        return layout.merge(rows.filter([TRIAL, TIME, "value", "censored"]).dropna(subset="value"), on=TRIAL)

    for measure in sorted(measurements.measures.values(), key=lambda measure: measure.name != primary.name):
        is_primary = measure.name == primary.name
        restated = (measure.restates and not is_primary) or (primary.restates and measure.name == primary.multiple_of)
        test = measure.test_when(settings.test if is_primary else "auto")
        if measure.name not in metrics or not test or restated:
            continue
        for subjects, rows in _by_subjects(metrics[measure.name]):
            scaled = bin_length and measure.summary == "total"
            rows = rows.merge(tracked, on=keys, how="left") if scaled else rows
            whole, bins, findings = rows[rows["bin"].isna()], rows[rows["bin"].notna()], Findings()
            if bin_length and scaled:
                usual = whole["tracked"].median()
                (whole, count), (bins, _) = _for_equal_times(whole, usual), _for_equal_times(bins, bin_length)
                findings = (OfTest.SCALED.finding(count=count, usual=usual),) * bool(count)
            middles = bins["bin"].astype(float) + 0.5
            bins = placed(bins.assign(**{TIME: middles * bin_length if bin_length else middles + 0.5}))
            trials = placed(whole)
            whole = averaged(trials, [SUBJECT, GROUP], latency=test == "survival")
            bins = averaged(bins, [SUBJECT, GROUP, TIME], latency=False)
            main = is_primary and subjects != "untreated"
            yield Outcome(measure, subjects, main, test, trials, whole, bins, findings)


def assays(measurements: Measurements, design: Design, settings: ComparisonSettings) -> list[Assay]:
    """Arrange recorded values by stratum and outcome, the primary outcome first."""
    primary, values, found = primary_measure(measurements, settings), measurements.with_trials(), []
    for stratum, part in design.strata().items():
        rows = values[values[TRIAL].isin(pd.Index(list(part.trials), dtype="str"))]
        part = part.only(set(rows[TRIAL].unique())) if len(rows) else part
        outcomes = _outcomes(rows, measurements, part, measurements.measures[primary], settings) if primary else ()
        found.append(Assay(stratum, part, list(outcomes)))
    return found

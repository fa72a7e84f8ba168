"""What the public caffeine trials say of the claims of Tuqan and Porfiri 2021, by the paper's own method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from finsilico.config.experiment import Swept
from finsilico.config.levels import amounts
from finsilico.config.study import SwimmingStudy
from finsilico.core.design import Design
from finsilico.core.findings import Findings
from finsilico.core.measurements import TrialValues
from finsilico.fitting.published.exclusions import OfFit
from finsilico.io.checksums import matches
from finsilico.papers.dose_sweep import DATA_TYPE, DoseTrials, dose_trials, social_trials, sweep_anova, sweep_tukey
from finsilico.papers.parameters import ParameterStatistics
from finsilico.papers.public import public_checksums, public_trials
from finsilico.papers.verdicts import ALPHA, OfClaim, Replication
from finsilico.stats.anova import Pairs, Terms, term_name
from finsilico.virtual.engine import attempt_scenarios
from finsilico.virtual.pilot import Source

SEEDS = 5


class CaffeineTables(NamedTuple):
    """The statistics of the published parameters, the recorded tanks' measures, and the virtual ones of each seed."""

    parameters: ParameterStatistics
    tanks: TrialValues
    sweeps: Sequence[DoseTrials]


def virtual_trials(sweep: Mapping[int, Swept], source: Source, seed: int) -> list[DoseTrials]:
    """Run the paper's dose sweep once for each seed. The first is the one that the study's figures show."""
    published = {place: swept for place, swept in sweep.items() if swept.scenario.method == "published"}
    return [dose_trials(attempt_scenarios(published, source, seed + step)) for step in range(SEEDS)]


def _terms(name: str, terms: Terms, factor: str) -> Iterator[Replication]:
    """Yield each term's textbook F test, which is the paper's."""
    keys = {factor: "dose", DATA_TYPE: "data type", term_name(factor, DATA_TYPE): "interaction"}
    for row in terms[terms["term"].isin(list(keys))].itertuples():
        yield Replication(f"{name} {keys[row.term]}", row.statistic, row.p_equal_variance)


def _least_p(key: str, pairs: Pairs) -> Replication:
    """Return the pair with the least p."""
    tested = pairs.dropna(subset="p").sort_values("p")
    return Replication(key, *tested.iloc[0][["difference", "p"]]) if len(tested) else Replication(key, np.nan)


def _pairs(name: str, pairs: Pairs, doses: dict[str, float]) -> Iterator[Replication]:
    """Yield each pair's difference, from the lower dose to the higher."""
    for row in pairs.itertuples():
        first, second = doses[row.first], doses[row.second]
        difference = np.nan if np.isnan(row.p) else row.difference * np.sign(second - first)
        yield Replication(f"{name} {min(first, second):g} {max(first, second):g}", difference, row.p)
    yield _least_p(f"{name} any", pairs)


def _of_parameters(tables: ParameterStatistics, factor: str, doses: dict[str, float]) -> Iterator[Replication]:
    for (parameter, subjects), rows in tables.anova.groupby(["parameter", "subjects"]):
        yield from _terms(f"{parameter} {subjects}", rows, factor)
    for (parameter, subjects), rows in tables.tukey.groupby(["parameter", "subjects"]):
        yield from _pairs(f"{parameter} {subjects}", rows, doses)
    trials = [{one.kind for one in found} for found in tables.exclusions.drop_duplicates("recording")["findings"]]
    long_enough = [kinds for kinds in trials if not kinds & {OfFit.LITTLE_SWIMMING, OfFit.LITTLE_OPEN_WATER}]
    yield Replication("short trials", len(trials) - len(long_enough))
    yield Replication("bounded trials", sum(OfFit.AT_A_BOUND in kinds for kinds in long_enough))


def _of_sweeps(tables: CaffeineTables, design: Design, doses: dict[str, float]) -> Iterator[Replication]:
    factor = str(design.factor)
    for place, sweep in enumerate(tables.sweeps):
        trials = social_trials(tables.tanks, sweep, design)
        for metric, terms in sweep_anova(trials, factor).groupby("metric"):
            yield from _terms(str(metric), terms, factor)
        paired = trials[trials["metric"].isin(["polarization", "untreated_distance"])]  # Tukey's test is slow
        for metric, pairs in sweep_tukey(paired, design.levels[factor], ALPHA).groupby("metric"):
            yield _least_p(f"{metric} sources any", pairs[pairs["among"] == "source"])
            for source in ("published",) if place else ("published", "recorded"):  # no seed moves the recorded ones
                yield from _pairs(f"{metric} {source}", pairs[pairs["within"] == source], doses)


def _shortfall(study: SwimmingStudy) -> Findings:
    used, public = len(study.recordings), len(public_trials())
    if used < public:
        return (OfClaim.FEW_TRIALS.finding(used=used, public=public),)
    cut = any(row.start or row.end for row in study.recordings.values())
    return (OfClaim.CUT_TRIALS.finding(),) * cut


def of_caffeine(study: SwimmingStudy, tables: CaffeineTables) -> list[Replication]:
    """Replicate the claims from a study's tables. Files that are not the public ones, byte for byte, give nothing."""
    checksums = public_checksums(study)
    if not checksums or not all(matches(study.recordings[name].file, each) for name, each in checksums.items()):
        return []
    design = study.design
    doses = amounts(design.levels[str(design.factor)]) or {}
    found = [*_of_parameters(tables.parameters, str(design.factor), doses), *_of_sweeps(tables, design, doses)]
    return [replace(one, shortfall=_shortfall(study), simulated=False) for one in found]

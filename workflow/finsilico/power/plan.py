"""The one planner: from any pilot's power analysis to all the tables of a sample size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import auto
from typing import Any, NamedTuple

import pandas as pd

from finsilico.core.findings import Finding, Findings, Kind, Severity
from finsilico.power.sample_size import (
    DetectableEffects,
    OfContrast,
    PowerAnalysis,
    PowerCurves,
    SampleSizes,
    detectable_effects,
    power_curves,
    sample_sizes,
    sizes_needed,
)
from finsilico.tables import Tables
from finsilico.virtual.notes import OfExperiment
from finsilico.virtual.results import OfScenario

POOR = {OfExperiment.PUBLISHED_RECIPE, OfExperiment.POOR_TWINS, OfExperiment.POOR_LEVEL}
PREDICTED = {OfExperiment.DURATION, OfExperiment.GROUP_SIZE, OfExperiment.OTHER_MEASURE}


class OfEthics(Kind):
    """That a plan may go into an ethics application, or why it may not."""

    SOUND = auto()
    NOT_OWN = auto()
    PREDICTED_TANK = auto()
    PREDICTED_COMPANY = auto()
    OTHER_COMPANY = auto()
    POOR_TWINS = auto()
    NO_EFFECT = auto()
    TOO_MANY = auto()


class Basis(NamedTuple):
    """What a pilot gives the planner. `others` are the measures to explore, and `objections` bar an application."""

    primary: PowerAnalysis
    notes: Findings
    others: Sequence[PowerAnalysis] = ()
    objections: Findings = ()


class MeasureSizes(OfContrast):
    """The tanks that each measure would need, the fewest first. Only the `primary` one's effect is no prediction."""

    test: str
    control_mean: float
    effect: float
    tanks_per_arm: int | None
    plug_in: int | None
    primary: bool
    largest: int


class Ethics(OfScenario):
    """A row for each scenario, with one finding `OfEthics`."""

    findings: Findings
    duration: float


@dataclass(frozen=True)
class Plan(Tables):
    """The tables of a sample size. They are empty for an experiment that asks for none."""

    power: PowerCurves
    sample_size: SampleSizes
    detectable: DetectableEffects
    measures: MeasureSizes
    ethics: Ethics


def _by_measure(basis: Basis) -> MeasureSizes:
    rows = []
    for analysis in (basis.primary, *basis.others):
        needs = (sizes_needed(analysis, assured=flag) for flag in (True, False))
        for one, assured, plug_in in zip(analysis.contrasts, *needs, strict=True):
            row = {"contrast": one.name, "measure": analysis.measure, "unit": analysis.unit, "control_mean": one.mean}
            row |= {"test": analysis.rejections.test, "effect": one.plug_in * one.sd, "plug_in": plug_in}
            row |= {"primary": analysis is basis.primary, "largest": max(analysis.settings.sizes)}
            rows.append(row | {"tanks_per_arm": assured})
    return MeasureSizes.of(rows).sort_values(["contrast", "tanks_per_arm", "plug_in"], kind="stable")


def _objections(basis: Basis, deciding: Any) -> Iterator[Finding]:
    kinds = {note.kind: note for note in basis.notes}
    if note := kinds.get(OfExperiment.NOT_OWN):
        yield OfEthics.NOT_OWN.finding(Severity.EXCLUSION, origin=note.figures["origin"])
    if OfExperiment.TANK in kinds:
        yield OfEthics.PREDICTED_TANK.finding(Severity.EXCLUSION)
    yield from basis.objections
    if kinds.keys() & POOR and kinds.keys() & PREDICTED:
        yield OfEthics.POOR_TWINS.finding(Severity.EXCLUSION)
    if deciding.effect == 0:
        yield OfEthics.NO_EFFECT.finding(Severity.EXCLUSION)
    if pd.isna(deciding.tanks_per_arm):
        yield OfEthics.TOO_MANY.finding(Severity.EXCLUSION, largest=deciding.largest)


def plan_for(basis: Basis, scenario: str) -> Plan:
    """Work out one scenario's power curves and sample sizes, and whether they can go into an ethics application."""
    analysis, sizes = basis.primary, sample_sizes(basis.primary)
    (deciding,) = sizes[sizes["decides"]].itertuples()
    verdict = next(_objections(basis, deciding), None) or OfEthics.SOUND.finding(
        arms=list(analysis.group_sizes),
        tanks=analysis.tanks(deciding.tanks_per_arm, analysis.kept),
        group_size=next(iter(analysis.group_sizes.values())),
        resamples=analysis.settings.resamples,
    )
    tables = {
        "power": power_curves(analysis),
        "sample_size": sizes,
        "detectable": detectable_effects(analysis),
        "measures": _by_measure(basis),
        "ethics": Ethics.of([{"findings": (verdict,)}]),
    }
    return Plan.of(**{name: one.assign(scenario=scenario, duration=analysis.duration) for name, one in tables.items()})

"""A sample size in plain sentences: the answer, and a paragraph for an ethics application."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from finsilico import __version__
from finsilico.power.sample_size import PowerAnalysis
from finsilico.virtual.arms import VirtualArm
from finsilico.virtual.notes import Note
from finsilico.virtual.pilot import Pilot

TESTS = {"mean": "t test", "rank": "rank test", "survival": "log-rank test"}
NOT_OWN = {
    "simulated": "the pilot's recordings are simulated",
    "example": "the fish are an example, not your own pilot",
    "table": "the fish come from a published table, not from your own pilot",
    "kept": "it needs the pilot's recorded measures; give its study file as the `population`",
}


def _size(size: Any, largest: int) -> str:
    return f"more than {largest}" if pd.isna(size) else str(size)


def _effect(row: Any) -> str:
    amount = f"{row.effect:+.3g} {row.unit}".strip()
    return f"'{row.change}' ({amount} in {row.measure.replace('_', ' ')}, from {row.control_mean:.3g})"


def answer(row: Any, unit: str = "tanks") -> str:
    """For one row of `sample_size.sample_sizes`."""
    if row.effect == 0:
        return f"{row.contrast}: the arms do not differ, so the power shown is the rate of false alarms."
    goal = f"{row.contrast}: to find {_effect(row)} with {row.target:.0%} power and {row.assurance:.0%} assurance takes"
    need = f"{_size(row.tanks_per_arm, row.largest)} {unit} per arm"
    if not pd.isna(row.tanks_per_arm):
        need += f": {row.tanks_by_arm} {unit}, or {row.animals} animals in all"
        if row.animals_with_exclusions > row.animals:
            need += f" ({row.animals_with_exclusions} animals to allow for {row.exclusions:.0%} exclusions)"
    textbook = "no size" if pd.isna(row.textbook) else row.textbook
    return (
        f"{goal} {need}. Taking the pilot at its word would give {_size(row.plug_in, row.largest)} per arm, and the "
        f"textbook formula on its mean and SD {textbook}; neither allows for the error of a small pilot."
    )


def ethics_refusal(pilot: Pilot, arms: Sequence[VirtualArm], headline: Any, notes: Sequence[Note]) -> str:
    """Why no paragraph may be written; empty if one may."""
    control, pilots = arms[0].cohort.trial.scene, arms[0].at_pilot.trial.scene
    cohorts, kinds = [arm.cohort for arm in arms], {note.kind for note in notes}
    reasons = {
        NOT_OWN.get(pilot.origin, ""): pilot.origin != "own",
        "the size rests on a predicted effect of the tank, which was never measured on these fish": any(
            cohort.trial.scene.arena != pilots.arena for cohort in cohorts
        ),
        "the effect of company, a home base or a stimulus is the model's prediction alone": any(
            cohort.trial.scene != control or cohort.home_base or cohort.stimulus for cohort in cohorts
        ),
        "lone fish and shoals are no guide to each other": (len(control.fish) > 1) != (len(pilots.fish) > 1),
        "the size rests on what virtual fish do beyond the pilot, and they are poor likenesses of its fish": (
            "poor twin" in kinds and bool(kinds & {"duration", "group size", "other measure"})
        ),
        "the arms do not differ": headline.effect == 0,
        f"more than {headline.largest} tanks per arm are needed": pd.isna(headline.tanks_per_arm),
    }
    return next((f"No paragraph for an ethics application: {why}." for why, holds in reasons.items() if holds), "")


def ethics_paragraph(
    pilot: Pilot, arms: Sequence[VirtualArm], question: PowerAnalysis, row: Any, notes: Sequence[Note]
) -> str:
    """`row` is that of `sample_size.sample_sizes` which decides, with its `pilot_tanks`."""
    trial, counts = arms[0].cohort.trial, question.tanks(row.tanks_per_arm, question.kept)
    design = ", ".join(f"{count} for {arm.name}" for arm, count in zip(arms, counts, strict=True))
    company = "one fish" if len(trial.scene.fish) == 1 else f"{len(trial.scene.fish)} fish"
    dunnett = " with Dunnett's adjustment for comparing each arm with the control" if len(arms) > 2 else ""
    excluded = f"allows for {row.exclusions:.0%} of tanks being excluded" if row.exclusions else "assumes no exclusions"
    sd = f"{row.sd:.3g} {row.unit}".strip()
    floor = ", and no less than controls" if row.test == "mean" else ""
    sentences = [
        f"We will use {row.animals_with_exclusions} zebrafish in {row.tanks_with_exclusions} tanks of {company}",
        f"({design}), each recorded once for {trial.duration:g} s. The tank is the experimental unit. The primary",
        f"measure is {row.measure.replace('_', ' ')}, compared by a two-sided {TESTS[row.test]}{dunnett} at",
        f"α = {row.alpha:g}. The size gives {row.target:.0%} power for {row.contrast}: {_effect(row)}.",
        *(["No other comparison needs more."] if len(arms) > 2 else []),
        f"It rests on {row.pilot_tanks} tanks of our own pilot ({pilot.name}), from which we expect a standard",
        f"deviation of {sd}. Because a pilot can understate the variation, the size was chosen to reach that power",
        f"with {row.assurance:.0%} assurance; taking the pilot at its word would give",
        f"{_size(row.plug_in, row.largest)} tanks per arm instead of {row.tanks_per_arm}. The total",
        f"{excluded}. Power was found by applying the planned test to {question.settings.resamples} experiments",
        f"resampled from virtual fish calibrated on the pilot (finsilico {__version__}). We assume that the fish,",
        "their husbandry and the procedure are as in the pilot, that tanks are independent and allocated at random,",
        f"and that treated fish vary as the virtual ones do{floor}.",
        *(note.text for note in notes if note.kind != "small pilot"),
    ]
    return " ".join(sentences)

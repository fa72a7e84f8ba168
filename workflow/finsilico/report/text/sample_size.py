"""A sample size in plain sentences: the answer, and a paragraph for an ethics application."""

from typing import Any

import pandas as pd

from finsilico import __version__
from finsilico.core.findings import Finding
from finsilico.power.plan import OfEthics, Plan
from finsilico.report.text.experiment import WORDING
from finsilico.report.text.findings import Wording, sentence, sentences
from finsilico.report.text.phrases import TESTS, in_words, needed
from finsilico.virtual.notes import OfExperiment
from finsilico.virtual.pilot import Pilot
from finsilico.virtual.results import Notes

NOT_OWN = {
    "simulated": "the pilot's recordings are simulated",
    "example": "the fish are an example, not your own pilot",
    "table": "the fish come from a published table, not from your own pilot",
    "kept": "it needs the pilot's recorded measures; give its study file as the `population`",
}
OBJECTIONS: Wording = {
    OfEthics.NOT_OWN: lambda origin, **_: NOT_OWN[origin],
    OfEthics.PREDICTED_TANK: "the size rests on a predicted effect of the tank, which was never measured on these fish",
    OfEthics.PREDICTED_COMPANY: "the effect of company, a home base or a stimulus is the model's prediction alone",
    OfEthics.OTHER_COMPANY: "lone fish and shoals are no guide to each other",
    OfEthics.POOR_TWINS: (
        "the size rests on what virtual fish do beyond the pilot, and they are poor likenesses of its fish"
    ),
    OfEthics.NO_EFFECT: "the arms do not differ",
    OfEthics.TOO_MANY: "more than {largest} per arm are needed",
}


def units_of(pilot: Pilot) -> str:
    """Name what a sample size counts."""
    return "wells" if pilot.in_wells else "tanks"


def _effect(row: Any) -> str:
    amount = f"{row.effect:+.3g} {row.unit}".strip()
    return f"'{row.change}' ({amount} in {in_words(row.measure)}, from {row.control_mean:.3g})"


def answer(row: Any, unit: str) -> str:
    """Say what one row of `SampleSizes` needs, in tanks or wells."""
    if row.effect == 0:
        return f"{row.contrast}: the arms do not differ, so the power shown is the rate of false alarms."
    goal = f"{row.contrast}: to find {_effect(row)} with {row.target:.0%} power and {row.assurance:.0%} assurance takes"
    need = f"{needed(row.tanks_per_arm, row.largest)} {unit} per arm"
    if not pd.isna(row.tanks_per_arm):
        need += f": {row.tanks_by_arm} {unit}, or {row.animals} animals in all"
        if row.animals_with_exclusions > row.animals:
            need += f" ({row.animals_with_exclusions} animals to allow for {row.exclusions:.0%} exclusions)"
    textbook = "no size" if pd.isna(row.textbook) else row.textbook
    return (
        f"{goal} {need}. Taking the pilot at its word would give {needed(row.plug_in, row.largest)} per arm, and the "
        f"textbook formula on its mean and SD {textbook}; neither allows for the error of a small pilot."
    )


def _paragraph(pilot: Pilot, row: Any, verdict: Finding, notes: str) -> str:
    """Write the paragraph for the `row` of `SampleSizes` that decides."""
    facts: dict[str, Any] = verdict.figures
    design = ", ".join(f"{count:g} for {arm}" for arm, count in zip(facts["arms"], facts["tanks"], strict=True))
    units, several, sd = units_of(pilot), len(facts["arms"]) > 2, f"{row.sd:.3g} {row.unit}".strip()
    if pilot.in_wells:
        housing = f"larvae, one to a well ({design}), with every arm spread over every plate. The plate is a block."
        source, treated = "within plates from the pilot's wells", "no less than controls"
    else:
        housing = (
            f"in {row.tanks_with_exclusions} tanks of {'one' if facts['group_size'] == 1 else facts['group_size']} "
            f"fish ({design}), each recorded once for {row.duration:g} s. The tank is the experimental unit."
        )
        source = "from virtual fish calibrated on the pilot"
        treated = "as the virtual ones do" + ", and no less than controls" * (row.test == "mean")
    dunnett = " with Dunnett's adjustment for comparing each arm with the control" * several
    excluded = (
        f"allows for {row.exclusions:.0%} of {units} being excluded" if row.exclusions else "assumes no exclusions"
    )
    return (
        f"We will use {row.animals_with_exclusions} zebrafish {housing} The primary measure is "
        f"{in_words(row.measure)}, compared by a two-sided {TESTS[row.test]} test{dunnett} at α = {row.alpha:g}. "
        f"The size gives {row.target:.0%} power for {row.contrast}: {_effect(row)}. "
        f"{'No other comparison needs more. ' * several}It rests on {row.pilot_tanks} {units} of our own pilot "
        f"({pilot.name}), from which we expect a standard deviation of {sd}. Because a pilot can understate the "
        f"variation, the size was chosen to reach that power with {row.assurance:.0%} assurance; taking the pilot at "
        f"its word would give {needed(row.plug_in, row.largest)} {units} per arm instead of {row.tanks_per_arm}. The "
        f"total {excluded}. Power was found by applying the planned test to {facts['resamples']} experiments resampled "
        f"{source} (finsilico {__version__}). We assume that the fish, their husbandry and the procedure are as in the "
        f"pilot, that {units} are independent and allocated at random, and that treated fish vary {treated}. {notes}"
    ).strip()


def _ethics(pilot: Pilot, plan: Plan, notes: Notes) -> pd.DataFrame:
    rows = []
    for row, (verdict,) in zip(plan.sample_size.query("decides").itertuples(), plan.ethics["findings"], strict=True):
        if verdict.kind is not OfEthics.SOUND:
            rows.append(("", f"No paragraph for an ethics application: {sentence(verdict, OBJECTIONS)}."))
            continue
        own = (note for (note,) in notes.loc[notes["scenario"] == row.scenario, "findings"])
        cautions = sentences((note for note in own if note.kind is not OfExperiment.SMALL_PILOT), WORDING)
        rows.append((_paragraph(pilot, row, verdict, cautions), ""))
    return plan.ethics.drop(columns="findings").join(pd.DataFrame(rows, plan.ethics.index, ["paragraph", "refusal"]))


def plan_tables(pilot: Pilot, plan: Plan, notes: Notes) -> dict[str, pd.DataFrame]:
    """Return a sample size's tables as users get them, by name."""
    answers = [answer(row, units_of(pilot)) for row in plan.sample_size.itertuples()]
    return vars(plan) | {"sample_size": plan.sample_size.assign(answer=answers), "ethics": _ethics(pilot, plan, notes)}

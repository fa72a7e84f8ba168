"""How many larvae the next light-dark assay needs, from a larval pilot."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from finsilico import __version__
from finsilico.classify.cohort import Cohort
from finsilico.config.change import Change
from finsilico.config.scenario import Arm, Scenario
from finsilico.core.design import FEWEST, Design
from finsilico.errors import InputError
from finsilico.io.files.cells import key
from finsilico.models.seeds import stream
from finsilico.power.sample_size import PowerAnalysis, detectable_effects, power_curves, sample_sizes
from finsilico.power.wells import WellArm, WellResampler, contrast
from finsilico.report.text.findings import sentence
from finsilico.report.text.sample_size import TESTS, answer
from finsilico.report.text.statistics import STATISTICS
from finsilico.stats.design import confounding
from finsilico.stats.findings import OfDesign

SIMULATED = "The pilot's larvae are simulated, so this is a demonstration and says nothing about real ones."


@dataclass(frozen=True)
class LarvalPilot:
    """`values` has each larva with its mean `value` of each `metric`."""

    name: str
    simulated: bool
    cohort: Cohort
    design: Design
    values: pd.DataFrame
    quality: pd.DataFrame


@dataclass(frozen=True)
class Answer:
    """Tables as an experiment on adult fish gives them, a well standing for a tank; and all of it in `words`."""

    power: pd.DataFrame
    sample_size: pd.DataFrame
    detectable: pd.DataFrame
    notes: pd.DataFrame
    ethics: pd.DataFrame

    def in_words(self) -> Iterator[str]:
        yield f"Scenario: {self.ethics['scenario'].item()}"
        yield from (f"  {text}" for text in (*self.sample_size["answer"], *self.notes["note"]))
        yield f"  {self.ethics['refusal'].item() or 'For an ethics application: ' + self.ethics['paragraph'].item()}"


def _wells_in(values: pd.DataFrame, design: Design, condition: Mapping[str, str]) -> tuple[str, pd.DataFrame]:
    """The condition in words, and its larvae. A factor that it does not name is at its control."""
    levels = {factor: list(known) for factor, known in design.levels.items()}
    ages = values["age"].dropna().unique()
    levels["age"] = [f"{age:g}" for age in sorted(ages)]
    if unknown := set(condition) - set(levels):
        raise InputError(f"`condition` names `{min(unknown)}`, but the pilot compares only: {', '.join(levels)}.")
    if len(ages) > 1 and "age" not in condition:
        raise InputError(f"The pilot has several ages. Choose one, as in `condition: {{age: {levels['age'][0]}}}`.")
    words = []
    for factor in (factor for factor, known in levels.items() if known or factor in condition):
        wanted = condition.get(factor) or levels[factor][0]
        level = wanted if wanted in levels[factor] else {k.casefold(): k for k in levels[factor]}.get(wanted.casefold())
        if level is None:
            raise InputError(f"The pilot has no larvae with {factor} {wanted}. It has: {', '.join(levels[factor])}.")
        values = values[values[factor] == (float(level) if factor == "age" else level)]
        words.append(f"{factor} {level}")
    return ", ".join(words) or "all larvae", values


def _arms(pilot: LarvalPilot, scenario: Scenario) -> tuple[list[WellArm], pd.DataFrame]:
    """The arms, and the pilot's larvae that they rest on."""
    arms = scenario.arms
    if scenario.arm_for_each:
        factor = key(scenario.arm_for_each)
        arms = {level: Arm(condition={factor: level}) for level in pilot.design.levels.get(factor, ["?"])}
    values, chosen = pilot.values[pilot.values["metric"] == scenario.measure], []
    for arm in arms.values():
        condition = (scenario.condition or {}) | (arm.condition or {})
        chosen.append(_wells_in(values, pilot.design, {key(factor): level for factor, level in condition.items()}))
    by_plate = [{plate: rows["value"].to_numpy() for plate, rows in wells.groupby("plate")} for _, wells in chosen]
    shared = [plate for plate in by_plate[0] if all(len(wells.get(plate, ())) >= FEWEST for wells in by_plate)]
    if not any(by_plate[0][plate].std() > 0 for plate in shared):
        raise InputError(
            f"No plate of the pilot holds {FEWEST} larvae of every arm whose {scenario.measure} differs, so wells "
            "cannot be resampled within plates. State the effect as a `change` of the control, or record such a plate."
        )
    used = pd.concat([wells for _, wells in chosen]).drop_duplicates(["age", "larva"])
    return [
        WellArm(name, condition, [wells[plate] for plate in shared], arm.change or Change(), arm.allocation)
        for (name, arm), (condition, _), wells in zip(arms.items(), chosen, by_plate, strict=True)
    ], used[used["plate"].isin(shared)]


def _notes(pilot: LarvalPilot, used: pd.DataFrame) -> Iterator[str]:
    if pilot.simulated:
        yield SIMULATED
    if used["plate"].nunique() == 1:
        yield "The answer rests on one plate, and cannot allow for how plates and clutches differ."
    places = used.rename(columns={"row": "plate row", "column": "plate column"})
    for factor in pilot.design.factors:
        found = confounding(places, factor, ["plate", "plate row", "plate column"])
        yield from (f"In the pilot, {sentence(one, STATISTICS)}" for one in found if one.kind is OfDesign.CONFOUNDED)


def _ethics(
    pilot: LarvalPilot, question: PowerAnalysis, row: Any, used: pd.DataFrame, notes: list[str]
) -> pd.DataFrame:
    reasons = {
        "the pilot's larvae are simulated": pilot.simulated,
        "the arms do not differ": row.effect == 0,
        f"more than {row.largest} larvae per arm are needed": pd.isna(row.tanks_per_arm),
    }
    if why := next((why for why, holds in reasons.items() if holds), None):
        return pd.DataFrame([{"paragraph": "", "refusal": f"No paragraph for an ethics application: {why}."}])
    sentences = [
        f"We will use {row.animals_with_exclusions} zebrafish larvae, one to a well, with every arm spread at random",
        f"over every plate. The primary measure is {row.measure.replace('_', ' ')}, compared by a two-sided",
        TESTS[row.test] + " with Dunnett's adjustment" * (len(question.contrasts) > 1),
        f"at α = {row.alpha:g}, with the plate as a block. {row.tanks_per_arm} larvae per arm give {row.target:.0%}",
        f"power, with {row.assurance:.0%} assurance, for {row.contrast}: {row.change} ({row.effect:+.3g} {row.unit};",
        f"standard deviation {row.sd:.3g}). The total allows for {row.exclusions:.0%} of the larvae being excluded.",
        f"Power was found from {question.settings.resamples} experiments resampled within plates from {len(used)}",
        f"larvae of our own pilot ({pilot.name}; finsilico {__version__}). We assume that the larvae and the procedure",
        "are as in the pilot, and that wells are independent.",
        *notes,
    ]
    return pd.DataFrame([{"paragraph": " ".join(sentences), "refusal": ""}])


def plan_larvae(pilot: LarvalPilot, label: str, scenario: Scenario, seed: int) -> Answer:
    arms, used = _arms(pilot, scenario)
    wells = pilot.quality.dropna(subset="fish")
    stocked = wells[wells["stocked"] | (wells["status"] != "excluded")]
    lost = (stocked["status"] == "excluded").mean() if scenario.exclusions is None else scenario.exclusions
    per_plate = max(int(wells.groupby(["recording", "plate"]).size().max() * (1 - lost)), len(arms))
    test = "mean" if scenario.test == "auto" else scenario.test
    question = PowerAnalysis(
        str(scenario.measure),
        f"{pilot.cohort.unit} per min",
        test,
        [contrast(arms[0], arm, scenario.assurance, stream(seed, "pilots")) for arm in arms[1:]],
        WellResampler(arms, per_plate, test, scenario.alpha, scenario.resamples, seed),
        [arm.allocation for arm in arms],
        [1] * len(arms),
        kept=1 - lost,
        settings=scenario,
    )
    sizes, notes = sample_sizes(question), list(_notes(pilot, used))
    (headline,) = sizes[sizes["decides"]].itertuples()
    tables = (
        power_curves(question),
        sizes.assign(pilot_tanks=len(used), answer=[answer(row, "wells") for row in sizes.itertuples()]),
        detectable_effects(question),
        pd.DataFrame({"note": notes}, dtype="str"),
        _ethics(pilot, question, headline, used, notes),
    )
    duration = float(wells["duration"].median())
    return Answer(*(table.assign(scenario=label, duration=duration) for table in tables))

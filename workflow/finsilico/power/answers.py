"""All the tables of one scenario's sample size."""

import pandas as pd

from finsilico.config.scenario import Scenario
from finsilico.power.planning import Planner
from finsilico.power.sample_size import detectable_effects, power_curves, sample_sizes
from finsilico.report.text.sample_size import answer, ethics_paragraph, ethics_refusal
from finsilico.virtual.arms import VirtualArm
from finsilico.virtual.notes import Note, planning_notes
from finsilico.virtual.pilot import Pilot
from finsilico.virtual.tanks import TankSimulator


def answered(
    facility: TankSimulator, pilot: Pilot, scenario: Scenario, arms: list[VirtualArm], notes: list[Note]
) -> tuple[dict[str, pd.DataFrame], list[Note]]:
    """The tables by their names in `Outcome`, and the `notes` with those that planning adds."""
    if scenario.exclusions is None:
        scenario = scenario.model_copy(update={"exclusions": facility.population.set_aside})
    planner = Planner(facility, scenario, arms)
    question = planner.primary()
    anchors = planner.anchors(question.measure) or []
    added = (note for pair in zip(arms[1:], anchors, strict=True) for note in planning_notes(*pair, question.measure))
    notes = list(dict.fromkeys([*notes, *added]))

    sizes = sample_sizes(question).assign(pilot_tanks=[anchor.evidence.count for anchor in anchors])
    (headline,) = sizes[sizes["decides"]].itertuples()
    refusal = ethics_refusal(pilot, arms, headline, notes)
    paragraph = "" if refusal else ethics_paragraph(pilot, arms, question, headline, notes)
    tables = {
        "power": power_curves(question),
        "sample_size": sizes.assign(answer=[answer(row) for row in sizes.itertuples()]),
        "detectable": detectable_effects(question),
        "measures": planner.exploration(question),
        "ethics": pd.DataFrame({"paragraph": [paragraph], "refusal": [refusal]}),
    }
    return {name: table.assign(duration=float(arms[0].cohort.trial.duration)) for name, table in tables.items()}, notes

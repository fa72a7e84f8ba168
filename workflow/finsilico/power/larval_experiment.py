"""What an experiment file may ask of a larval pilot: a sample size for one measure of the light-dark assay."""

import re

from finsilico.config.experiment import Experiment
from finsilico.config.scenario import PowerSettings, Scenario
from finsilico.config.study import LarvalStudy
from finsilico.errors import InputError
from finsilico.measures.activity import light_dark

SCENARIO_KEYS = {*PowerSettings.model_fields, "condition", "arms", "arm_for_each"} - {"subjects"}
ARM_KEYS = {"condition", "change", "allocation"}


def larval_scenarios(experiment: Experiment, pilot: LarvalStudy) -> dict[str, Scenario]:
    """By label, with the pilot's test and alpha where the file gives none."""
    scenarios = {}
    for swept in experiment.scenarios:
        scenario = swept.scenario
        measure = "_".join((scenario.measure or "").casefold().split())
        if problem := _problem(scenario, measure):
            raise InputError(f"{experiment.path}: {problem}")
        pilots = {key: getattr(pilot.analysis, key) for key in {"test", "alpha"} - scenario.model_fields_set}
        scenarios[swept.label] = scenario.model_copy(update=pilots | {"measure": measure})
    return scenarios


def _problem(scenario: Scenario, measure: str) -> str | None:
    if measure not in light_dark():
        return f"a larval pilot gives sample sizes; set `measure` to one of: {', '.join(light_dark())}."
    unused = scenario.model_fields_set - SCENARIO_KEYS
    for arm in scenario.arms.values():
        unused |= arm.model_fields_set - ARM_KEYS
        # "20% less activity in the dark" names dark_activity, and so does "20% slower".
        words = set(re.findall("[a-z]+", (arm.change and arm.change.measure) or ""))
        if not {"activity" if word == "speed" else word for word in words} <= set(measure.split("_")):
            return f"with larvae, a `change` must be one of the `measure` itself, as in '20% less {measure}'."
    if unused:
        return f"`{min(unused)}` has no meaning for larvae, whose recorded wells are resampled. Remove it."
    return None

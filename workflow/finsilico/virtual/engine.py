"""Runs the scenarios of an experiment."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from finsilico.config.analysis import MeasureSettings
from finsilico.config.experiment import Swept
from finsilico.config.twins import Method
from finsilico.core.arenas import bounds, surface_area
from finsilico.core.measurements import TankValues
from finsilico.errors import InputError
from finsilico.tables import read_table, typed_table
from finsilico.virtual import parameter_changes
from finsilico.virtual.arms import VirtualArm, arms_of, measure_names
from finsilico.virtual.notes import Note, arm_notes, population_notes
from finsilico.virtual.pilot import Pilot
from finsilico.virtual.population import read_population
from finsilico.virtual.results import ExperimentResults, joined
from finsilico.virtual.tanks import TankSimulator

MOST_POSITIONS = 50_000_000  # of saved tracks, in one job
NOTE_COLUMNS = {"kind": "str", "note": "str", "extrapolation": "bool"}


@dataclass(frozen=True)
class Source:
    """A pilot and its files: its parameters (None for the paper's table), and for a study its measures and the
    verdicts on its twins."""

    pilot: Pilot
    parameters: Path | None = None
    recorded: Path | None = None
    verdicts: Path | None = None


def _verification(arm: VirtualArm) -> dict[str, object]:
    found, change = arm.realised, arm.settings.change
    if not (found and change and found.cohort.lever):
        words = {"change": change.label if change else "", "changed_measure": "", "lever": "", "verification": ""}
        return words | dict.fromkeys(["before", "stated", "achieved", "error"], np.nan)
    lever = parameter_changes.described(found.cohort.lever, found.cohort.amount)
    sentence = (
        f"'{change.label}' became {lever}. On fresh virtual fish that takes mean {found.measure} from "
        f"{found.before:.3g} to {found.achieved:.3g} ± {found.error:.1g}; the aim was {found.stated:.3g}."
    )
    words = {"change": change.label, "changed_measure": found.measure, "lever": lever, "verification": sentence}
    return words | {"before": found.before, "stated": found.stated, "achieved": found.achieved, "error": found.error}


def _described(arm: VirtualArm, method: Method) -> dict[str, object]:
    trial, scene = arm.cohort.trial, arm.cohort.trial.scene
    low, high = bounds(scene.arena)
    return {
        "arm": arm.name,
        "method": method,
        "draw": arm.cohort.draw,
        "scaling": trial.scaling,
        "start": trial.start,
        "condition": arm.cohort.condition.label,
        "recordings": json.dumps([name for cell in arm.cohort.condition.cells for name in cell]),
        "shape": scene.arena.shape,
        **dict(zip(("length", "width", "depth"), [*(high - low), np.nan], strict=False)),
        "surface": surface_area(scene.arena) if scene.dimensions == 3 else np.nan,
        "group_size": len(scene.fish),
        "treated": len(scene.treated),
        "duration": float(trial.duration),
        "tanks": arm.batch.tanks,
        "allocation": arm.settings.allocation,
        "spread": arm.cohort.spread,
    } | _verification(arm)


def _file_name(number: int, place: int, arm: str) -> str:
    return f"simulated-{number + 1}-{place + 1}-{re.sub('[^A-Za-z0-9]+', '-', arm)[:40]}".rstrip("-")


def _run(facility: TankSimulator, pilot: Pilot, number: int, swept: Swept, room: float) -> ExperimentResults:
    """`room` is the number of positions that may be saved."""
    scenario, population = swept.scenario, facility.population
    arms, names = arms_of(facility, scenario, swept.label), measure_names(facility, scenario)
    kept = {_file_name(number, place, arm.name): arm for place, arm in enumerate(arms) if scenario.keep_tracks}
    fish_seconds = sum(len(arm.cohort.trial.scene.fish) * arm.cohort.trial.duration for arm in kept.values())
    if min(scenario.keep_tracks, scenario.tank_count) * fish_seconds * scenario.fps > room:
        raise InputError(
            f"One job would save over {MOST_POSITIONS:,} positions. Lower `keep_tracks` or `fps`, or raise `jobs`."
        )
    trials = pd.concat([facility.measures(arm.cohort, arm.batch, names).assign(arm=arm.name) for arm in arms])
    described = pd.DataFrame([_described(arm, population.method) for arm in arms])
    notes: list[Note] = [*population_notes(population, pilot.origin)]
    notes += [note for arm in arms for note in arm_notes(arm, population)]
    answers: dict[str, pd.DataFrame] = {}
    if scenario.measure:
        from finsilico.power.answers import answered  # only a sample size is worth importing statsmodels for

        answers, notes = answered(facility, pilot, scenario, arms, notes)
    tables = answers | {
        "trials": trials[["arm", "repeat", *trials.columns.drop(["arm", "repeat"])]],
        "arms": described.assign(choices=json.dumps(swept.choices), tracks=list(kept) or ""),
        "notes": typed_table(list(dict.fromkeys(notes)), NOTE_COLUMNS),
    }
    for table in tables.values():
        table.insert(0, "scenario", swept.label)
    tracks = {
        name: facility.tracks(arm.cohort, arm.batch, min(scenario.keep_tracks, arm.batch.tanks), scenario.fps)
        for name, arm in kept.items()
    }
    return ExperimentResults(**tables, tracks=tracks)


def _poor_twins(verdicts: Path | None, method: Method) -> tuple[str, ...]:
    if verdicts is None:
        return ()
    table = read_table(verdicts)
    return tuple(table.loc[(table["method"] == method) & (table["verdict"] == "poor"), "recording"])


def run_scenarios(scenarios: Mapping[int, Swept], source: Source, seed: int, threads: int = 1) -> ExperimentResults:
    """`scenarios` are by their place in the sweep. A scenario's result does not depend on which others run with it."""
    recorded = read_table(source.recorded) if source.recorded else None

    @lru_cache(4)
    def facility(method: Method | None, group_size: int | None, measuring: str) -> TankSimulator:
        population = read_population(source.parameters, method, source.pilot.plan, recorded)
        population = replace(population, poor_twins=_poor_twins(source.verdicts, population.method))
        return TankSimulator(
            population.alike(group_size), MeasureSettings.model_validate_json(measuring), seed, threads
        )

    parts = []
    progress = tqdm(scenarios.items(), "Scenarios", file=sys.stdout, delay=5, mininterval=5, disable=len(scenarios) < 3)
    for number, swept in progress:
        scenario = swept.scenario
        measuring = scenario.measuring(source.pilot.measuring).model_dump_json()
        try:
            ready = facility(scenario.method, scenario.group_size, measuring)
            parts.append(_run(ready, source.pilot, number, swept, MOST_POSITIONS / len(scenarios)))
        except InputError as error:
            raise InputError(f"{error} (In the scenario {swept.label}.)" if swept.choices else str(error)) from None
    return joined(parts)


def attempt_scenarios(scenarios: Mapping[int, Swept], source: Source, seed: int) -> ExperimentResults:
    """For an experiment that a study runs unasked, and whose failure must not stop that study."""
    try:
        return run_scenarios(scenarios, source, seed)
    except InputError as error:
        heading = {"scenario": "str", "arm": "str"}
        trials = typed_table([], heading | {"repeat": "int32"}).join(TankValues.of())
        notes = typed_table([("", "refusal", str(error), False)], {"scenario": "str"} | NOTE_COLUMNS)
        return ExperimentResults(trials, typed_table([], heading | {"method": "str"}), notes, refusal=str(error))

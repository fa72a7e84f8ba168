"""Runs the scenarios of an experiment, on virtual fish or on a pilot's recorded values, and plans each that asks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from finsilico.config.experiment import Swept
from finsilico.core.design import Design
from finsilico.measures.stored import read_measurements
from finsilico.power.plan import Basis, Plan, plan_for
from finsilico.power.recorded import recorded_basis
from finsilico.power.virtual_fish import virtual_basis
from finsilico.quality.wells import WellQuality, occupancy_of
from finsilico.virtual.engine import each_scenario, naming_scenario
from finsilico.virtual.pilot import Source
from finsilico.virtual.results import ExperimentResults, Notes

_Step = tuple[str, ExperimentResults, Basis | None]


def _on_virtual_fish(scenarios: Mapping[int, Swept], source: Source, seed: int, threads: int) -> Iterator[_Step]:
    for run in each_scenario(scenarios, source, seed, threads):
        with naming_scenario(run.swept):
            basis = virtual_basis(run) if run.swept.scenario.measure else None
        yield run.swept.label, run.results, basis


def _on_recorded_values(scenarios: Mapping[int, Swept], source: Source, seed: int) -> Iterator[_Step]:
    assert source.recorded and source.design and source.quality
    pilot = read_measurements([], [source.recorded]), Design.read(source.design)
    occupancy = occupancy_of(WellQuality.read(source.quality))
    for swept in scenarios.values():
        with naming_scenario(swept):
            basis = recorded_basis(*pilot, occupancy, source.pilot.origin, swept.scenario, seed)
        yield swept.label, ExperimentResults.of(), basis


def plan_scenarios(
    scenarios: Mapping[int, Swept], source: Source, seed: int, threads: int = 1
) -> tuple[ExperimentResults, Plan]:
    """Return the virtual trials with all notes, and the sample sizes."""
    recorded, parts, plans = source.pilot.in_wells, [], []
    steps = (
        _on_recorded_values(scenarios, source, seed) if recorded else _on_virtual_fish(scenarios, source, seed, threads)
    )
    for label, results, basis in steps:
        parts.append(replace(results, notes=Notes.of((label, (note,)) for note in basis.notes)) if basis else results)
        plans += [plan_for(basis, label)] if basis else []
    return ExperimentResults.joined(parts), Plan.joined(plans)

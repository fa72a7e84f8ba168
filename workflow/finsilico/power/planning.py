"""Puts a scenario's arms to the power calculation, for the primary measure and, to explore, for every other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from finsilico.config.scenario import Scenario
from finsilico.core.measure import Measure, Test
from finsilico.errors import InputError
from finsilico.measures.catalog import select
from finsilico.models.seeds import stream
from finsilico.power.effects import ArmValues, ScaledEffect
from finsilico.power.pilot_sample import PilotSample, evidence_for
from finsilico.power.resampling import Pool, Resampler
from finsilico.power.sample_size import PowerAnalysis, sizes_needed
from finsilico.virtual.arms import VirtualArm, measure_names
from finsilico.virtual.population import TABLE_FISH
from finsilico.virtual.tanks import Stocking, TankSimulator, values_of

EXPLORING_RESAMPLES = 1000


def _differences(control: VirtualArm, arm: VirtualArm) -> str:
    """In a few words, how an arm differs from the control."""
    ours, theirs = arm.cohort, control.cohort
    words = {
        ours.condition.label: ours.condition != theirs.condition,
        "another tank": ours.trial.scene.arena != theirs.trial.scene.arena,
        f"{len(ours.trial.scene.fish)} fish a tank": ours.trial.scene.fish != theirs.trial.scene.fish,
        f"{len(ours.trial.scene.treated)} treated": ours.trial.scene.treated != theirs.trial.scene.treated,
        "home base": ours.home_base != theirs.home_base,
        "stimulus": ours.stimulus != theirs.stimulus,
        (arm.settings.change.label if arm.settings.change else "no change"): ours.amount != theirs.amount,
    }
    return ", ".join(word for word, differs in words.items() if differs) or "no change"


@dataclass(frozen=True)
class Planner:
    facility: TankSimulator
    scenario: Scenario
    arms: list[VirtualArm]

    def _pool(self, arm: VirtualArm, cohort: Stocking, measure: str) -> Pool:
        """Without the tanks in which the measure has no value."""
        same_fish = cohort.trial.scene.fish == arm.cohort.trial.scene.fish
        names = measure_names(self.facility, self.scenario) if same_fish else None
        rows = values_of(self.facility.measures(cohort, arm.batch, names), measure, self.scenario.subjects)
        rows = rows.dropna(subset="value")
        return Pool(rows["value"].to_numpy(), rows["censored"].to_numpy())

    def _is_stated(self, arm: VirtualArm, measure: str) -> bool:
        """Whether the arm's change was stated for this very measure and these fish."""
        on_subjects = self.scenario.subjects == "treated" or not arm.cohort.trial.scene.is_mixed
        return arm.realised is not None and arm.realised.measure == measure and on_subjects

    def _side(self, arm: VirtualArm, measure: str) -> ArmValues | None:
        pools = [self._pool(arm, cohort, measure).values for cohort in (arm.cohort, arm.unchanged, arm.at_pilot)]
        if min(map(len, pools)) < 2:
            return None
        changed, unchanged, at_pilot = pools
        if (change := arm.settings.change) and self._is_stated(arm, measure):
            return ArmValues(arm.cohort.condition, unchanged, at_pilot, unchanged.mean() * change.factor, change.by)
        return ArmValues(arm.cohort.condition, unchanged, at_pilot, changed.mean())

    def _evidence(self, control: ArmValues, arm: ArmValues, measure: str) -> PilotSample:
        if self.facility.population.tabulated_sd is None:
            return evidence_for(self.facility, [control.condition, arm.condition], measure, self.scenario.subjects)
        # A table has no values of its own: it counts as a pilot of its size that saw what its virtual fish show.
        deviates = special.ndtri((np.arange(TABLE_FISH) + 0.5) / TABLE_FISH)
        values = control.at_pilot.mean() + control.at_pilot.std() * deviates / deviates.std(ddof=1)
        return PilotSample({control.condition.cells[0]: values})

    def anchors(self, measure: str) -> list[ScaledEffect] | None:
        """One for each arm but the control; None if the pilot cannot speak to this measure."""
        sides = [side for arm in self.arms if (side := self._side(arm, measure))]
        if len(sides) < len(self.arms):
            return None
        anchors = [ScaledEffect(sides[0], side, self._evidence(sides[0], side, measure)) for side in sides[1:]]
        return anchors if all(anchor.is_usable for anchor in anchors) else None

    def _tested_pool(self, arm: VirtualArm, measure: str, test: Test) -> Pool:
        """Slower virtual fish are also more alike. A drug need not be so kind, so a change never narrows an arm."""
        pool, before = self._pool(arm, arm.cohort, measure), self._pool(arm, arm.unchanged, measure)
        mean, sd = pool.values.mean(), pool.values.std()
        if test != "mean" or not 0 < sd < before.values.std():
            return pool
        return Pool(mean + (pool.values - mean) * before.values.std() / sd, pool.censored)

    def _question(self, measure: Measure, test: Test, resamples: int) -> PowerAnalysis | None:
        anchors, scenario, seed = self.anchors(measure.name), self.scenario, self.facility.seed
        if anchors is None:
            return None
        control, *others = self.arms
        contrasts = [
            anchor.contrast(
                f"{arm.name} vs {control.name}", _differences(control, arm), scenario.assurance, stream(seed, "pilots")
            )
            for arm, anchor in zip(others, anchors, strict=True)
        ]
        pools = [self._tested_pool(arm, measure.name, test) for arm in self.arms]
        allocations, sds = [arm.settings.allocation for arm in self.arms], [one.unit(test) for one in anchors]
        defined = min(len(pool.values) for pool in pools) / (control.batch.tanks * control.batch.repeats)
        return PowerAnalysis(
            measure.name,
            measure.unit,
            test,
            contrasts,
            Resampler(pools, sds, allocations, test, scenario.alpha, resamples, seed),
            allocations,
            [len(arm.cohort.trial.scene.fish) for arm in self.arms],
            kept=(1 - (scenario.exclusions or 0)) * defined,
            settings=scenario,
        )

    def primary(self) -> PowerAnalysis:
        (measure,) = select(self.arms[0].cohort.trial.scene, self.facility.measuring, [str(self.scenario.measure)])
        if measure.test is None:
            raise InputError(f"`{measure.name}` describes the tracking, not the fish. Choose another `measure`.")
        test = measure.test if self.scenario.test == "auto" or measure.test == "survival" else self.scenario.test
        question = self._question(measure, test, self.scenario.resamples)
        if question is None:
            raise InputError(
                f"The pilot does not show how `{measure.name}` differs between tanks, and simulation cannot supply "
                "that. It takes a value in each arm's condition, at least two recordings of one condition whose "
                "values differ, and virtual fish in which the measure varies. Record more, or choose another `measure`."
                + " A zone must be among the pilot's own `analysis.zones`."
                * bool(self.scenario.zones)
            )
        return question

    def exploration(self, primary: PowerAnalysis) -> pd.DataFrame:
        """The tanks that each measure would need, the fewest first. Its effect is the model's prediction."""
        rows, scene = [], self.arms[0].cohort.trial.scene
        for measure in select(scene, self.facility.measuring, measure_names(self.facility, self.scenario)):
            question: PowerAnalysis | None = primary
            if measure.name != primary.measure:
                if not measure.test or measure.restates or not any(primary.effects(assured=False)):
                    continue
                question = self._question(measure, measure.test, min(EXPLORING_RESAMPLES, self.scenario.resamples))
            if question:
                needs = (sizes_needed(question, assured=flag) for flag in (True, False))
                rows += [
                    (one.name, measure.name, measure.unit, question.test, one.mean, one.plug_in * one.sd, *sizes)
                    for one, *sizes in zip(question.contrasts, *needs, strict=True)
                ]
        columns = ["contrast", "measure", "unit", "test", "control_mean", "effect", "tanks_per_arm", "plug_in"]
        table = pd.DataFrame(rows, columns=columns).astype({"tanks_per_arm": "Int64", "plug_in": "Int64"})
        table = table.assign(primary=table["measure"] == primary.measure, largest=max(self.scenario.sizes))
        return table.sort_values(["contrast", "tanks_per_arm", "plug_in"], kind="stable")

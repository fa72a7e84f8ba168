"""The basis of a sample size in recorded values alone, which are resampled within the blocks of their design."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.change import Change
from finsilico.config.levels import find_factor, weighted_levels
from finsilico.config.scenario import Arm, Scenario
from finsilico.core.design import FEWEST, TRIAL, Design, Role
from finsilico.core.findings import Finding
from finsilico.core.measurements import Measurements
from finsilico.errors import InputError
from finsilico.models.seeds import stream
from finsilico.power.plan import Basis
from finsilico.power.resampling import Pool, Resampler
from finsilico.power.sample_size import Contrast, PowerAnalysis
from finsilico.quality.wells import Occupancy
from finsilico.stats.design import confounding_in
from finsilico.stats.findings import OfDesign
from finsilico.stats.outcomes import Assay, assays
from finsilico.stats.units import Observations
from finsilico.virtual.notes import OfExperiment, origin_notes
from finsilico.virtual.pilot import Origin
from finsilico.virtual.pilot_sample import Moments, PilotSample, pooled_variance


@dataclass(frozen=True)
class RecordedArm:
    """`values` holds the pilot's in the arm's `condition`, an array for each block that all arms share."""

    name: str
    condition: str
    values: Sequence[np.ndarray]
    change: Change
    allocation: float

    @property
    def widening(self) -> float:
        """Return the factor on the arm's spread. A rise widens it, but a fall is not taken to narrow it."""
        return max(self.change.factor, 1.0)


def resampler_of(arms: Sequence[RecordedArm], scenario: Scenario, block_size: int, seed: int) -> Resampler:
    """Prepare to draw experiments from these arms, the control first."""
    pools = [[Pool(values * arm.widening, np.zeros(len(values), bool)) for values in arm.values] for arm in arms]
    sds = [float(np.sqrt(np.mean([pool.values.var() for pool in (*pools[0], *own)]))) for own in pools[1:]]
    test, allocations = "mean" if scenario.test == "auto" else scenario.test, [arm.allocation for arm in arms]
    return Resampler(pools, sds, allocations, test, scenario.alpha, scenario.resamples, seed, block_size)


def contrast(control: RecordedArm, arm: RecordedArm, assurance: float, random: np.random.Generator) -> Contrast:
    """Compare an arm with the control.

    The assured effect is the least of three: allowing for the pilot's few values if they are normal, the same if they
    are as skewed as they look, and allowing for how the effect differs among its few blocks.
    """
    pair, blocks = (control, arm), range(len(control.values))
    sample = PilotSample({(str(block), one.condition): one.values[block] for one in pair for block in blocks})
    widening = np.sqrt(np.mean([one.widening**2 for one in pair]))

    def differences(moments: Moments) -> np.ndarray:
        """Return the difference of the arms' means in each block, along the first axis."""
        before, after = (
            np.array([moments.means[str(block), one.condition] for block in blocks]) * one.change.factor + one.change.by
            for one in pair
        )
        return after - before

    observed = sample.observed
    by_block, sd = differences(observed), float(observed.sd * widening)
    sign, plug_in = np.sign(by_block.mean()), float(by_block.mean() / sd)
    residuals = np.concatenate([values - values.mean() for values in sample.values.values()])
    worlds = [sample.plausible(random, shape) for shape in (None, residuals)]
    limits = [np.quantile(sign * differences(one).mean(axis=0) / (one.sd * widening), 1 - assurance) for one in worlds]
    if len(blocks) > 1:
        sds = widening * np.sqrt([pooled_variance(one.values[block] for one in pair) for block in blocks])
        effects = sign * by_block / np.where(sds > 0, sds, sd)
        limits.append(abs(plug_in) - stats.t.ppf(assurance, len(blocks) - 1) * stats.sem(effects))
    words = [arm.condition] * (arm.condition != control.condition) + [arm.change.label] * (not arm.change.is_none)
    return Contrast(
        f"{arm.name} vs {control.name}",
        ", ".join(words) or "no change",
        plug_in=plug_in,
        assured=float(sign * np.clip(min(limits), 0, abs(plug_in))),
        textbook=plug_in * widening,
        mean=float(np.mean([values.mean() for values in control.values])),
        sd=sd,
        assured_sd=max(sd, *(float(np.quantile(one.sd, assurance) * widening) for one in worlds)),
        pilot_tanks=sample.count,
    )


def _level(factor: str, typed: str, levels: Sequence[str]) -> str:
    level, *between = weighted_levels(factor, typed, list(levels))
    if between:
        raise InputError(f"The pilot has no animals with {factor} {typed}. It has: {', '.join(levels)}.")
    return level


def _assay_for(found: Sequence[Assay], stratum: str, conditions: Sequence[Mapping[str, str]]) -> Assay:
    """Return the one stratum that all arms are of."""
    levels = [assay.stratum for assay in found]
    chosen = {_level(stratum, one[stratum], levels) if stratum in one else "" for one in conditions}
    if len(found) > 1 and (len(chosen) > 1 or "" in chosen):
        raise InputError(
            f"The pilot has several of `{stratum}`. Choose one, as in `condition: {{{stratum}: {levels[0]}}}`."
        )
    return found[levels.index(chosen.pop()) if len(found) > 1 else 0]


def _subjects_in(
    values: Observations, assay: Assay, stratum: str, asked: Mapping[str, str]
) -> tuple[str, Observations]:
    """Return a condition's name and its subjects. A factor that it does not name is at its first level."""
    words = []
    for factor, levels in assay.design.levels.items():
        level = _level(factor, asked.get(factor, levels[0]), levels)
        values = values[values[factor] == level]
        words.append(f"{factor} {level}")
    return ", ".join(words + [f"{stratum} {assay.stratum}"] * bool(assay.stratum)) or "all animals", values


def _notes(design: Design, block: str, blocks: int) -> Iterator[Finding]:
    if blocks == 1:
        yield OfExperiment.ONE_BLOCK.finding(block=block)
    for found in (one for one in confounding_in(design) if one.kind is OfDesign.CONFOUNDED):
        yield found.model_copy(update={"kind": OfExperiment.CONFOUNDED})


def recorded_basis(
    measurements: Measurements, design: Design, occupancy: Occupancy, origin: Origin, scenario: Scenario, seed: int
) -> Basis:
    """Make the basis of a sample size from a pilot's subjects, as its own analysis arranges them."""
    stratum, block, settings = next(iter(design.columns(Role.STRATUM)), ""), occupancy.block, scenario.arms
    known = [*design.factors, *filter(None, [stratum])]
    if scenario.arm_for_each:
        factor = find_factor(scenario.arm_for_each, design.factors)
        settings = {level: Arm(condition={factor: level}) for level in design.levels[factor]}
    typed = [(scenario.condition or {}) | (arm.condition or {}) for arm in settings.values()]
    conditions = [{find_factor(factor, known): level for factor, level in one.items()} for one in typed]
    assay = _assay_for(assays(measurements, design, ComparisonSettings(primary=scenario.measure)), stratum, conditions)
    if (outcome := assay.primary) is None:
        raise InputError(f"The pilot has no values of {scenario.measure} in this condition.")
    values = outcome.whole if block in outcome.whole else outcome.whole.assign(**{block: ""})
    chosen = [_subjects_in(values, assay, stratum, condition) for condition in conditions]
    by_block = [{name: rows["value"].to_numpy() for name, rows in own.groupby(block)} for _, own in chosen]
    shared = [name for name in by_block[0] if all(len(own.get(name, ())) >= FEWEST for own in by_block)]
    if not any(by_block[0][name].std() > 0 for name in shared):
        raise InputError(
            f"No {block} of the pilot holds {FEWEST} animals of every arm whose {scenario.measure} differs, so there "
            f"is nothing to resample. State the effect as a `change` of the control, or record such a {block}."
        )
    arms = [
        RecordedArm(name, condition, [own[one] for one in shared], arm.change or Change(), arm.allocation)
        for (name, arm), (condition, _), own in zip(settings.items(), chosen, by_block, strict=True)
    ]
    kept = 1 - (occupancy.lost if scenario.exclusions is None else scenario.exclusions)
    analysis = PowerAnalysis(
        outcome.measure.name,
        outcome.measure.unit,
        occupancy.duration,
        [contrast(arms[0], arm, scenario.assurance, stream(seed, "pilots")) for arm in arms[1:]],
        resampler_of(arms, scenario, max(int(occupancy.places * kept), len(arms)), seed),
        dict.fromkeys(settings, 1),
        kept,
        scenario,
    )
    used = {trial for own in conditions for trial in _subjects_in(outcome.trials, assay, stratum, own)[1][TRIAL]}
    return Basis(analysis, (*origin_notes(origin), *_notes(assay.design.only(used), block, len(shared))))

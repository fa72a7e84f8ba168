"""Says in plain words where an experiment goes beyond what its pilot saw."""

from collections.abc import Iterator
from typing import NamedTuple

from finsilico.core.arenas import Arena, Box, Circle, bounds
from finsilico.power.effects import ScaledEffect
from finsilico.virtual.arms import VirtualArm
from finsilico.virtual.pilot import Origin
from finsilico.virtual.population import Population

ORIGINS: dict[Origin, str] = {
    "simulated": "The pilot's recordings are simulated, so this is a demonstration and says nothing about real fish.",
    "example": "These are a few unrepresentative fish of another lab, for demonstration only.",
    "kept": "Only the pilot's parameters are at hand, so its twins stand in for its recorded measures.",
    "table": "These fish are drawn within one SD of a published table. They vary less than real ones and are for "
    "demonstration only.",
}
SAME_DURATION = 0.1  # the share by which a trial's length may differ from the pilot's without a note
POOR_LEVEL = 0.25  # the share by which the virtual fish's mean may miss the recorded one without a note
FEW_DEGREES = 5


class Note(NamedTuple):
    """One that is not `extrapolation` still belongs beside the result."""

    kind: str
    text: str
    extrapolation: bool = True


def tank_in_words(arena: Arena) -> str:
    low, high = bounds(arena)
    sizes = " × ".join(f"{size:.4g}" for size in (high - low)[isinstance(arena, Circle) :])
    return f"{sizes} cm {'box' if isinstance(arena, Box) else 'round tank' if isinstance(arena, Circle) else 'polygon'}"


def population_notes(population: Population, origin: Origin) -> Iterator[Note]:
    if origin in ORIGINS:
        yield Note("population", ORIGINS[origin], False)
    if unfitted := [name for name, member in population.members.items() if member.fish is None]:
        count = f"{len(unfitted)} of the pilot's {len(population.members)} recordings"
        yield Note("unfitted", f"{count} have no complete {population.method} fit and give no virtual fish.", False)
    if len(population.members) - len(unfitted) == 1 and origin != "table":
        yield Note("clones", "The fish come from a single fit, so their tanks differ less than real ones do.", False)
    if population.method == "published" and origin != "table":
        yield Note(
            "poor twin", "These fish follow the published recipe, whose twins are often unlike their recordings."
        )


def arm_notes(arm: VirtualArm, population: Population) -> Iterator[Note]:
    ours, pilots, condition = arm.cohort.trial, arm.at_pilot.trial, arm.cohort.condition
    if condition.is_interpolated:
        yield Note("dose", f"No fish was recorded at {condition.label}: it lies on a line between the nearest doses.")
    if ours.scene.arena != pilots.scene.arena:
        tanks = (
            f"The tank is a {tank_in_words(ours.scene.arena)}; the pilot's was a {tank_in_words(pilots.scene.arena)}"
        )
        yield Note("tank", f"{tanks}. What that does is the model's prediction, which no assurance covers.")
    if (ours.scene.fish, ours.scene.treated) != (pilots.scene.fish, pilots.scene.treated):
        here, there = (f"{len(one.scene.fish)} fish, {len(one.scene.treated)} treated" for one in (ours, pilots))
        alone = " Its fish swam alone, so these ignore each other." if len(pilots.scene.fish) == 1 else ""
        yield Note("group size", f"A tank holds {here}; in the pilot it held {there}.{alone}")
    if abs(ours.duration / pilots.duration - 1) > SAME_DURATION:
        unseen = " What fish do after that was never seen." if ours.duration > pilots.duration else ""
        yield Note("duration", f"A trial lasts {ours.duration:g} s; the pilot's lasted {pilots.duration:g} s.{unseen}")
    if arm.cohort.home_base or arm.cohort.stimulus:
        yield Note("extension", "The pull of a home base or stimulus is as stated; it was not fitted to any fish.")
    if poor := [name for cell in condition.cells for name in cell if name in population.poor_twins]:
        yield Note("poor twin", f"The twins of {', '.join(poor)} are poor likenesses, and virtual fish come from them.")


def planning_notes(arm: VirtualArm, anchor: ScaledEffect, measure: str) -> Iterator[Note]:
    if arm.realised and arm.realised.measure != measure:
        yield Note(
            "other measure", f"How a change of {arm.realised.measure} shows in {measure} is the model's prediction."
        )
    observed, virtual = anchor.evidence.observed, anchor.control.at_pilot.mean()
    recorded = float(observed.mean(anchor.control.condition))
    if abs(virtual - recorded) > max(POOR_LEVEL * abs(recorded), observed.sd / 2):
        means = f"The virtual fish's mean {measure} is {virtual:.3g} and the pilot's {recorded:.3g}"
        yield Note("poor twin", f"{means}. The pilot's mean and SD are used, but the model's ratios may be off too.")
    if anchor.least_sd > anchor.pilot_sd(observed):
        sds = f"The pilot's SD, {anchor.pilot_sd(observed):.3g}, is below that of repeated trials of one virtual fish"
        yield Note("steady pilot", f"{sds}, {anchor.least_sd:.3g}. That may be luck, so the larger is used.", False)
    if anchor.control.condition.peers != anchor.control.condition.cells:
        text = "The control has few recordings, so the SD is pooled over all conditions, unless its own is larger."
        yield Note("pooled", text, False)
    if (degrees := anchor.evidence.degrees_of_freedom) < FEW_DEGREES:
        few = f"The pilot's SD has only {degrees} degree{'s' * (degrees > 1)} of freedom, so it may be far too low."
        yield Note("small pilot", f"{few} A few more tanks in the pilot would probably save animals.", False)

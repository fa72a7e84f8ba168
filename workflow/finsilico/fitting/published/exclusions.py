"""The papers' rules for leaving fish out of the parameter statistics. Those fish still get parameters and twins."""

from collections.abc import Container, Iterable, Sequence
from enum import auto
from pathlib import Path

import numpy as np

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.arenas import bounds
from finsilico.core.findings import Findings, Kind, Severity
from finsilico.core.fit import Estimates
from finsilico.core.tracks import Scene
from finsilico.fitting.stored import PublishedFit, Usage
from finsilico.models.parameters import GAINS
from finsilico.tables import Table

LEAST_ROOM = 0.1  # share of a tank's area that must lie clear of the walls for a fish to be expected there


class OfFit(Kind):
    """Why a fish's published parameters are not compared."""

    SET_ASIDE = auto()
    COPY = auto()
    FROZEN = auto()
    LITTLE_SWIMMING = auto()
    LITTLE_OPEN_WATER = auto()
    FAILED = auto()
    AT_A_BOUND = auto()


class Exclusions(Table):
    """A row for each recording and fish, with its `Usage`."""

    recording: str
    fish: str | None
    swimming: float
    open_water: float
    frozen_share: float
    wall_terms: bool | None
    speed_scaled: bool | None
    excluded: bool
    findings: Findings


def _has_room(scene: Scene, margin: float) -> bool:
    low, high = bounds(scene.arena)
    clearance = scene.arena.wall_distance(np.stack(np.meshgrid(*np.linspace(low, high, 201).T), axis=-1))
    return bool((clearance[clearance > 0] > margin * scene.body_length).mean() >= LEAST_ROOM)


def _fault(scene: Scene, usage: Usage, estimates: Estimates, settings: CalibrationSettings) -> Findings:
    """Find the first rule that one fish breaks, if any."""

    def broken(rule: OfFit, **figures: float | list[str]) -> Findings:
        return (rule.finding(Severity.EXCLUSION, recording="", fish=usage.fish, **figures),)

    own, least = estimates[estimates["fish"] == usage.fish], settings.least_swimming
    stuck = own.loc[own["parameter"].isin(GAINS) & (own["status"] == "at a bound"), "parameter"]
    if scene.dimensions == 3 and usage.frozen_share > settings.most_frozen:
        return broken(OfFit.FROZEN, share=usage.frozen_share, most=settings.most_frozen)
    if usage.swimming < least:
        return broken(OfFit.LITTLE_SWIMMING, seconds=usage.swimming, least=least)
    expected_there = scene.dimensions == 2 and (not usage.wall_terms or _has_room(scene, settings.wall_margin))
    if settings.wall_margin and expected_there and usage.open_water < least:
        return broken(OfFit.LITTLE_OPEN_WATER, seconds=usage.open_water, least=least)
    if (own["status"] == "failed").any():
        return broken(OfFit.FAILED)
    return broken(OfFit.AT_A_BOUND, parameters=list(stuck)) if len(stuck) else ()


def reasons(
    scene: Scene, usage: Sequence[Usage], estimates: Estimates, settings: CalibrationSettings
) -> list[Findings]:
    """Find why each fish is left out. In a plane one fish takes its whole trial with it."""
    found = [_fault(scene, fish, estimates, settings) for fish in usage]
    return found if scene.dimensions == 3 else [sum(found, ())] * len(found)


def exclusions_of(published: Iterable[Path], settings: CalibrationSettings, copies: Container[str] = ()) -> Exclusions:
    """Apply the rules to each recording's published fit."""
    rows: list[dict[str, object]] = []
    for path in published:
        fit = PublishedFit.read(path)
        if fit.recording is None:
            aside = (OfFit.SET_ASIDE.finding(Severity.EXCLUSION),)
            rows.append({"recording": path.stem, "excluded": True, "findings": aside})
            continue
        why = reasons(fit.recording.scene, fit.usage, Estimates.read(path), settings)
        if path.stem in copies:
            why = [(OfFit.COPY.finding(Severity.EXCLUSION),)] * len(why)
        rows += [
            {"recording": path.stem, **fish._asdict(), "excluded": bool(found), "findings": found}
            for fish, found in zip(fit.usage, why, strict=True)
        ]
    return Exclusions.of(rows)

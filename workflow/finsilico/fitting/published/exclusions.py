"""The papers' rules for leaving fish out of the parameter statistics. Those fish still get parameters and twins."""

from collections.abc import Container, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.arenas import bounds
from finsilico.core.tracks import Scene
from finsilico.fitting.published.steps import Usage
from finsilico.models.estimates import read_estimates
from finsilico.models.parameters import GAINS
from finsilico.tables import read_notes, typed_table

LEAST_ROOM = 0.1  # share of a tank's area that must lie clear of the walls for a fish to be expected there
COLUMNS = {
    **dict.fromkeys(["recording", "fish"], "str"),
    **dict.fromkeys(["swimming", "open_water", "frozen_share"], "float"),
    **dict.fromkeys(["wall_terms", "speed_scaled"], "boolean"),
    "excluded": "bool",
    "reason": "str",
}


def _has_room(scene: Scene, margin: float) -> bool:
    low, high = bounds(scene.arena)
    clearance = scene.arena.wall_distance(np.stack(np.meshgrid(*np.linspace(low, high, 201).T), axis=-1))
    return bool((clearance[clearance > 0] > margin * scene.body_length).mean() >= LEAST_ROOM)


def _fault(scene: Scene, usage: Usage, estimates: pd.DataFrame, settings: CalibrationSettings) -> str:
    """What is wrong with one fish, if anything."""
    own, least = estimates[estimates["fish"] == usage.fish], settings.least_swimming
    stuck = own.loc[own["parameter"].isin(GAINS) & (own["status"] == "at a bound"), "parameter"]
    if scene.dimensions == 3 and usage.frozen_share > settings.most_frozen:
        return f"was frozen for {usage.frozen_share:.0%} of the time, more than {settings.most_frozen:.0%}"
    if usage.swimming < least:
        return f"swam for {usage.swimming:.1f} s, less than {least:g} s"
    expected_there = scene.dimensions == 2 and (not usage.wall_terms or _has_room(scene, settings.wall_margin))
    if settings.wall_margin and expected_there and usage.open_water < least:
        return f"swam for {usage.open_water:.1f} s clear of the walls, less than {least:g} s"
    if (own["status"] == "failed").any():
        return "could not be fitted"
    return f"has {' and '.join(stuck)} at a bound" if len(stuck) else ""


def reasons(scene: Scene, usage: list[Usage], estimates: pd.DataFrame, settings: CalibrationSettings) -> list[str]:
    """Why each fish is left out; empty if it is not. In a plane one fish takes its whole trial with it."""
    faults = [(fish.fish, _fault(scene, fish, estimates, settings)) for fish in usage]
    found = [f"Fish {fish} {fault}." if fault else "" for fish, fault in faults]
    return found if scene.dimensions == 3 else [" ".join(filter(None, found))] * len(found)


def exclusions_of(
    published: Iterable[Path], settings: CalibrationSettings, copies: Container[str] = ()
) -> pd.DataFrame:
    """One row per recording and fish, from each recording's published fit."""
    rows: list[dict[str, object]] = []
    for path in published:
        notes = read_notes(path)
        if "scene" not in notes:
            rows.append({"recording": path.stem, "excluded": True, "reason": "The recording was set aside."})
            continue
        usage = [Usage(**fish) for fish in notes["usage"]]
        why = reasons(Scene.model_validate(notes["scene"]), usage, read_estimates(path), settings)
        if path.stem in copies:
            why = ["It has the same tracks as another recording."] * len(usage)
        rows += [
            {"recording": path.stem, **fish._asdict(), "excluded": bool(reason), "reason": reason}
            for fish, reason in zip(usage, why, strict=True)
        ]
    return typed_table(rows, COLUMNS)

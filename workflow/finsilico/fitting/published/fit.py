"""The published calibration of one recording, from its kinematics to a value for every parameter of every fish."""

from typing import NamedTuple

import numpy as np

from finsilico.config.fitting import CalibrationSettings, KinematicsSettings
from finsilico.core.tracks import Scene, Tracks
from finsilico.fitting.kinematics import Kinematics, kinematics_of
from finsilico.fitting.published.curves import fit_speed_scaling, fit_wall
from finsilico.fitting.published.defaults import COLLISION_GAIN, PLANAR_DEFAULTS, SPATIAL_DEFAULTS, WALL_PROPENSITY
from finsilico.fitting.published.planar import fit_planar, freezing_chain, neighbours
from finsilico.fitting.published.spatial import fit_spatial
from finsilico.fitting.published.steps import Steps, usable_steps
from finsilico.fitting.stored import Usage, WallCurve
from finsilico.models.estimates import Estimate
from finsilico.models.parameters import PARAMETERS
from finsilico.models.seeds import stream


class Calibration(NamedTuple):
    """All that the published fit finds in one recording."""

    estimates: list[Estimate]
    usage: list[Usage]
    wall_curve: WallCurve | None = None


def _borrow(scene: Scene, fish: str, name: str, default: float, fitted: list[Estimate]) -> Estimate:
    """Take the median of the tank mates that had the same treatment, or else of all, or else the default."""
    mates = [row for row in fitted if row.parameter == name and row.status != "failed"]
    alike = [row for row in mates if (row.fish in scene.treated) == (fish in scene.treated)]
    if not mates:
        return Estimate(fish, name, default, status="too little data")
    return Estimate(fish, name, float(np.median([row.estimate for row in alike or mates])), status="borrowed")


def _completed(scene: Scene, fitted: list[Estimate]) -> list[Estimate]:
    """Add a row for each parameter that a fish needs and has none of.

    A fish that was fitted, but saw too little of some neighbours, was fitted as ignoring them, so those gains stay 0.
    """
    estimates = []
    for index, fish in enumerate(scene.fish):
        needed, own = SPATIAL_DEFAULTS, {row.parameter: row for row in fitted if row.fish == fish}
        if scene.dimensions == 2:
            needed = PLANAR_DEFAULTS | {gain: 0.0 for pair in neighbours(scene, index) for gain in pair}
        lenders = [] if own else fitted
        estimates += [own.get(name) or _borrow(scene, fish, name, value, lenders) for name, value in needed.items()]
    return estimates


def _constants(**values: float) -> list[Estimate]:
    return [Estimate(None, name, value, status="fixed") for name, value in values.items()]


def _planar_fits(fish: list[Steps], settings: CalibrationSettings, seed: int) -> list[Estimate]:
    return [row for steps in fish for row in fit_planar(steps, settings, stream(seed, "starts", steps.usage.fish))]


def _planar(k: Kinematics, settings: CalibrationSettings, seed: int) -> Calibration:
    every = usable_steps(k, settings)
    enough = [steps for steps in every if steps.seconds >= settings.least_swimming]
    fitted, curve = _planar_fits(enough, settings, seed), None
    wall = _constants(wall_strength=settings.wall_strength, wall_decay=settings.wall_decay)
    rates = [row.estimate for row in fitted if row.parameter == "relaxation_rate" and row.status != "failed"]
    if settings.wall == "calibrated" and not rates:
        wall = [row._replace(status="too little data") for row in wall]
    elif settings.wall == "calibrated":
        wall, curve = fit_wall(usable_steps(k, settings.model_copy(update={"wall_margin": 0})), float(np.median(rates)))
        if any(steps.usage.wall_terms for steps in enough):
            calibrated = settings.model_copy(update={row.parameter: row.estimate for row in wall})
            fitted = _planar_fits(enough, calibrated, seed)
    chains = [row for pair in zip(k.scene.fish, k.frozen_windows, strict=True) for row in freezing_chain(*pair)]
    return Calibration(chains + _completed(k.scene, fitted) + wall, [steps.usage for steps in every], curve)


def _spatial(k: Kinematics, settings: CalibrationSettings, seed: int) -> Calibration:
    fitted, usage = [], []
    for steps in usable_steps(k, settings):
        scaled = False
        if steps.seconds >= settings.least_swimming:
            estimates, scaled = fit_spatial(steps, settings, stream(seed, "starts", steps.usage.fish))
            fitted += estimates + fit_speed_scaling(steps)
        usage.append(steps.usage._replace(speed_scaled=scaled))
    wall = _constants(collision_gain=COLLISION_GAIN, wall_propensity=WALL_PROPENSITY)
    return Calibration(_completed(k.scene, fitted) + wall, usage)


def calibrate(kinematics: Kinematics, settings: CalibrationSettings | None = None, seed: int = 1) -> Calibration:
    """Fit the published model to one recording's kinematics. The `seed` only scatters the optimiser's starts."""
    fit = _planar if kinematics.scene.dimensions == 2 else _spatial
    found = fit(kinematics, settings or CalibrationSettings(), seed)
    fish, names = [*kinematics.scene.fish, None], list(PARAMETERS)
    found.estimates.sort(key=lambda row: (fish.index(row.fish), names.index(row.parameter)))
    return found


def fit_published(
    tracks: Tracks,
    kinematics: KinematicsSettings | None = None,
    calibration: CalibrationSettings | None = None,
    seed: int = 1,
) -> list[Estimate]:
    """Filter one recording and fit the published model to it: the planar one or, with three axes, the 3D one."""
    return calibrate(kinematics_of(tracks, kinematics), calibration, seed).estimates

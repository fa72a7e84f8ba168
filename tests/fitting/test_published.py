from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.arenas import Box, Circle
from finsilico.core.tracks import Scene, Tracks
from finsilico.fitting.kinematics import kinematics_of
from finsilico.fitting.published.defaults import PLANAR_DEFAULTS
from finsilico.fitting.published.exclusions import reasons
from finsilico.fitting.published.fit import calibrate, fit_published
from finsilico.fitting.published.planar import freezing_chain
from finsilico.models.estimates import estimates_table, school_of
from finsilico.models.parameters import GAINS, school
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate
from finsilico.report.text.findings import sentences
from finsilico.report.text.fitting import EXCLUSIONS
from tests.fitting.truth import GROUP, PLANAR, SPATIAL, TANK, true_states

SETTINGS = CalibrationSettings()


def recording(scene, duration=90, fps=40):
    values = SPATIAL if scene.dimensions == 3 else PLANAR | {"turn_spread": 1.2}
    tracks = simulate(Trial(scene, duration, fps), school(len(scene.fish), **values), tank_keys(1, 1))
    return replace(tracks, positions=tracks.positions.astype(float))


def indexed(estimates):
    return pd.DataFrame(estimates).fillna({"fish": ""}).set_index(["fish", "parameter"])


def twins(scene, estimates):
    fish = school_of(estimates_table("r", "published", estimates), scene.fish)
    return simulate(Trial(scene, 60), fish, tank_keys(4, 1)).positions


def excluded(scene, found):
    why = reasons(scene, found.usage, estimates_table("r", "published", found.estimates), SETTINGS)
    return [sentences(findings, EXCLUSIONS) for findings in why]


@pytest.mark.parametrize(
    ("fish", "treated", "count"),
    [("12345", "1", 58), ("1", "", 8), ("1", "1", 8), ("123", "", 30), ("12", "12", 20), ("1234", "12", 48)],
)
def test_a_fish_has_gains_for_just_the_neighbours_that_it_has(fish, treated, count):
    scene = Scene(arena=Circle(diameter=90), fish=tuple(fish), treated=tuple(treated))
    table = indexed(fit_published(recording(scene, 40), calibration=CalibrationSettings(starts=1)))
    assert (table["status"] != "fixed").sum() == count
    assert table.loc[""]["estimate"].to_dict() == {"wall_strength": 11.68, "wall_decay": 0.19}


@pytest.mark.parametrize("scene", [GROUP, Scene(arena=Circle(diameter=40, depth=11))], ids=["2d", "3d"])
def test_a_mirror_changes_nothing_but_the_sign_of_the_yaw_correlation(scene):
    tracks = recording(scene)
    mirrored = replace(tracks, positions=tracks.positions * [-1, 1, 1][: scene.dimensions])
    first, second = (indexed(fit_published(one))["estimate"] for one in (tracks, mirrored))
    second[second.index.get_level_values("parameter") == "speed_yaw_correlation"] *= -1
    np.testing.assert_allclose(first, second, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("scene", [Scene(arena=Circle(diameter=90)), TANK], ids=["2d", "3d"])
def test_the_same_fish_at_any_frame_rate_has_the_same_parameters(scene):
    usual, *others = (indexed(fit_published(recording(scene, 200, fps)))["estimate"] for fps in (60, 15, 25, 240))
    for other in others:
        np.testing.assert_allclose(other, usual, rtol=0.1, atol=0.02)


def test_the_chain_counts_transitions_but_none_across_a_lost_window():
    freeze, resume = freezing_chain("1", np.array([0, 0, 0, 1, 1, 1, 0, 0, np.nan, 1, 0]))
    assert (freeze.estimate, resume.estimate) == (1 / 4, 2 / 4)
    assert freeze.low < 1 / 4 < freeze.high


def test_a_fish_that_never_moves_borrows_says_so_and_has_twins_that_stay_frozen():
    tracks = recording(GROUP)
    tracks.positions[0, 4] = [44, 0]
    found = calibrate(kinematics_of(tracks))
    table = indexed(found.estimates)
    assert set(table.loc["5"].loc[[*PLANAR_DEFAULTS, *GAINS], "status"]) == {"borrowed"}
    untreated = table.loc[list("234"), "estimate"].groupby("parameter").median()
    assert table.loc[("5", "turn_noise"), "estimate"] == untreated["turn_noise"]
    assert np.mean(np.diff(twins(GROUP, found.estimates)[:, 4], axis=1) == 0) > 0.95
    assert excluded(GROUP, found) == ["Fish 5 swam for 0.0 s, less than 10 s."] * 5


def test_no_gain_is_fitted_to_a_neighbour_that_never_swims():
    tracks = recording(GROUP)
    tracks.positions[0, 0] = np.nan
    row = indexed(fit_published(tracks)).loc["2", "attraction_to_treated"]
    assert (row["estimate"], row["status"]) == (0, "too little data")


@pytest.mark.parametrize("scene", [GROUP, TANK], ids=["2d", "3d"])
@pytest.mark.parametrize(("place", "frames"), [(np.nan, 800), (5.0, 800), (5.0, 2)], ids=["lost", "still", "brief"])
def test_a_tank_with_nothing_to_fit_gets_the_stated_defaults_and_twins(scene, place, frames):
    tracks = Tracks(np.full((1, len(scene.fish), frames, scene.dimensions), place), 40, scene)
    estimates = fit_published(tracks, calibration=CalibrationSettings(wall="calibrated"))
    assert indexed(estimates).loc["1", "turn_noise"]["status"] == "too little data"
    assert np.isfinite(twins(scene, estimates)).all()


@pytest.mark.parametrize("scene", [Scene(arena=Box(size=(200, 200))), Scene(arena=Box(size=(200, 200, 30)))])
@pytest.mark.parametrize("wall", ["constants", "calibrated"])
def test_a_fish_without_any_noise_is_at_the_bounds_and_still_has_twins(scene, wall):
    line = 15 + np.arange(1200)[:, None] * [0.125, 0.0, 0.0][: scene.dimensions]
    estimates = fit_published(Tracks(line[None, None], 40, scene), calibration=CalibrationSettings(wall=wall))
    assert indexed(estimates).loc["1", "turn_noise"]["status"] == "at a bound"
    assert np.isfinite(twins(scene, estimates)).all()


def test_the_wall_terms_enter_only_where_too_little_swimming_is_clear_of_the_walls():
    shallow, narrow = Scene(arena=Box(size=(56, 30, 10))), Scene(arena=Box(size=(20, 11)))
    for scene, expected in ((TANK, False), (shallow, True), (GROUP, False), (narrow, True)):
        found = calibrate(kinematics_of(recording(scene, 200)), CalibrationSettings(starts=1))
        assert {fish.wall_terms for fish in found.usage} == {expected}
        assert not any(excluded(scene, found))


def test_the_speed_scaling_is_in_the_likelihood_only_if_the_fish_shows_it():
    [states] = true_states(TANK, SPATIAL, 300)
    unrelated = replace(states, speed=np.roll(states.speed, 1000))
    assert [calibrate(one).usage[0].speed_scaled for one in (states, unrelated)] == [True, False]


def test_a_wall_hugger_in_a_large_tank_is_fitted_but_left_out_of_the_statistics():
    scene, angle = Scene(arena=Circle(diameter=90)), np.cumsum(np.random.default_rng(1).uniform(0, 0.01, 2000))
    found = calibrate(kinematics_of(Tracks(43 * np.stack([np.cos(angle), np.sin(angle)], -1)[None, None], 40, scene)))
    assert indexed(found.estimates).loc["1", "speed_noise"]["status"] == "ok"
    assert excluded(scene, found) == ["Fish 1 swam for 0.0 s clear of the walls, less than 10 s."]


def test_a_gain_at_its_bound_excludes_the_trial():
    found = calibrate(true_states(GROUP, PLANAR, 90)[0], CalibrationSettings(starts=1))
    at = [row[:2] for row in found.estimates].index(("3", "alignment"))
    found.estimates[at] = found.estimates[at]._replace(status="at a bound")
    assert excluded(GROUP, found) == ["Fish 3 has alignment at a bound."] * 5


def test_in_3d_freezing_excludes_the_fish_and_not_its_tank_mate():
    scene = TANK.model_copy(update={"fish": ("a", "b")})
    tracks = recording(scene, 100, 25)
    tracks.positions[0, 1, 500:] = tracks.positions[0, 1, 500]
    first, second = excluded(scene, calibrate(kinematics_of(tracks)))
    assert not first
    assert second.startswith("Fish b was frozen for 8")


def test_a_calibrated_wall_replaces_the_constants_and_has_an_interval():
    found = calibrate(kinematics_of(recording(GROUP)), CalibrationSettings(wall="calibrated", starts=1))
    strength = indexed(found.estimates).loc["", "wall_strength"]
    assert strength["status"] == "ok"
    assert strength["low"] < strength["estimate"] < strength["high"]
    assert found.wall_curve.smoothed[0] > found.wall_curve.smoothed[-1]


def test_a_speed_that_never_reverts_gets_its_measured_mean():
    [states] = true_states(TANK, SPATIAL, 300)
    rising = np.linspace(3, 7, states.speed.shape[1]) + np.random.default_rng(1).normal(0, 1e-3, states.speed.shape)
    found = calibrate(replace(states, speed=rising), CalibrationSettings(wall_margin=0))
    mean = indexed(found.estimates).loc["1", "mean_speed"]
    assert (mean["estimate"], mean["status"]) == (pytest.approx(5, abs=0.3), "fixed")

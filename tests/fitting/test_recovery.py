from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from finsilico.config.fitting import CalibrationSettings
from finsilico.core.arenas import Box, Circle, Polygon
from finsilico.core.tracks import Scene
from finsilico.fitting.published.curves import fit_speed_scaling, fit_wall
from finsilico.fitting.published.fit import calibrate
from finsilico.fitting.published.maximum import assess, maximise
from finsilico.fitting.published.planar import walls_seen
from finsilico.fitting.published.steps import usable_steps
from tests.fitting.truth import GROUP, PLANAR, SPATIAL, TANK, true_states

WITH_WALLS = CalibrationSettings(wall_margin=0, starts=1)


def recovered(scene, truth, duration, tanks, settings):
    """Every estimate of a likelihood or of the chain. Fish under the default reading have no A to recover."""
    rows = [row for tank in true_states(scene, truth, duration, tanks) for row in calibrate(tank, settings).estimates]
    table = pd.DataFrame(rows).query("status != 'fixed' and parameter != 'speed_scaling'")
    true = table["parameter"].map(truth)
    return table.assign(true=true, covered=true.between(table["low"], table["high"]))


@pytest.mark.parametrize(
    ("scene", "truth"),
    [
        (GROUP, PLANAR),
        (Scene(arena=Box(size=(20, 11)), view="side"), PLANAR),  # from here on, no sample is clear of the walls
        (Scene(arena=Polygon(corners=((3, 0), (25, 0), (28, 11), (0, 11))), fish=("a", "b")), PLANAR),
        (Scene(arena=Box(size=(56, 30, 10))), SPATIAL),
        (Scene(arena=Circle(diameter=30, depth=11)), SPATIAL),
    ],
    ids=["circle", "side view", "polygon", "3d box", "cylinder"],
)
def test_known_parameters_are_recovered_within_their_intervals(scene, truth):
    table = recovered(scene, truth, 600, 1, CalibrationSettings())
    errors = (table["high"] - table["low"]) / (2 * 1.645)
    assert set(table["status"]) == {"ok"}
    assert (abs(table["estimate"] - table["true"]) < 4 * errors).all()
    assert (errors / abs(table["true"])).median() < 0.15
    assert table["covered"].sum() >= stats.binom.ppf(0.001, len(table), 0.9)


@pytest.mark.slow
@pytest.mark.parametrize(("scene", "truth", "tanks"), [(GROUP, PLANAR, 16), (TANK, SPATIAL, 60)], ids=["2d", "3d"])
def test_intervals_cover_at_their_stated_rate(scene, truth, tanks):
    table = recovered(scene, truth, 200, tanks, WITH_WALLS)
    assert table["covered"].mean() == pytest.approx(0.9, abs=0.04)
    assert table.groupby("parameter")["covered"].mean().min() > 0.75


@pytest.mark.slow
def test_the_3d_fit_clear_of_the_walls_recovers_a_fish_that_ignores_them():
    table = recovered(Scene(arena=Box(size=(200, 200, 200))), SPATIAL | {"collision_gain": 0}, 600, 8, None)
    assert table["covered"].mean() > 0.8
    assert (table["estimate"] / table["true"]).groupby(table["parameter"]).mean().between(0.88, 1.12).all()


def test_intervals_still_cover_when_neighbouring_steps_depend_on_each_other():
    generator, covered = np.random.default_rng(1), []
    for _ in range(200):
        data = signal.lfilter(np.ones(8) / 8**0.5, 1, generator.normal(size=1600))

        def independent(values, data=data):
            return -((data - values["attraction"]) ** 2) / 2, {"attraction": data - values["attraction"]}

        [found] = assess("1", independent, {"attraction": data.mean()}, np.arange(0, 1600, 40))
        covered.append(found.low < 0 < found.high)
    assert np.mean(covered) == pytest.approx(0.9, abs=0.07)


def test_several_starts_escape_a_lesser_peak():
    def two_peaks(values):
        rate = np.array([values["relaxation_rate"]])
        x = np.log(rate)
        return np.cos(2 * np.pi * x) - (x - 1) ** 2, {
            "relaxation_rate": (-2 * np.pi * np.sin(2 * np.pi * x) - 2 * (x - 1)) / rate
        }

    one, many = (maximise(two_peaks, {"relaxation_rate": 1.05}, n, np.random.default_rng(1)) for n in (1, 30))
    assert one["relaxation_rate"] < 1.1
    assert many["relaxation_rate"] == pytest.approx(np.e, rel=1e-4)


def test_statuses_tell_a_bound_a_flat_likelihood_and_a_failure():
    data, generator, blocks = np.random.default_rng(1).normal(size=100), np.random.default_rng(2), np.arange(100)

    def likelihood(values):
        inside, outside = data - values["attraction"], data + 9 - values["alignment"]
        return -(inside**2 + outside**2) / 2, {"attraction": inside, "alignment": outside, "jump_size": 0 * data}

    def broken(values):
        return data * np.nan, dict.fromkeys(values, data * np.nan)

    guess = {"attraction": 1.0, "alignment": 0.0, "jump_size": 1.0}
    found = assess("1", likelihood, maximise(likelihood, guess, 2, generator), blocks)
    assert [row.status for row in found] == ["ok", "at a bound", "not identified"]
    assert found[1].estimate == pytest.approx(2)
    failed = assess("1", broken, maximise(broken, guess, 2, generator), blocks)
    assert [(row.status, np.isnan(row.estimate)) for row in failed] == [("failed", True)] * 3


def test_a_speed_that_follows_eq_8_gives_back_its_scaling():
    [states] = true_states(TANK, SPATIAL, 300)
    manoeuvre = np.random.default_rng(1).uniform(2, 4, states.speed.shape)
    states = replace(states, turn_rate=manoeuvre / 2, pitch_rate=-manoeuvre / 2, speed=15 / manoeuvre)
    [found] = fit_speed_scaling(usable_steps(states, WITH_WALLS)[0])
    assert found.estimate == pytest.approx(2 / np.log(2), rel=0.02)  # where 15 / A is the mean speed


def test_turning_that_follows_eq_8_gives_back_the_wall_function_despite_outliers():
    [states], generator = true_states(Scene(arena=Circle(diameter=40)), PLANAR, 300), np.random.default_rng(1)
    [steps] = usable_steps(states, WITH_WALLS)
    distance, away = walls_seen(steps)
    wild = np.where(generator.random(len(away)) < 0.05, generator.normal(0, 20, len(away)), 0)
    states.turn_rate[0, steps.index + 1] = away * 4 * np.exp(-0.2 * distance) + generator.normal(wild, 0.05)
    (strength, decay), curve = fit_wall([steps], relaxation_rate=3)
    assert (strength.estimate, decay.estimate) == pytest.approx((12, 0.2), rel=0.05)
    np.testing.assert_allclose(curve.fitted, curve.smoothed, atol=0.1)

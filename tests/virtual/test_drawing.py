import numpy as np
import pytest
from scipy import stats

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.design import design_of
from finsilico.core.tracks import Scene
from finsilico.errors import InputError
from finsilico.models.coefficients import mean_bout
from finsilico.models.parameters import PARAMETERS
from finsilico.virtual.conditions import condition_of
from finsilico.virtual.drawing import draw_fish, draw_gains, draw_twins, draw_uniform
from finsilico.virtual.population import Member, Population, papers_population
from tests.virtual.pilots import ALONE, SHOAL, fish, varied

ONE = np.array([False])


def population(schools, scene=ALONE, doses=None):
    design = {str(at): {"dose": str(doses[at])} if doses else {} for at in range(len(schools))}
    members = {name: Member(scene, 60.0, design[name], one, one) for name, one in zip(design, schools, strict=True)}
    return Population("refined", members, design_of(design, ComparisonSettings()))


def drawn(source, treated=ONE, count=20_000, spread=1.0, **condition):
    return draw_fish(source, condition_of(source, condition), treated, count, np.random.default_rng(1), spread)


def test_drawn_fish_keep_the_pilots_means_variances_and_correlations():
    logs = np.random.default_rng(0).multivariate_normal([1.8, 1.2], [[0.04, -0.05], [-0.05, 0.09]], 6)
    new = drawn(population([fish(cruise_speed=speed, turn_noise=noise) for speed, noise in np.exp(logs)]))[:, 0]
    found = np.log([new["cruise_speed"], new["turn_noise"]])
    assert found.mean(axis=1) == pytest.approx(logs.mean(axis=0), abs=0.005)
    assert np.cov(found) == pytest.approx(np.cov(logs.T), rel=0.04)
    assert not new["burst_rate"].any(), "a term that is off stays off"


def test_twins_are_the_recordings_own_fish_in_turn_and_keep_their_roles():
    scene = Scene(arena=ALONE.arena, fish=tuple("abc"), treated=("b",))
    source = population([np.concatenate([fish(cruise_speed=k * one) for one in (1, 2, 3)]) for k in (1, 10)], scene)
    treated = np.array([True, False, False, False])
    new = draw_twins(source, condition_of(source, {}), treated, 3, np.random.default_rng(1))
    assert new["cruise_speed"].tolist() == [[2, 1, 3, 1], [20, 10, 30, 10], [2, 1, 3, 1]]


def test_variation_between_groups_and_between_tank_mates_is_each_counted_once():
    rng, scene = np.random.default_rng(0), Scene(arena=ALONE.arena, fish=tuple("abc"))
    logs = 1.8 + rng.normal(0, 0.1, (400, 1)) + rng.normal(0, 0.3, (400, 3))
    source = population([fish(scene, cruise_speed=np.exp(row)) for row in logs], scene)
    for size in (3, 8):
        new = np.log(drawn(source, np.zeros(size, bool), 5000)["cruise_speed"])
        within = logs.var(axis=1, ddof=1).mean()
        between = logs.mean(axis=1).var(ddof=1) - within / 3
        assert new.var(axis=1, ddof=1).mean() == pytest.approx(within, rel=0.05)
        assert new.mean(axis=1).var() == pytest.approx(between + within / size, rel=0.06)


def test_differences_between_doses_are_not_differences_between_fish():
    slow, fast = varied(3, 0.1), varied(3, 0.1, seed=1)
    for tank in fast:
        tank["cruise_speed"] *= 4
    source = population(slow + fast, doses=[0, 0, 0, 40, 40, 40])
    for dose, speed in [("0", 6), ("10", 6 * 4**0.25), ("40", 24)]:
        logs = np.log(drawn(source, dose=dose)["cruise_speed"])
        assert (logs.mean(), logs.std()) == pytest.approx((np.log(speed), 0.1), abs=0.005)
    with pytest.raises(InputError, match="outside the calibrated range"):
        drawn(source, dose="41")


def test_wildly_different_fish_still_give_fish_within_bounds():
    schools = [fish(freeze_probability=p, cruise_speed=v, attraction=k) for p, v, k in [(0, 0.1, -2), (1, 60, 5)]]
    new = drawn(population(schools))
    for name in ("freeze_probability", "cruise_speed", "attraction"):
        assert PARAMETERS[name].low <= new[name].min() < new[name].max() <= PARAMETERS[name].high


def test_table_2_is_drawn_uniformly_within_one_sd_and_invalid_fish_are_redrawn():
    table = papers_population()
    new = draw_uniform(table, condition_of(table, {}), ONE, 5000, np.random.default_rng(1))[:, 0]
    assert stats.kstest(new["relaxation_rate"], stats.uniform(3.32 - 0.46, 0.92).cdf).pvalue > 0.001
    assert (new["collision_gain"] == 2.33).all()
    assert (new["speed_yaw_correlation"] ** 2 + new["speed_pitch_correlation"] ** 2).max() < 1
    assert (2 * new["speed_adjustment"] * new["mean_speed"] >= new["speed_volatility"] ** 2).all()


def test_the_dose_sweep_draws_gains_per_dose_and_pools_the_rest_by_treatment():
    gains, speeds = [0.1, 0.3, 0.9, 1.3], [2, 4, 6, 8]
    schools = [
        fish(SHOAL, attraction=[0.5, k, 0.5], cruise_speed=[9, v, 11]) for k, v in zip(gains, speeds, strict=True)
    ]
    source = population(schools, SHOAL, [0, 0, 25, 25])
    roles = np.array([True, False])
    new = draw_gains(source, condition_of(source, {"dose": "25"}), roles, 20_000, np.random.default_rng(1))
    assert (new["cruise_speed"] == [5, 10]).all()
    assert new["attraction"].mean(axis=0) == pytest.approx([1.1, 0.5], abs=0.01)
    assert new["attraction"].std(axis=0) == pytest.approx([np.std([0.9, 1.3], ddof=1), 0], abs=0.01)


def test_gains_that_are_positive_in_every_fit_stay_positive():
    new = drawn(population([fish(attraction=gain) for gain in (0.05, 0.6)]))
    assert new["attraction"].min() > 0


def test_mixed_fish_freeze_for_the_pilots_share_of_the_time():
    often, long = ({"freeze_probability": p, "resume_probability": 9 * p} for p in (0.1, 0.005))
    new = drawn(population([fish(**often), fish(**long)]))
    odds = new["freeze_probability"] * mean_bout(new["resume_probability"], new["freezing_persistence"])
    assert np.quantile(odds / (1 + odds), [0.05, 0.95]) == pytest.approx(0.1, abs=0.005)

"""The arithmetic of power and of a pilot's uncertainty, on plain numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower

from finsilico.config.scenario import PowerSettings
from finsilico.models.seeds import stream
from finsilico.power.effects import ArmValues, ScaledEffect
from finsilico.power.resampling import Pool, Resampler, with_difference
from finsilico.power.sample_size import Contrast, PowerAnalysis, detectable_effects, sample_sizes, textbook_size
from finsilico.stats.compare import compare_levels
from finsilico.virtual.conditions import Condition
from finsilico.virtual.pilot_sample import PilotSample

DEVIATES = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
CELL = tuple("abcdef")
CONTROL = Condition("control", (CELL,), (1.0,), (CELL,))


def pool(values, limit=np.inf):
    return Pool(np.minimum(values, limit), values >= limit)


def normal(allocations=(1, 1), resamples=4000):
    arms = len(allocations)
    return Resampler([[pool(DEVIATES)]] * arms, [1.0] * (arms - 1), allocations, "mean", 0.05, resamples, 1)


@pytest.mark.parametrize(("size", "ratio", "effect"), [(10, 1, 1.2), (17, 1, -1.0), (40, 1, 0.4), (15, 2, 0.8)])
def test_power_for_normal_values_agrees_with_statsmodels(size, ratio, effect):
    expected = TTestIndPower().power(abs(effect), size, 0.05, ratio)
    assert normal((1, ratio))(size, [effect]).mean() == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("test", ["mean", "rank", "survival"])
def test_each_resampled_experiment_is_judged_as_the_analysis_judges_it(test):
    control = pool(np.exp(DEVIATES), 3 if test == "survival" else np.inf)
    effects, levels = [0.5, 0.7], ["control", "low", "high"]
    found = Resampler([[control]] * 3, [1.0, 1.0], [1, 1, 1], test, 0.05, 12, 1)(14, effects)
    pools = [control, *(with_difference(control, control, effect, test) for effect in effects)]
    drawn = [stream(1, "resampling", arm, 0).integers(2000, size=(14, 12)) for arm in range(3)]
    for experiment, decisions in enumerate(found):
        table = pd.concat(
            pd.DataFrame(
                {"arm": level, "value": one.values[rows[:, experiment]], "censored": one.censored[rows[:, experiment]]}
            )
            for level, one, rows in zip(levels, pools, drawn, strict=True)
        )
        assert list(compare_levels(table, "arm", levels, test)["p"] < 0.05) == list(decisions)
    assert 0 < found.mean() < 1


def test_moving_a_pool_for_a_rank_test_keeps_its_ties_and_its_censoring():
    control, arm = (pool(np.maximum(10 * (DEVIATES + shift), 0), 15) for shift in (0, 1))
    whole = arm.values.mean() - control.values.mean()
    assert with_difference(control, arm, whole, "rank").values == pytest.approx(arm.values, abs=0.05)
    half = with_difference(control, arm, whole / 2, "rank")
    assert half.values.mean() - control.values.mean() == pytest.approx(whole / 2, rel=0.01)
    assert (arm.values == 0).mean() < (half.values == 0).mean() < (control.values == 0).mean()
    assert (half.censored == (half.values == 15)).all()


def test_a_pilots_plausible_sd_has_chi_squared_limits_and_wider_ones_if_values_are_skewed():
    sample, rng = PilotSample({CELL: np.array([4.0, 5, 6, 7, 8, 9])}), np.random.default_rng(0)
    ratios = sample.plausible(rng).sd / sample.observed.sd
    expected = np.sqrt(5 / stats.chi2.ppf([0.975, 0.2, 0.025], 5))
    assert np.quantile(ratios, [0.025, 0.8, 0.975]) == pytest.approx(expected, rel=0.03)
    assert np.quantile(sample.plausible(rng, np.exp(DEVIATES)).sd / sample.observed.sd, 0.8) > 1.3 * expected[1]


@pytest.mark.parametrize("truth", [10 + 2 * DEVIATES, np.exp(0.8 * DEVIATES)], ids=["normal", "skewed"])
def test_the_true_effect_reaches_the_assured_one_as_often_as_promised(truth, monkeypatch):
    monkeypatch.setattr("finsilico.virtual.pilot_sample.DRAWS", 500)
    rng, sides = (
        np.random.default_rng(0),
        [ArmValues(CONTROL, truth, truth, truth.mean() * share) for share in (1, 1.2)],
    )
    pilots = (ScaledEffect(*sides, PilotSample({CELL: rng.choice(truth, 6)})) for _ in range(400))
    contrasts = [scaled.contrast("", "", 0.8, rng) for scaled in pilots]
    true_effect = 0.2 * truth.mean() / truth.std()
    assert 0.75 < np.mean([one.assured <= true_effect for one in contrasts]) < 0.88
    assert np.mean([one.plug_in <= true_effect for one in contrasts]) < 0.55


def test_a_calibrated_effect_that_could_be_chance_is_assured_of_nothing():
    other = tuple("ghijkl")
    treated, values = Condition("drug", (other,), (1.0,), (other,)), 10 + DEVIATES[150::333]
    sides = ArmValues(CONTROL, 10 + DEVIATES, 10 + DEVIATES, 10), ArmValues(treated, 13 + DEVIATES, 13 + DEVIATES, 13)
    found = ScaledEffect(*sides, PilotSample({CELL: values, other: values + 0.3})).contrast(
        "", "", 0.8, np.random.default_rng(0)
    )
    assert found.plug_in * found.sd == pytest.approx(0.3), "the recorded difference counts, not the model's"
    assert found.assured == 0


def analysis(effect, assured, allocations=(1, 1), kept=1.0, sizes=(20, 100)):
    contrasts = [Contrast("drug", "", effect, assured, effect, 10, 2, 3, 6)] * (len(allocations) - 1)
    settings = PowerSettings(measure="speed", sizes=sizes)
    return PowerAnalysis(
        "speed",
        "cm/s",
        60,
        contrasts,
        normal(allocations),
        dict.fromkeys("abcd"[: len(allocations)], 5),
        kept,
        settings,
    )


def test_sizes_count_unequal_arms_exclusions_and_tank_mates():
    (row,) = sample_sizes(analysis(1.0, 0.7, (2, 1), kept=0.9)).itertuples()
    assert abs(row.tanks_per_arm - textbook_size(0.7, 0.05, 0.8, 2)) <= 2
    assert abs(row.plug_in - row.textbook) <= 1
    assert (row.tanks, row.animals) == (3 * row.tanks_per_arm, 15 * row.tanks_per_arm)
    assert row.tanks_with_exclusions == np.ceil(np.array([2, 1]) * row.tanks_per_arm / 0.9).sum()


def test_more_arms_need_more_tanks_and_a_tiny_effect_needs_more_than_the_largest_size():
    two, four = (sample_sizes(analysis(1.0, 0.1, [1] * arms, sizes=[40])) for arms in (2, 4))
    assert two["plug_in"][0] + 3 <= four["plug_in"].min()
    assert two["tanks_per_arm"].isna().all()


def test_the_smallest_detectable_effect_agrees_with_statsmodels():
    table = detectable_effects(analysis(-1.0, -0.7))
    expected = np.array([TTestIndPower().solve_power(nobs1=size, alpha=0.05, power=0.8) for size in (20, 100)])
    assert table["plug_in"].to_numpy() == pytest.approx(-2 * expected, rel=0.05)
    assert table["percent"].to_numpy() == pytest.approx(-30 * expected, rel=0.05)


def test_a_steady_dose_does_not_make_a_small_control_look_steady():
    cells = {tuple("abc"): np.array([8.0, 10, 12]), tuple("defghi"): np.array([0, 0.1] * 3)}
    control = Condition("control", (tuple("abc"),), (1.0,), tuple(cells))
    sides = [ArmValues(control, 10 + DEVIATES, 10 + DEVIATES, mean) for mean in (10, 8)]
    assert ScaledEffect(*sides, PilotSample(cells)).contrast("", "", 0.8, np.random.default_rng(0)).sd == pytest.approx(
        2
    )


def test_virtual_fish_that_are_too_skewed_do_not_make_a_fall_easier_for_a_rank_test():
    virtual, real = np.exp(DEVIATES), np.array([4.0, 7, 9, 11, 13, 16])
    sides = [ArmValues(CONTROL, virtual, virtual, virtual.mean() * share) for share in (1, 0.5)]
    scaled = ScaledEffect(*sides, PilotSample({CELL: real}))
    effect = scaled.contrast("", "", 0.8, np.random.default_rng(0)).plug_in
    assert effect * scaled.unit("rank") == pytest.approx(-0.5 * virtual.mean())
    assert scaled.unit("mean") == pytest.approx(virtual.std())

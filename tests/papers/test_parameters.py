import numpy as np
import pandas as pd
import pytest
from scipy import stats

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.design import design_of
from finsilico.core.arenas import Circle
from finsilico.core.tracks import Scene
from finsilico.fitting.published.planar import neighbours
from finsilico.models.estimates import Estimate, estimates_table
from finsilico.papers.parameters import parameter_statistics, trial_values

ARENA = Circle(diameter=90)
MIXED, SINGLE = Scene(arena=ARENA, fish=tuple("123"), treated=("1",)), Scene(arena=ARENA)


def study(scenes, factor="dose", doses=("0", "25", "50")):
    """Four trials of each scene at each dose. `jump_size` rises with the dose; `turn_noise` is greater in groups."""
    generator, tables, scene_of, labels = np.random.default_rng(1), [], {}, {}
    for number, (scene, dose) in enumerate([(scene, dose) for scene in scenes for dose in doses] * 4):
        rows = []
        for index, fish in enumerate(scene.fish):
            means = {"jump_size": 5 + float(dose) / 10, "turn_noise": 3 + len(scene.fish)}
            means |= {gain: 0 for pair in neighbours(scene, index) for gain in pair}
            rows += [Estimate(fish, name, generator.normal(mean, 0.3)) for name, mean in means.items()]
        tables.append(estimates_table(f"r{number}", "published", rows))
        scene_of[f"r{number}"], labels[f"r{number}"] = scene, {factor: dose}
    estimates = pd.concat(tables, ignore_index=True)
    plan = design_of(labels, ComparisonSettings())
    return estimates, scene_of, estimates[["recording", "fish"]].drop_duplicates(), plan


def analysed(estimates, scenes, fish, plan, excluded=()):
    exclusions = fish.assign(excluded=fish["recording"].isin(excluded))
    return parameter_statistics(trial_values(estimates, scenes, exclusions, plan), exclusions, plan)


def test_gains_are_averaged_within_a_trial_and_tested_by_dose_alone():
    estimates, *rest = study([MIXED])
    found = analysed(estimates, *rest)
    assert set(found.trials.query("parameter == 'attraction'")["subjects"]) == {"TU", "UT", "UU"}
    assert set(found.anova["term"]) == {"dose"}
    trials = estimates.query("parameter == 'attraction_to_treated'").groupby("recording", sort=False)["estimate"].mean()
    expected = stats.f_oneway(*trials.to_numpy().reshape(4, 3).T)
    [row] = found.anova.query("parameter == 'attraction' and subjects == 'UT'").itertuples()
    assert (row.n, row.df_residual, row.statistic) == (12, 9, pytest.approx(expected.statistic))


@pytest.mark.parametrize("factor", ["dose", "environment"])
def test_single_fish_beside_groups_give_the_two_way_test(factor):
    found = analysed(*study([MIXED, SINGLE], factor, doses=("0", "50")))
    p = {name: rows["p"].tolist() for name, rows in found.anova.groupby("parameter")}
    assert [value < 1e-4 for value in p["jump_size"]] == [True, False, False]
    assert [value < 1e-4 for value in p["turn_noise"]] == [False, True, False]
    assert len(p["attraction"]) == 3  # by dose alone, for TU, UT and UU
    assert len(found.tukey.query("parameter == 'turn_noise'")) == 6


def test_tanks_that_are_never_mixed_compare_their_gains_as_whole_groups():
    scenes = [Scene(arena=ARENA, fish=("1", "2"), treated=treated) for treated in ((), ("1", "2"))]
    [row] = analysed(*study(scenes)).anova.query("parameter == 'attraction'").itertuples()
    assert (row.subjects, row.n) == ("all", 24)


def test_excluded_trials_and_borrowed_values_do_not_count():
    estimates, *rest = study([SINGLE])
    estimates.loc[estimates["recording"] == "r0", "status"] = "borrowed"
    found = analysed(estimates, *rest, excluded=["r1"])
    assert set(found.summary["trials"]) == set(found.anova["n"]) == {10}


def test_a_study_without_factors_or_without_trials_has_no_tests():
    alike = study([SINGLE], doses=("0",))
    assert analysed(*alike).anova.empty
    assert analysed(*alike).summary["mean"].tolist() == pytest.approx([4, 5], abs=0.5)
    none = analysed(*alike, excluded=list(alike[1]))
    assert all(table.empty for table in (none.trials, none.summary, none.anova, none.tukey))

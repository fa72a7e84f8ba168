import numpy as np
import pandas as pd
import pytest

from finsilico.config.experiment import Swept
from finsilico.config.scenario import Scenario
from finsilico.errors import InputError
from finsilico.measures.scores import by_tank, score
from finsilico.report.text.experiment import worded_notes
from finsilico.virtual.engine import attempt_scenarios, run_scenarios
from finsilico.virtual.pilot import Pilot, Source
from finsilico.virtual.results import ExperimentResults
from tests.virtual.pilots import FROM_THE_SIDE, SHOAL, fish, run, varied, write_pilot


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    return write_pilot(tmp_path_factory.mktemp("pilot"), varied(4, 0.1), doses=[0, 0, 50, 50])


def test_results_depend_on_the_seed_but_not_on_threads_or_blocks(pilot, tmp_path):
    scenarios = {
        at: Swept(
            choices={"duration": str(duration)}, scenario=Scenario(duration=duration, tanks=70, arm_for_each="dose")
        )
        for at, duration in enumerate((10, 20))
    }
    whole = run_scenarios(scenarios, pilot, 1)
    for at, swept in scenarios.items():
        run_scenarios({at: swept}, pilot, 1, threads=2).write(tmp_path / str(at))
    pd.testing.assert_frame_equal(ExperimentResults.read(tmp_path / "0", tmp_path / "1").trials, whole.trials)
    speeds = [one.trials.query("metric == 'speed'")["value"] for one in (whole, run_scenarios(scenarios, pilot, 2))]
    assert pd.concat(speeds).is_unique, "no two tanks, arms, scenarios or seeds share their fish"


def test_saved_tracks_are_those_of_the_measured_tanks(pilot):
    results = run(pilot, tanks=5, keep_tracks=2, measures=["speed"])
    (tracks,) = results.tracks.values()
    assert (tracks.simulated, tracks.fps, len(tracks.positions)) == (True, 25, 2)
    assert by_tank(score(tracks, names=["speed"]))["value"].to_numpy() == pytest.approx(
        results.trials["value"][:2], rel=1e-3
    )


def test_each_kind_of_extrapolation_is_named(pilot):
    assert run(pilot).notes.empty
    arena = {"shape": "box", "size": [40, 20]}
    notes = worded_notes(run(pilot, arena=arena, group_size=3, duration=90, condition={"dose": 20}).notes)
    assert list(notes["kind"]) == ["dose", "tank", "group size", "duration"]
    assert notes["extrapolation"].all()


def test_a_stimulus_draws_or_repels_from_its_onset(pilot):
    arms = {str(pull): {"stimulus": {"place": [15, 0], "pull": pull, "onset": 20}} for pull in (4, -4)}
    results = run(pilot, arms=arms, duration=40, tanks=60, keep_tracks=60, fps=5)
    drawn, repelled = (tracks.positions[:, 0, :, 0] for tracks in results.tracks.values())
    assert abs(drawn[:, :100].mean()) < 2
    assert drawn[:, 150:].mean() > 5 > -5 > repelled[:, 150:].mean()


def test_a_home_base_holds_fish_until_it_fades(tmp_path):
    source = write_pilot(tmp_path, varied(3, scene=FROM_THE_SIDE), FROM_THE_SIDE)
    home = {"pull": 12, "fades_in": 30}
    (tracks,) = run(
        source, home_base=home, start="corner", duration=240, tanks=40, keep_tracks=40, fps=5
    ).tracks.values()
    across = tracks.positions[:, 0, :, 0]
    assert across[:, :75].mean() > 19
    assert across[:, -400:].mean() == pytest.approx(12.5, abs=2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"arena": {"shape": "box", "size": [9, 9, 9]}}, "calibrated in 2D"),
        ({"group_size": 2, "treated": 3}, "a tank holds 2 fish"),
        ({"condition": {"dosage": 0}}, "nearest known one is `dose`"),
        ({"measures": ["top_time"]}, "cannot be measured"),
        ({"method": "published"}, "no complete published fit"),
        ({"stimulus": {"place": [1, 2, 3], "pull": 1}}, "`stimulus.place`"),
        ({"tanks": 1000, "keep_tracks": 1000, "duration": 7000}, "Lower `keep_tracks`"),
    ],
)
def test_what_the_population_cannot_do_is_refused(pilot, settings, message):
    with pytest.raises(InputError, match=message):
        run(pilot, **settings)


def test_a_file_that_holds_no_parameters_is_refused(pilot, tmp_path):
    (tmp_path / "text.parquet").write_text("not a table")
    for path in (pilot.recorded, tmp_path / "text.parquet"):
        with pytest.raises(InputError, match=r"is not a parameters\.parquet"):
            run(Source(Pilot(name="kept", origin="kept"), path))


def test_an_unasked_experiment_that_cannot_run_gives_its_reason_and_no_number(pilot):
    results = attempt_scenarios({0: Swept(choices={}, scenario=Scenario(method="published"))}, pilot, 1)
    assert results.trials.empty
    assert results.refused and "no complete published fit" in worded_notes(results.notes)["note"].item()


def test_groups_of_another_size_keep_their_treated_fish_and_stay_together(tmp_path):
    source = write_pilot(tmp_path, varied(3, scene=SHOAL), SHOAL)
    results = run(source, group_size=6, treated=2, keep_tracks=1, measures=["mean_distance"])
    assert next(iter(results.tracks.values())).scene.treated == ("1", "2")
    assert np.all(results.trials["value"] < 15), "fish that ignored each other would be 20 cm apart"


def test_one_fish_that_froze_does_not_make_all_virtual_fish_freeze(tmp_path):
    source = write_pilot(tmp_path, [*varied(5), fish(freeze_probability=0.3, resume_probability=0.3)], duration=120.0)
    frozen = run(source, tanks=300, measures=["freezing_share"]).trials["value"]
    assert frozen.median() < 0.05
    assert frozen.mean() == pytest.approx(0.5 / 6, abs=0.04)

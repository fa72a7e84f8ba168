import pytest

from finsilico.config.change import Change
from finsilico.config.experiment import Swept, load_experiment
from finsilico.core.shipped import ROOT
from finsilico.errors import InputError
from finsilico.io.study import load_study
from finsilico.pipeline import schedule

HEAD = "name: next\npopulation: mwaffo2017\n"
ARMS = "arms: {control: , drug: {change: 20% slower}}\n"


def load(tmp_path, text, **overrides):
    (tmp_path / "next.yaml").write_text(text, encoding="utf-8")
    return load_experiment(tmp_path / "next.yaml", overrides)


@pytest.mark.parametrize(
    ("words", "measure", "factor"),
    [
        ("20% slower", "speed", 0.8),
        ("Swims 12,5 %  faster", "speed", 1.125),
        ("freezes twice as long", "freezing_time", 2),
        ("freezes half as often", "freezing_bouts", 0.5),
        ("freezes 50% more often", "freezing_bouts", 1.5),
        ("15% less time at the top", "top_time", 0.85),
        ("30% fewer erratic turns", "erratic turns", 0.7),
        ("1.5 times the thigmotaxis", "thigmotaxis", 1.5),
        ("25% further apart", "nearest_neighbour", 1.25),
        ("speed reduced by 20%", "speed", 0.8),
        ("-20% distance moved", "distance", 0.8),
        ("a 30% increase in time in the center", "centre_time", 1.3),
        ("50% more time in left", "left_time", 1.5),
        ("twice the time freezing", "freezing_time", 2),
        ("twice the latency to the top", "top_latency", 2),
        ("No effect", None, 1),
    ],
)
def test_a_change_is_read_as_it_is_said(words, measure, factor):
    change = Change.model_validate(words)
    assert (change.measure, change.factor, change.label) == (measure, pytest.approx(factor), words)


def test_lists_at_any_depth_make_every_combination_but_a_size_is_no_sweep(tmp_path):
    text = "duration: [60, 120]\narena: {shape: box, size: [20, 10, 10]}\n"
    experiment = load(tmp_path, HEAD + text + "arms: {a: , b: {change: [10% slower, 20% slower]}}")
    assert [swept.label for swept in experiment.scenarios] == [
        f"duration={duration}, b.change={change}% slower" for duration in (60, 120) for change in (10, 20)
    ]
    sizes = load(tmp_path, HEAD + "arena: {shape: box, size: [[20, 10, 10], [40, 20, 10]]}").scenarios
    assert [swept.scenario.arena.arena.size for swept in sizes] == [(20, 10, 10), (40, 20, 10)]


def test_the_arm_named_control_comes_first_and_words_alone_are_a_change(tmp_path):
    (swept,) = load(tmp_path, HEAD + "arms: {drug: 20% slower, Control: }").scenarios
    assert list(swept.scenario.arms) == ["Control", "drug"]
    assert swept.scenario.arms["drug"].change.factor == 0.8


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("ex*/*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_experiment_is_valid(path):
    assert schedule.checked(load_experiment(path), None).blocks


def test_the_papers_table_has_no_refined_fish(tmp_path):
    with pytest.raises(InputError, match="tank-sweep-refined"):
        schedule.checked(load(tmp_path, HEAD, method="refined"), None)


def test_the_tank_sweep_is_the_papers_sixty_tanks_and_its_grid_can_be_overridden():
    path = ROOT / "config" / "experiments" / "tank-sweep.yaml"
    tanks = {swept.scenario.arena.arena.size for swept in load_experiment(path).scenarios}
    assert len(tanks) == 60
    assert {(400, 100, 10), (5, 5, 30)} <= tanks
    small = load_experiment(path, {"arena": {"width": 10, "depth": 20}, "tanks": 2}).scenarios
    assert len(small) == 2 * 4
    assert {swept.scenario.tanks for swept in small} == {2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "duraton: 5", "`duraton` is not a known key; the nearest known one is `duration`"),
        (HEAD + "arms: {a: {chnge: none}}", "nearest known one is `change`"),
        (HEAD + "arms: {a: {change: a bit calmer}}", "write one like '20% slower'"),
        (HEAD + "arms: {a: {change: 120% slower}}", "greater than 0"),
        (HEAD + "arms: [control, drug]", "Remove the dashes"),
        (HEAD + "arms: {a: {dose: 25}}", "`condition: {dose: 25}`"),
        (HEAD + "measure: speed", "at least two `arms`"),
        (HEAD + ARMS + "power: 0.9", "needs the primary `measure`"),
        (HEAD + ARMS + "measure: speed\ndraw: gains", "more alike than real ones"),
        (HEAD + ARMS + "measure: speed\ntanks: 12", "pool to resample from"),
        (HEAD + "arena: {shape: box, width: 5}", "`aspect_ratio` and `width`"),
        (HEAD + "duration: []", "`duration` is a list"),
        (HEAD + f"duration: {list(range(10, 110))}\ntanks: {list(range(1, 101))}", "more than 2000 scenarios"),
        ("name: next\npopulation: mwafo2017", "nearest known one is `mwaffo2017`"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=r"next\.yaml") as error:
        load(tmp_path, text)
    assert message in str(error.value)


@pytest.fixture
def study(tmp_path):
    rows = [f"r{at}\tr.csv\t1\t{dose}" for at, dose in enumerate(["0 mg/L", "25 mg/L", "70 mg/L"] * 2)]
    (tmp_path / "r.csv").touch()
    (tmp_path / "sheet.tsv").write_text("\n".join(["recording\tfile\ttreated\tdose", *rows]))
    keys = "name: pilot\nmodel: 2d\nrecordings: sheet.tsv\nfps: 25\narena: {shape: circle, diameter: 30}\n"
    (tmp_path / "pilot.yaml").write_text(keys + "analysis: {primary: speed, test: rank, alpha: 0.01}")
    return load_study(tmp_path / "pilot.yaml")


def test_a_dose_outside_the_calibrated_range_is_refused_before_any_job(tmp_path, study):
    text = "name: next\npopulation: pilot.yaml\narms: {control: , drug: {condition: {Dose: %s}}}"
    assert schedule.checked(load(tmp_path, text % 40), study).pilot.origin == "own"
    with pytest.raises(InputError, match="outside the calibrated range, 0 mg/L to 70 mg/L"):
        schedule.checked(load(tmp_path, text % 71), study)
    with pytest.raises(InputError, match="no usable recording with dose 40 uM"):
        schedule.checked(load(tmp_path, text % "40 uM"), study)


def test_the_test_and_alpha_are_the_pilots_unless_stated(tmp_path, study):
    text = "name: next\npopulation: pilot.yaml\nmeasure: speed\n" + ARMS
    found = [
        Swept.model_validate(schedule.checked(load(tmp_path, text + more), study).block("0")[0]).scenario
        for more in ("", "alpha: 5%\ntest: mean")
    ]
    assert [(one.test, one.alpha) for one in found] == [("rank", 0.01), ("mean", 0.05)]


def test_blocks_hold_each_scenario_once(tmp_path):
    scheduled = schedule.checked(load(tmp_path, HEAD + "jobs: 3\nduration: [10, 20, 30, 40, 50, 60, 70]"), None)
    assert [number for block in scheduled.blocks for number in scheduled.block(block)] == list(range(7))


def test_a_study_with_doses_and_treated_fish_gets_a_dose_sweep_by_both_methods(study):
    (sweep,) = schedule.dose_sweeps({"pilot": study}, {}).values()
    assert [swept.scenario.method for swept in sweep.experiment.scenarios] == ["published", "refined"]
    untreated = {name: row.model_copy(update={"treated": ()}) for name, row in study.recordings.items()}
    assert not schedule.dose_sweeps({"pilot": study.model_copy(update={"recordings": untreated})}, {})


def test_a_multiple_of_smallness_is_not_taken_for_an_increase():
    with pytest.raises(ValueError, match="could mean more or less"):
        Change.model_validate("twice as few entries to the top")

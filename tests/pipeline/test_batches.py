from pathlib import Path
from types import SimpleNamespace

import pytest

from finsilico.pipeline import stale
from finsilico.pipeline.batches import LARGEST_BATCH, Stage
from finsilico.pipeline.progress import SLOW_RULE, Progress, Step


def reading(count):
    return Stage("read", {"s": [f"r{at}" for at in range(count)]}, {"checks": "stages/checks/{recording}.parquet"})


def batches(stage):
    return [stage.members(SimpleNamespace(study="s", batch=at)) for at in range(len(stage.receipts_for("s")))]


@pytest.mark.parametrize("count", [1, 6, 48, 408, 4080])
def test_every_recording_is_in_one_batch_and_a_new_one_changes_only_the_last(count):
    before, after = batches(reading(count)), batches(reading(count + 1))
    assert [name for batch in before for name in batch] == [f"r{at}" for at in range(count)]
    assert min(count, 4) <= len(before) <= max(8, count / LARGEST_BATCH + 1)
    assert after[: len(before) - 1] == before[:-1]


def test_a_batch_waits_only_for_the_batches_of_its_own_recordings():
    read = reading(408)
    refine = Stage("refine", {"s": ["r3", "r400"]}, {"fit": "{recording}"}, {"checks": read["checks"]}, largest=1)
    assert refine.inputs(SimpleNamespace(study="s", batch=1)) == ["results/s/stages/batches/read/12.json"]


def touch(*names):
    for path in (Path("results/s", name) for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def left():
    return {str(path.relative_to("results/s")) for path in Path("results/s").rglob("*") if path.is_file()}


def test_a_fit_that_is_no_longer_asked_for_stays_but_its_twins_go(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patterns = "stages/refined/{recording}.parquet", "twins/refined/{recording}.parquet"
    stages = [reading(1), *(Stage(str(at), {"s": []}, {"file": one}) for at, one in enumerate(patterns))]
    touch(
        *(
            one.format(recording=name)
            for one in ("stages/checks/{recording}.parquet", *patterns)
            for name in ("r0", "x")
        )
    )
    stale.remove_recordings("s", {"r0"}, stages)
    assert left() == {"stages/checks/r0.parquet", "stages/refined/r0.parquet"}


def test_only_the_outputs_of_a_rule_that_ran_and_no_longer_applies_are_removed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = {"classify": ["accuracy.parquet", "figures/classes"], "fit": ["fit.parquet"], "never": ["claims.parquet"]}
    patterns = [(f"results/{{study}}/{log}", [f"results/{{study}}/{one}" for one in rules[log]]) for log in rules]
    stay = {"fit", "fit.parquet", "claims.parquet", "figures/classes/mine.png"}
    touch(*stay, "classify", "accuracy.parquet", "figures/classes/a.png", "figures/classes/a.parquet")
    stale.remove_outputs("s", patterns, {"results/s/fit.parquet"})
    assert left() == stay


def test_the_time_left_follows_each_rules_pace_and_the_jobs_that_run_at_once():
    steps = {0: Step("calibrate", 8), 1: Step("calibrate", 4)} | dict.fromkeys(range(2, 10), Step(SLOW_RULE))
    progress = Progress(steps)
    now = progress.clock
    for number in (0, 2):
        progress.start(number, now)
    progress.finish(0, now + 16)
    progress.start(3, now + 16)
    assert progress.seconds_left() is None
    progress.finish(2, now + 20)
    assert progress.seconds_left() == pytest.approx((4 * 2 + (20 - 4) + 6 * 20) / 2)

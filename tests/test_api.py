import re
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from finsilico import api
from finsilico.config.larvae import LarvalSettings
from finsilico.core.shipped import ROOT
from finsilico.errors import InputError
from finsilico.virtual.larvae import write_example
from tests.quality.studies import swimming, write_recording, write_study


def test_saved_virtual_trials_load_again_as_a_study_and_measure_the_same(tmp_path):
    with pytest.warns(UserWarning, match="A trial lasts 60 s"):
        virtual = api.simulate("mwaffo2017", tanks=2, duration=60)
    files = api.save(virtual, tmp_path)
    assert list(pd.read_csv(files[0])) == ["frame", "time", "fish", "x", "y", "z"]
    assert all(file.name.startswith("simulated") for file in files)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "sheet.csv").write_text(f"recording,file\na,{files[0].name}\nb,{files[1].name}\nc,empty.csv\n")
    keys = "name: again\nmodel: 3d\nsimulated: true\nrecordings: sheet.csv\narena: {shape: box, size: [56, 30, 30]}"
    (tmp_path / "study.yaml").write_text(keys)
    with pytest.warns(UserWarning, match="c is set aside"):
        loaded = api.load(tmp_path / "study.yaml")
    assert np.concatenate([one.positions for one in loaded.values()]) == pytest.approx(virtual.positions, abs=1e-3)
    speeds = [api.measure(one, ["speed"])["value"][0] for one in loaded.values()]
    assert speeds == pytest.approx(api.measure(virtual, ["speed"])["value"].tolist(), rel=1e-3)


@pytest.mark.filterwarnings("ignore:A trial lasts")
def test_a_fit_gives_twins_that_can_be_changed():
    fit = api.fit(api.simulate("mwaffo2017", tanks=1, duration=60), "published")
    assert "mean_speed" in set(fit.parameters["parameter"])
    plain, slow = (
        api.measure(api.simulate(fit, change=change, tanks=64), ["speed"]) for change in (None, "40% slower")
    )
    assert slow["value"].mean() / plain["value"].mean() == pytest.approx(0.6, abs=0.05)


def test_a_mistyped_setting_is_named():
    with pytest.raises(InputError, match="nearest known one is `duration`"):
        api.simulate("mwaffo2017", durration=5)


def test_arms_are_refused_rather_than_overwritten():
    with pytest.raises(InputError, match="takes no `arms`"):
        api.simulate("mwaffo2017", arms={"control": {}, "drug": "20% slower"})


def test_importing_and_drawing_leave_matplotlibs_settings_alone(tmp_path):
    code = (
        "import matplotlib; before = matplotlib.rcParams.copy(); from finsilico import api\n"
        "api.animate(api.simulate('mwaffo2017', tanks=1, duration=4), 'a.gif', seconds=1)\n"
        "assert dict.items(matplotlib.rcParams) == dict.items(before)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True)


def test_a_sheets_factors_and_its_comparison_know_the_subjects(tmp_path):
    rows = []
    for fish, phase in product(range(4), ("before", "after")):
        gain = 0.8 + 0.01 * fish if phase == "after" else 1
        file = write_recording(tmp_path / f"{fish}{phase}.csv", gain * swimming(1, 10, seed=fish))
        rows.append({"recording": file.stem, "file": file.name, "subject": f"f{fish}", "phase": phase})
    study = write_study(tmp_path, rows)
    assert api.factors(study)[["recording", "subject", "phase"]].equals(pd.DataFrame(rows).drop(columns="file"))
    with pytest.warns(UserWarning, match="simulated"):
        found = api.compare(study, primary="speed")
    speeds = found.measurements.query("metric == 'speed'").pivot(index="subject", columns="phase", values="value")
    (row,) = found.comparisons.query("role == 'primary'").itertuples()
    assert (row.n, row.p) == pytest.approx((4, stats.ttest_rel(speeds["after"], speeds["before"]).pvalue))


def test_larvae_are_loaded_measured_and_compared(tmp_path):
    lights = {"lights_on": 30, "lights_off": 90}
    schedule = LarvalSettings(**lights, windows=60)
    write_example(tmp_path / "plate.csv", tmp_path / "map.csv", 24, schedule, np.random.default_rng(0))
    row = {"recording": "plate", "file": "plate.csv", "plate_map": "map.csv"}
    study = write_study(tmp_path, [row], model="larvae", fps=None, arena=None, **lights)
    dark = api.measure(api.load(study)["plate"], ["dark_activity"], **lights)
    means = dark.merge(api.factors(study)).groupby("strain")["value"].mean()
    with pytest.warns(UserWarning, match="simulated"):
        groups = api.compare(study).groups.query("role == 'primary'")
    assert len(groups) == 3 and groups["mean"].tolist() == pytest.approx(means[groups["level"]].tolist())


def test_the_manuals_example_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    recorded, twins, slowed = names["speeds"]
    assert twins == pytest.approx(recorded, rel=0.25)
    assert slowed / twins == pytest.approx(0.7, abs=0.05)
    assert (tmp_path / "twins.gif").read_bytes().startswith(b"GIF")

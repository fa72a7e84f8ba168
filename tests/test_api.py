import re

import numpy as np
import pandas as pd
import pytest

from finsilico import api
from finsilico.core.shipped import ROOT
from finsilico.errors import InputError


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


def test_the_manuals_example_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    recorded, twins, slowed = names["speeds"]
    assert twins == pytest.approx(recorded, rel=0.25)
    assert slowed / twins == pytest.approx(0.7, abs=0.05)
    assert (tmp_path / "twins.gif").read_bytes().startswith(b"GIF")

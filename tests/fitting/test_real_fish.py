import numpy as np
import pandas as pd
import pytest

from finsilico.config.fitting import CalibrationSettings
from finsilico.fitting.kinematics import kinematics_of
from finsilico.fitting.published.exclusions import reasons
from finsilico.fitting.published.fit import calibrate, fit_published
from finsilico.io.study import load_study, recording_files
from finsilico.models.estimates import estimates_table, school_of
from finsilico.quality.recording import read_recording


def read(study, name):
    row = load_study(study).recordings[name]
    return read_recording(name, recording_files(row), row.reading).tracks


def test_a_trial_whose_fish_never_leaves_the_wall_is_excluded_but_can_be_simulated(real_data):
    tracks = read(real_data / "caffeine" / "study.yaml", "dose25-group4")
    found = calibrate(kinematics_of(tracks))
    table = estimates_table("r", "published", found.estimates)
    assert (table["fish"].notna() & (table["parameter"] != "turn_spread")).sum() == 58
    assert set(table.query("status == 'borrowed'")["fish"]) == {"1", "5"}
    assert school_of(table, tracks.scene.fish) is not None
    assert all(reasons(tracks.scene, found.usage, table, CalibrationSettings()))


def test_a_fish_in_3d_has_its_own_mean_speed_at_60_and_at_25_fps(real_data):
    tracks = read(real_data / "two-view" / "study.yaml", "fish03")
    fast, slow = (pd.DataFrame(fit_published(one)).set_index("parameter") for one in (tracks, tracks.sampled(1 / 25)))
    assert fast.loc["mean_speed", "estimate"] == pytest.approx(np.nanmean(kinematics_of(tracks).speed), rel=0.15)
    np.testing.assert_allclose(slow["estimate"], fast["estimate"], rtol=0.1, atol=0.02)

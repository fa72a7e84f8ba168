"""The same fish gives the same measures at any frame rate."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from finsilico.fitting.kinematics import kinematics_of
from finsilico.io.study import load_study, recording_files
from finsilico.measures.scores import by_fish, score
from finsilico.quality.recording import read_recording
from tests.io.exports import long_table
from tests.quality.studies import read_files

TRUE_FPS, DURATION, SIDE = 1200, 120, 30.0
JITTER = 0.02  # cm, in each frame


def measures(tracks):
    """Each measure's mean over the fish, with the filtered speed and turn rate on which the fits rest."""
    found = by_fish(score(tracks)).groupby("metric")["value"].mean().to_dict()
    kinematics = kinematics_of(tracks)
    swimming = kinematics.speed > 1
    turning = np.nanmedian(np.abs(kinematics.turn_rate[swimming]))
    return found | {"filtered speed": np.nanmean(kinematics.speed), "turn rate": turning}


def differing(found, reference):
    """The measures that differ by more than 10%, or for a rare event by more than one."""
    counts = ("_entries", "_bouts", "_turns")
    return {
        name: (found[name], value)
        for name, value in reference.items()
        if found[name] != pytest.approx(value, rel=0.1, abs=1 if name.endswith(counts) else 0, nan_ok=True)
    }


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """The measures of three fish that dart, turn and freeze, as a camera with a given frame rate would see them."""
    random = np.random.default_rng(0)

    def wander(seconds):
        values = gaussian_filter1d(random.normal(size=(3, 40 * DURATION)), 40 * seconds)
        return gaussian_filter1d(np.repeat(values / values.std(), TRUE_FPS // 40, axis=1), 20)

    speed = 6 * np.exp(0.5 * wander(0.15)) / (1 + np.exp(20 * (wander(3) - 1)))
    heading = np.cumsum(2 * wander(0.2), axis=1) / TRUE_FPS
    free = np.cumsum(speed[..., None] * np.stack([np.cos(heading), np.sin(heading)], axis=-1), axis=1) / TRUE_FPS
    paths = np.abs((free + random.uniform(0, SIDE, (3, 1, 2))) % (2 * SIDE) - SIDE)

    def film(fps):
        seen, file = paths[:, :: TRUE_FPS // fps], tmp_path_factory.mktemp("film") / "tracks.parquet"
        long_table(seen + random.normal(0, JITTER, seen.shape), fps).round(3).to_parquet(file)
        return measures(read_files([file], view="side", arena={"shape": "box", "size": [SIDE, SIDE]}).tracks)

    return {fps: film(fps) for fps in (15, 25, 60, 240)}


@pytest.mark.parametrize("fps", [15, 25, 240])
def test_made_up_fish_measure_as_at_60_fps(filmed, fps):
    assert filmed[60]["freezing_share"] > 0.05
    assert differing(filmed[fps], filmed[60]) == {}


@pytest.mark.parametrize(("study", "name"), [("two-view", "fish03"), ("two-view", "fish04"), ("shoals3d", "pair-long")])
def test_real_fish_measure_at_25_fps_as_at_60(real_data, study, name):
    row = load_study(real_data / study / "study.yaml").recordings[name]
    tracks = read_recording(name, recording_files(row), row.reading).tracks
    assert differing(measures(tracks.sampled(1 / 25)), measures(tracks)) == {}

from dataclasses import replace

import numpy as np
import pytest

from finsilico.config.fitting import KinematicsSettings
from finsilico.core.arenas import Box, Circle
from finsilico.core.tracks import Scene, Tracks
from finsilico.fitting.kinematics import SERIES, kinematics_of, read_kinematics, write_kinematics
from finsilico.models import kernel, simulate
from finsilico.models.parameters import school
from finsilico.models.published import PAPER_STEPS
from finsilico.models.seeds import tank_keys
from finsilico.tables import read_table
from tests.fitting.truth import SPATIAL

PLANE, WATER = Scene(arena=Circle(diameter=90)), Scene(arena=Box(size=(400, 400, 400)))
INNER = np.s_[0, 60:-60]


def swim(path, fps, scene=PLANE, duration=20):
    return Tracks(np.column_stack(path(np.arange(round(duration * fps)) / fps))[None, None], fps, scene)


def circling(time, rate=0.8):
    return 10 * np.cos(rate * time), 10 * np.sin(rate * time)


@pytest.mark.parametrize("fps", [15, 25, 40, 59.94, 240])
@pytest.mark.parametrize("rate", [0.8, -2.0])
def test_a_circle_gives_its_speed_and_signed_turn_rate(fps, rate):
    found = kinematics_of(swim(lambda time: circling(time, rate), fps))
    np.testing.assert_allclose(found.speed[INNER], 10 * abs(rate), rtol=0.01)
    np.testing.assert_allclose(found.turn_rate[INNER], rate, rtol=0.01)
    assert not found.pitch_rate[INNER].any()


def test_the_turn_rate_is_that_of_the_circle_through_three_points():
    points = np.cumsum(np.random.default_rng(1).normal([0.2, 0], 0.03, (100, 2)), axis=0)
    found = kinematics_of(Tracks(points[None, None], 40, PLANE), KinematicsSettings(smoothing=0))
    for k in range(1, 99):
        a, b, c = points[k - 1 : k + 2]
        centre = np.linalg.solve(2 * np.array([b - a, c - b]), [b @ b - a @ a, c @ c - b @ b])
        swept = np.angle(complex(*(c - centre)) / complex(*(a - centre)))
        assert found.turn_rate[0, k] == pytest.approx(swept / (2 * 0.025))


def test_a_helix_yaws_without_pitching():
    found = kinematics_of(swim(lambda time: tuple(np.add(50, (*circling(time), 6 * time))), 30, WATER))
    np.testing.assert_allclose(found.speed[INNER], 10, rtol=1e-3)
    np.testing.assert_allclose(found.turn_rate[INNER], 0.8, rtol=1e-3)
    np.testing.assert_allclose(found.elevation[INNER], np.arctan2(6, 8), rtol=1e-3)
    np.testing.assert_allclose(found.pitch_rate[INNER], 0, atol=1e-3)


def test_an_upward_arc_pitches_without_yawing():
    found = kinematics_of(
        swim(lambda t: tuple(np.add(99, (50 * np.sin(t / 10 - 1), 0 * t, -50 * np.cos(t / 10 - 1)))), 30, WATER)
    )
    np.testing.assert_allclose(found.pitch_rate[INNER], 0.1, rtol=1e-3)
    np.testing.assert_allclose(found.turn_rate[INNER], 0, atol=1e-6)


def test_the_steps_are_the_simulators():
    assert {2: simulate.STEPS[kernel.LOGISTIC], 3: simulate.STEPS[kernel.SQUARE_ROOT]} == PAPER_STEPS


def test_unfiltered_positions_give_back_the_simulators_own_states():
    trial, fish, keys = simulate.Trial(WATER, 30, 25), school(1, **SPATIAL), tank_keys(1, 1)
    states = simulate.simulate_states(trial, fish, keys)[0]
    found = kinematics_of(simulate.simulate(trial, fish, keys), KinematicsSettings(smoothing=0))
    for name in ("speed", "turn_rate", "pitch_rate"):
        assert np.nanmedian(abs(getattr(found, name) - states[name])) < 0.01


def test_a_short_gap_is_bridged_and_nothing_is_derived_across_a_long_one():
    tracks = swim(circling, 40)
    tracks.positions[0, 0, 100:104] = tracks.positions[0, 0, 400:420] = np.nan
    found = kinematics_of(tracks)
    assert np.flatnonzero(np.isnan(found.turn_rate[0])).tolist() == [0, *range(399, 421), 799]
    tracks.positions[0, 0, 420:] += 15
    np.testing.assert_allclose(kinematics_of(tracks).turn_rate, found.turn_rate, atol=1e-6)


def test_a_trackers_slip_is_not_a_turn():
    tracks = swim(circling, 40)
    tracks.positions[0, 0, 300] += 20
    assert np.nanmax(abs(kinematics_of(tracks).turn_rate)) < 1


def test_a_fish_at_rest_is_frozen_and_a_lost_one_is_unknown():
    tracks = swim(lambda time: circling(np.minimum(time, 8)), 25)
    tracks.positions[0, 0, 360:] = np.nan
    np.testing.assert_array_equal(kinematics_of(tracks).frozen_windows[0], [0] * 4 + [1] * 3 + [np.nan] * 3)


def test_the_table_gives_back_the_kinematics(tmp_path):
    path, tracks = tmp_path / "fish.parquet", swim(lambda time: (*circling(time), time), 30, WATER)
    written = kinematics_of(replace(tracks, start=7.0))
    write_kinematics(written, path)
    read, columns = read_kinematics(path), set(read_table(path))
    assert (read.scene, read.fps, read.duration) == (WATER, 30, 20)
    for name in ("times", "positions", *SERIES):
        np.testing.assert_array_equal(getattr(read, name), getattr(written, name))
    write_kinematics(None, path)
    assert read_kinematics(path) is None
    assert set(read_table(path)) == columns - {"z"}

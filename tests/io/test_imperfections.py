"""What real files do."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from finsilico.errors import InputError
from finsilico.io.readers.exports import ReadOptions
from tests.io import exports
from tests.io.reading import read
from tests.quality.studies import read_files, reasons

FISH = exports.swim(frames=100)
SCORER = "DLC_resnet50"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(table, **options):
        table.to_csv(file, **{"index": table.columns.nlevels > 1} | options)
        return file

    file = tmp_path_factory.mktemp("files") / "tracks.csv"
    return save


def without(*lost):
    positions = FISH.copy()
    positions[lost] = np.nan
    return positions


def ingested(file, format, **keys):
    arena = {"shape": "box", "size": [40, 40]}
    return read_files([file], **{"format": format, "fps": 25, "arena": arena} | keys)


@pytest.mark.parametrize("unused", [["time"], ["frame"], []])
def test_missing_rows_are_missing_frames(saved, unused):
    table = exports.long_table(FISH).query("not 20 <= frame < 35").drop(columns=unused)
    assert_array_equal(read("table", saved(table)).positions, without(slice(None), slice(20, 35)))


@pytest.mark.parametrize("mark", ["NaN", "nan", "inf", "-inf", "-", "", "NA", "#N/A"])
def test_lost_points_are_lost_however_they_are_written(saved, mark):
    table = exports.long_table(FISH)
    table.loc[5:7, "x"] = np.nan
    assert_array_equal(read("table", saved(table, na_rep=mark)).positions, without(0, slice(5, 8)))


def test_an_empty_row_of_a_table_with_no_clock_is_a_lost_frame(saved):
    expected = without(slice(None), 40)
    assert_array_equal(read("table", saved(exports.wide_table(expected))).positions, expected)


def test_low_confidence_is_lost_and_absent_confidence_is_good(saved):
    table = exports.deeplabcut_table(FISH[:1])
    table.loc[[3, 4], (SCORER, "mid", "likelihood")] = [0.3, np.nan]
    assert_allclose(read("deeplabcut", saved(table), ReadOptions(point="mid")).positions, without(0, 3)[:1])
    assert_allclose(read("deeplabcut", saved(table), ReadOptions(point="mid", min_confidence=0.2)).positions, FISH[:1])


def test_the_middle_of_the_body_does_not_jump_when_one_part_is_lost(saved):
    table = exports.deeplabcut_table(FISH[:1])
    table.loc[10:30, (SCORER, "tail", "likelihood")] = 0.01
    assert_allclose(read("deeplabcut", saved(table)).positions, FISH[:1])


@pytest.mark.parametrize("names", [None, ["anna", "bert"]])
def test_body_parts_that_belong_to_no_animal_are_not_followed(saved, names):
    fish = FISH if names else FISH[:1]
    table = exports.deeplabcut_table(fish, names)
    jitter = np.random.default_rng(0).normal(0, 0.5, 100)
    for corner in range(4):
        for coordinate, value in {
            "x": 600 * (corner % 2) + jitter,
            "y": 600 * (corner // 2) + jitter,
            "likelihood": 1,
        }.items():
            table[(SCORER, *["single"] * bool(names), f"corner{corner}", coordinate)] = value
    assert_allclose(read("deeplabcut", saved(table)).positions, fish)


def test_pixels_labelled_as_cm_are_set_aside_until_the_scale_is_given(tmp_path):
    file = exports.write_ethovision_text(tmp_path / "a.txt", exports.ethovision_rows(FISH[0], unit="cm"))
    assert ingested(file, "ethovision").tracks is None
    assert "px_per_cm" in reasons(ingested(file, "ethovision").quality)[0]
    assert_allclose(ingested(file, "ethovision", px_per_cm=20).tracks.positions[0], FISH[:1] / 20)


def test_pixels_need_a_scale_and_a_side_view_must_be_told_that_y_points_down(saved):
    file = saved(exports.deeplabcut_table(FISH[:1]))
    with pytest.raises(InputError, match="px_per_cm"):
        ingested(file, "deeplabcut")
    with pytest.raises(InputError, match=r"flip: \[y\]"):
        ingested(file, "deeplabcut", px_per_cm=20, view="side")
    tracks = ingested(file, "deeplabcut", px_per_cm=20, view="side", flip=["y"]).tracks
    assert_allclose(tracks.positions[0, 0, :, 1], 40 - FISH[0, :, 1] / 20)


@given(st.floats(15, 240), st.floats(0, 500), st.sampled_from([np.round, np.floor]))
def test_timestamps_rounded_to_a_millisecond_keep_every_frame_and_the_rate(saved, fps, start, rounding):
    path = exports.swim(1, 1000)
    table = exports.long_table(path, fps).drop(columns="frame", index=range(400, 410))
    raw = read("table", saved(table.assign(time=rounding(1000 * (start + table["time"])) / 1000)))
    path[0, 400:410] = np.nan
    assert_array_equal(raw.positions, path)
    assert raw.fps == pytest.approx(fps, rel=1e-3)


@pytest.mark.parametrize("fps", [15, 24, 29.97, 30, 50, 59.94])
def test_timestamps_rounded_to_a_hundredth_keep_every_frame(saved, fps):
    table = exports.long_table(FISH, fps).drop(columns="frame").round({"time": 2})
    raw = read("table", saved(table))
    assert_array_equal(raw.positions, FISH)
    assert raw.fps == pytest.approx(fps, rel=5e-3)


@pytest.mark.parametrize("counted", [False, True])
def test_uneven_timestamps_do_not_make_a_steady_fish_uneven(saved, counted):
    time = np.random.default_rng(1).uniform(0.02, 0.06, 2000).cumsum()
    table = pd.DataFrame({"time": time, "x": 5 * time, "y": 1.0} | ({"frame": range(2000)} if counted else {}))
    raw = read("table", saved(table))
    assert_allclose(np.diff(raw.positions[0, :, 0]) * raw.fps, 5)


@pytest.mark.parametrize("spelling", ["%H:%M:%S.%f", "%Y-%m-%d %H:%M:%S.%f"])
def test_clock_times_give_the_frame_rate(saved, spelling):
    table = exports.long_table(FISH).drop(columns="frame")
    clock = pd.Timestamp("2024-01-31 09:59:58") + pd.to_timedelta(table["time"], "s")
    raw = read("table", saved(table.assign(time=clock.dt.strftime(spelling))))
    assert_array_equal(raw.positions, FISH)
    assert raw.fps == pytest.approx(exports.FPS)


@pytest.mark.parametrize("unused", ["time", "frame"])
def test_a_fish_that_appears_late_keeps_its_place_in_time(saved, unused):
    table = exports.long_table(FISH).query("fish == 2 or frame >= 30").drop(columns=unused)
    assert_array_equal(read("table", saved(table)).positions, without(0, slice(30)))

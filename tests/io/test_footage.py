import numpy as np
import pandas as pd
import pytest

from finsilico.errors import InputError
from tests.quality.studies import FPS, SETTINGS, ingested, long_table, read_files, reasons, swimming

PATHS = swimming(seconds=20)
BOX = {"shape": "box", "size": [40, 36], "origin": [100, 50]}
CUBE = {"shape": "box", "size": [40, 40, 40], "origin": [-20, -20, -20]}


def assert_at(found, expected):
    np.testing.assert_allclose(found.tracks.positions[0], expected, atol=1e-3)


@pytest.mark.parametrize("flip", [[], ["y"], ["x", "y"]])
def test_a_box_is_measured_from_its_origin_and_a_flip_mirrors_it(tmp_path, flip):
    inside = PATHS + np.array([20, 18])
    found = ingested(tmp_path, inside * 5 + BOX["origin"], arena=BOX, px_per_cm=5, flip=flip)
    assert_at(found, np.where([axis in flip for axis in "xy"], BOX["size"] - inside, inside))


def test_a_circle_is_measured_from_its_centre_and_a_flip_negates(tmp_path):
    arena = {"shape": "circle", "diameter": 60, "center": [320, 240]}
    assert_at(ingested(tmp_path, PATHS * 8 + [320, 240], arena=arena, px_per_cm=8, flip=["y"]), PATHS * [1, -1])


def test_a_polygon_is_scaled_and_flipped_with_its_tracks(tmp_path):
    arena = {"shape": "polygon", "corners": [[10, 20], [130, 20], [110, 100], [30, 100]]}
    found = ingested(tmp_path, PATHS * 2 + [70, 60], arena=arena, px_per_cm=2, flip=["y"])
    assert found.tracks.scene.arena.corners == ((0, 40), (60, 40), (50, 0), (10, 0))
    assert_at(found, PATHS * [1, -1] + [30, 20])


def test_z_can_point_down_in_a_cylinder(tmp_path):
    paths, arena = swimming(axes=3, seconds=20), {"shape": "circle", "diameter": 60, "center": [0, 0, -17], "depth": 40}
    assert_at(ingested(tmp_path, paths, arena=arena, flip=["z"]), paths * [1, 1, -1] + [0, 0, 23])


def test_lost_frames_and_slips_stay_as_they_were_read(tmp_path):
    paths = PATHS.copy()
    paths[0, 100], paths[0, 200:260, 1], paths[1, 300] = np.nan, np.nan, [25, 0]
    found = ingested(tmp_path, paths)
    paths[0, 200:260] = np.nan
    assert_at(found, paths)


def test_start_and_end_keep_the_files_own_clock(tmp_path):
    found = ingested(tmp_path, PATHS, start=4, end=14)
    assert_at(found, PATHS[:, 4 * FPS : 14 * FPS])
    assert found.tracks.times[0] == 4


def test_a_start_past_the_end_of_the_file_sets_it_aside(tmp_path):
    found = ingested(tmp_path, PATHS, start=100)
    assert found.tracks is None
    assert "trial.csv runs from 0.0 to 20.0 s" in reasons(found.quality)[0]


def timed(path, positions, fps, start=0.0):
    table = long_table(positions)
    table.assign(time=(start + table.pop("frame") / fps).round(2)).to_csv(path, index=False)
    return [path]


def test_the_frame_rate_comes_from_the_whole_span_of_rounded_timestamps(tmp_path):
    found = read_files(timed(tmp_path / "a.csv", swimming(fps=60), 60), arena=BOX | {"origin": [-20, -18]})
    assert found.tracks.fps == pytest.approx(60, rel=1e-3)


@pytest.mark.parametrize("clock", [14 * 3600, 1.7e9], ids=["time of day", "Unix time"])
def test_a_wall_clock_counts_from_the_first_frame(tmp_path, clock):
    found = read_files(
        timed(tmp_path / "a.csv", PATHS, FPS, start=clock), arena=SETTINGS["arena"], fps=FPS, start=4, end=14
    )
    assert_at(found, PATHS[:, 4 * FPS : 14 * FPS])


def test_two_cameras_are_joined_by_nearest_frame_over_their_overlap(tmp_path):
    fish = swimming(1, seconds=30, fps=200, axes=3)
    top = timed(tmp_path / "top.csv", fish[:, :5600:8, :2], 25)
    side = timed(tmp_path / "side.csv", fish[:, 400::4, ::2] * [4, -4], 50, start=2)
    arena = CUBE | {"origin": [-20, -20, -80]}
    found = read_files(top, side, arena=arena, side_px_per_cm=4, side_flip=["y"])
    assert found.tracks.times[[0, -1]] == pytest.approx([2, 27.96])
    assert_at(found, fish[:, 400:5600:8] + 20)


def test_a_frame_that_one_camera_loses_is_lost(tmp_path):
    fish = swimming(1, axes=3)
    side = fish[..., ::2].copy()
    side[0, 50] = np.nan
    found = ingested(tmp_path, fish[..., :2], side, arena=CUBE)
    assert np.argwhere(np.isnan(found.tracks.positions[0, 0])).tolist() == [[50, 0], [50, 1], [50, 2]]


def test_cameras_that_share_no_moment_are_set_aside(tmp_path):
    top, side = timed(tmp_path / "top.csv", PATHS, 25), timed(tmp_path / "side.csv", PATHS, 25, start=3600)
    assert "share no moment" in reasons(read_files(top, side, arena=CUBE).quality)[0]


@pytest.mark.parametrize(
    ("named", "treated"),
    [([], ""), (["2"], "2"), (["3.0", "01"], "13"), (["1 3"], "13"), (["ALL"], "123"), (["none"], "")],
)
def test_treated_fish_are_found_however_their_ids_are_typed(tmp_path, named, treated):
    assert ingested(tmp_path, swimming(3, seconds=5), treated=named).tracks.scene.treated == tuple(treated)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"treated": ["7"]}, r"names fish '7', but .*trial.csv holds 1, 2\."),
        ({"treated": ["0"]}, "names fish '0'"),
        ({"fps": None}, "trial.csv does not give its frame rate. Add `fps`"),
        ({"arena": CUBE}, "needs a z"),
    ],
)
def test_a_fault_of_the_study_stops_instead_of_setting_aside(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        ingested(tmp_path, PATHS, **settings)


def test_pixels_are_never_taken_for_cm(tmp_path):
    pd.DataFrame(PATHS[0], columns=["x (px)", "y (px)"]).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="Add `px_per_cm`"):
        read_files([tmp_path / "a.csv"], fps=FPS, arena=BOX)

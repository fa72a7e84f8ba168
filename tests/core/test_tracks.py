import numpy as np
import pytest

from finsilico.core.arenas import Box
from finsilico.core.tracks import Scene, Tracks, read_tracks, write_tracks
from finsilico.tables import read_notes, read_table, writing


def straight(fps, seconds=4):
    times = np.arange(round(seconds * fps)) / fps
    return Tracks(np.stack([times, 2 * times], axis=-1)[None, None], fps, Scene(arena=Box(size=(10, 10))))


def test_short_gaps_are_bridged_and_long_or_open_ones_stay_lost():
    whole, tracks = straight(40), straight(40)
    for gap in (slice(0, 2), slice(10, 18), slice(50, 59)):
        tracks.positions[:, :, gap] = np.nan
    bridged = tracks.bridged().positions
    np.testing.assert_allclose(bridged[:, :, 2:50], whole.positions[:, :, 2:50])
    assert np.flatnonzero(np.isnan(bridged[0, 0, :, 0])).tolist() == [0, 1, *range(50, 59)]
    assert np.isnan(tracks.positions[0, 0, 10, 0])


@pytest.mark.parametrize("fps", [15, 29.97, 240])
def test_sampling_gives_the_same_points_at_any_frame_rate(fps):
    np.testing.assert_allclose(straight(fps).sampled().positions[0, 0, :, 0], np.arange(20) * 0.2, atol=1e-6)


def test_tracks_come_back_from_their_table(tmp_path):
    scene = Scene(arena=Box(size=(10, 10, 5)), fish=("10", "2"), treated=("2",))
    tracks = Tracks(np.random.default_rng(0).random((3, 2, 7, 3)), 25.0, scene, start=12.5, simulated=True)
    write_tracks(tracks, tmp_path / "twins.parquet", replicates=True)
    back = read_tracks(tmp_path / "twins.parquet")
    np.testing.assert_array_equal(back.positions, tracks.positions)
    assert (back.fps, back.scene, back.start, back.simulated) == (25.0, scene, 12.5, True)
    assert list(read_table(tmp_path / "twins.parquet")) == ["replicate", "fish", "time", "x", "y", "z"]
    assert {"version", "seed", "inputs"} <= read_notes(tmp_path / "twins.parquet").keys()


def test_a_recording_set_aside_has_an_empty_table(tmp_path):
    write_tracks(None, tmp_path / "a.parquet")
    assert read_tracks(tmp_path / "a.parquet") is None
    assert list(read_table(tmp_path / "a.parquet")) == ["fish", "time", "x", "y"]


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match="full"), writing(tmp_path / "a") as partial:
        partial.write_text("half")
        raise OSError("disk full")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}

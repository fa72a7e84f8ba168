import numpy as np

from finsilico.core.arenas import Circle
from finsilico.core.tracks import Scene, Tracks
from finsilico.measures.freezing import frozen_windows


def windows(speeds, body_length=3.0, lost=slice(0)):
    """A fish that holds each of these speeds, in cm/s, for 2 s."""
    x = np.cumsum(np.repeat(speeds, 80)) / 40
    x[lost] = np.nan
    scene = Scene(arena=Circle(diameter=90), body_length=body_length)
    return frozen_windows(Tracks(np.column_stack([x, 0 * x])[None, None], 40, scene))[0, 0]


def test_a_window_is_frozen_if_the_fish_stays_within_two_centimetres():
    assert windows([0, 0.9, 1.1, 5, 0]).tolist() == [1, 1, 0, 0, 1]


def test_the_radius_shrinks_with_a_small_fish():
    assert windows([0.2, 0.9], body_length=1).tolist() == [1, 0]


def test_lost_frames_never_make_a_window_frozen():
    np.testing.assert_array_equal(windows([0, 0, 0], lost=slice(100, 130)), [1, np.nan, 1])

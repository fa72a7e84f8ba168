import io

import numpy as np
from PIL import Image, ImageColor

from finsilico.core.arenas import Box
from finsilico.core.tracks import Scene, Tracks
from finsilico.report.figures.animation import animation
from finsilico.report.figures.style import SOURCE_COLOURS


def test_a_fish_that_swims_right_and_up_does_so_in_real_time_and_a_lost_one_is_not_drawn():
    path = np.linspace([2, 2], [28, 13], 100)
    path[40:60] = np.nan
    tracks = Tracks(path[None, None], 25.0, Scene(arena=Box(size=(30, 15))), simulated=True)
    film, places, seconds = Image.open(io.BytesIO(animation(tracks))), [], 0
    for frame in range(film.n_frames):
        film.seek(frame)
        seconds += film.info["duration"] / 1000
        places.append(
            np.argwhere((np.array(film.convert("RGB")) == ImageColor.getrgb(SOURCE_COLOURS["refined"])).all(-1))
        )
    (first_row, first_column), (last_row, last_column) = places[0].mean(axis=0), places[-1].mean(axis=0)
    assert round(seconds) == 4
    assert last_column > first_column + 100
    assert last_row < first_row - 40
    assert any(len(pixels) == 0 for pixels in places)

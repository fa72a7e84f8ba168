"""A short film of fish, as a small GIF."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from finsilico.core.arenas import Box, bounds, finite
from finsilico.core.tracks import Tracks
from finsilico.report.figures.style import GREY, GROUP_COLOURS, SOURCE_COLOURS

FRAME_STEP, TAIL_STEPS = 0.1, 12  # s between frames, and frames of tail behind each fish
SIDE, MARGIN, HEADING = 240, 8, 18  # pixels: a view's longer side, around it, and for its title


@dataclass(frozen=True)
class _View:
    """A tank's outline and its fish as [fish, frame, axis], in the picture's pixels."""

    title: str
    corner: tuple[int, int]
    outline: np.ndarray
    paths: np.ndarray
    colours: list[str]


def _views(title: str, tracks: Tracks, left: int) -> list[_View]:
    """Project a tank as the camera saw it and, in 3D, from the front as well."""
    scene, (low, high) = tracks.scene, bounds(tracks.scene.arena)
    own = SOURCE_COLOURS["refined" if tracks.simulated else "recorded"]
    colours = [GROUP_COLOURS[0] if treated and not scene.is_treated.all() else own for treated in scene.is_treated]
    title = (f"{title} (simulated)" if title else "simulated") if tracks.simulated else title
    sides = [([0, 1], scene.arena.outline(), title)]
    if scene.dimensions == 3:
        front = Box(size=tuple((high - low)[[0, 2]])).outline() + low[[0, 2]]
        sides.append(([0, 2], front, "from the front"))
    views, top, scale = [], 0, SIDE / (high - low).max()
    for axes, outline, name in sides:
        origin = np.array([left + MARGIN - low[0] * scale, top + HEADING + high[axes[1]] * scale])
        outline, paths = (origin + points * [scale, -scale] for points in (outline, tracks.positions[0][..., axes]))
        views.append(_View(name, (left + MARGIN, top + 2), outline, paths, colours))
        top = int(outline[:, 1].max()) + MARGIN
    return views


def _frame(background: Image.Image, views: list[_View], frame: int, start: float) -> Image.Image:
    image = background.copy()
    pen = ImageDraw.Draw(image)
    pen.fontmode = "1"
    pen.text((MARGIN, image.height - HEADING + 2), f"{start + frame * FRAME_STEP:.0f} s", SOURCE_COLOURS["recorded"])
    for view in views:
        for path, colour in zip(view.paths, view.colours, strict=True):
            tail = path[max(frame - TAIL_STEPS, 0) : frame + 1]
            if len(tail) and np.isfinite(tail[-1]).all():
                pen.line(tail[finite(tail)].ravel().tolist(), colour)
                pen.circle(tail[-1].tolist(), 3, colour)
    return image


def animation(films: Tracks | Mapping[str, Tracks], seconds: float = 20.0, start: float = 0.0, tank: int = 0) -> bytes:
    """Make a GIF in real time of one tank or, by their titles, of several side by side. Treated fish are blue."""
    first, views = round(start / FRAME_STEP), []
    for at, (title, tracks) in enumerate(({"": films} if isinstance(films, Tracks) else films).items()):
        one = replace(tracks, positions=tracks.positions[tank, None]).sampled(FRAME_STEP)
        shown = one.positions[:, :, first : first + round(seconds / FRAME_STEP)]
        views += _views(title, replace(one, positions=shown), at * (SIDE + 2 * MARGIN))
    size = views[-1].corner[0] + SIDE + MARGIN, int(max(view.outline[:, 1].max() for view in views)) + HEADING
    background = Image.new("P", size, (255, 255, 255))
    pen = ImageDraw.Draw(background)
    pen.fontmode = "1"  # a palette has no greys with which to smooth letters
    for view in views:
        pen.polygon(view.outline.ravel().tolist(), outline=GREY)
        pen.text(view.corner, view.title, SOURCE_COLOURS["recorded"], ImageFont.load_default(12))
    count = max(min(view.paths.shape[1] for view in views), 1)
    opening, *rest = (_frame(background, views, frame, start) for frame in range(count))
    file = io.BytesIO()
    opening.save(file, "GIF", save_all=True, append_images=rest, duration=1000 * FRAME_STEP, loop=0)
    return file.getvalue()

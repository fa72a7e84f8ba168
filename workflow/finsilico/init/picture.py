"""The picture by which a user judges the proposed arena."""

import io
import math
import warnings
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, Rectangle

from finsilico.core.tracks import AXES
from finsilico.init.tank import Outline
from finsilico.io.readers.exports import Floats
from finsilico.report.figures.style import GROUP_COLOURS, SOURCE_COLOURS, panels

MOST_PANELS, MOST_POINTS = 12, 30_000
WALL: dict[str, Any] = {"color": GROUP_COLOURS[3], "linewidth": 1.5}


def _scatter(axes: Axes, points: Floats) -> None:
    shown = points[:: 1 + len(points) // MOST_POINTS]
    axes.plot(*shown.T, ".", color=SOURCE_COLOURS["recorded"], markersize=1.5, markeredgewidth=0, alpha=0.5)


def draw_proposal(
    tanks: Mapping[str, tuple[Floats, Outline]], unit: str, down: set[str], title: str, side: Floats | None
) -> bytes:
    """Draw each tank's positions inside its outline, as a PNG. `side` is what any second camera saw.

    The axes in `down` are drawn pointing down, as in the video.
    """
    views = [(name, up) for name, (points, _) in tanks.items() for up in range(1, points.shape[1])][:MOST_PANELS]
    columns = min(len(views), 3)
    figure, grid = panels(math.ceil(len(views) / columns), columns, height=5.0 if columns == 1 else 3.2)
    for axes, (name, up) in zip(grid.flat, views, strict=False):
        (points, outline), plane = tanks[name], [0, up]
        axes.set(aspect="equal", xlabel=f"x ({unit})", ylabel=f"{AXES[up]} ({unit})", title=name)
        if side is not None and up == 2:
            _scatter(axes, side[:, [0, -1]])
            for height in (outline.low[up], outline.low[up] + outline.extent[up]):
                axes.axhline(height, **WALL)
            axes.set(ylabel=f"y ({unit})", title=f"{name} side camera: floor and surface".strip())
        else:
            _scatter(axes, points[:, plane])
            shape, anchor = (Ellipse, outline.middle) if outline.round and up == 1 else (Rectangle, outline.low)
            axes.add_patch(shape(tuple(anchor[plane]), *outline.extent[plane], fill=False, **WALL))
        axes.autoscale_view()
        axes.yaxis.set_inverted(AXES[up] in down)
    for axes in grid.flat[len(views) :]:
        axes.remove()
    figure.suptitle(title)
    with io.BytesIO() as file, warnings.catch_warnings(action="ignore"):  # a name may hold letters that the font lacks
        figure.savefig(file, format="png", dpi=130)
        return file.getvalue()

"""The short animation in a report."""

import io
from collections.abc import Mapping

from PIL import Image

from finsilico.core.tracks import Tracks
from finsilico.report.figures.animation import animation
from finsilico.report.pages.page import Picture
from finsilico.report.pages.results import embedded

SECONDS, ENLARGED = 15.0, 1.4


def film(tanks: Mapping[str, Tracks], about: str) -> Picture:
    """The middle of the trial, for tanks side by side under their titles."""
    duration = min(tracks.duration for tracks in tanks.values())
    start, scene = max((duration - SECONDS) // 2, 0), next(iter(tanks.values())).scene
    data = animation(tanks, SECONDS, start)
    treated = " Treated fish are blue." if scene.is_mixed else ""
    caption = f"{about} Shown in real time: {min(SECONDS, duration):.0f} s from the middle of the trial.{treated}"
    width, height = (round(ENLARGED * side) for side in Image.open(io.BytesIO(data)).size)
    return Picture(embedded(data, "gif"), width, height, caption)

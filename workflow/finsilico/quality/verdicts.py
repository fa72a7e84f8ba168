"""Decides from the checks' figures whether a recording can be used, and says why in plain words."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from finsilico.core.arenas import bounds
from finsilico.core.tracks import AXES
from finsilico.io.footage import SAME_RATE, Footage
from finsilico.quality.inspection import Inspection

Status = Literal["ok", "flagged", "excluded"]


class Limit(NamedTuple):
    """A figure above `flag` is flagged, and one above `exclude` sets the recording aside."""

    flag: float
    exclude: float = np.inf

    def status(self, figure: float) -> Status:
        return "excluded" if figure > self.exclude else "flagged" if figure > self.flag else "ok"


LIMITS = {
    "lost_share": Limit(0.1),
    "jumps": Limit(0),
    "swaps": Limit(0),
    "longest_still": Limit(29.0),
    "outside_share": Limit(0, 0.05),
    "median_speed": Limit(8.0, 15.0),
    "one_view_still_share": Limit(0.02, 0.1),
}
MOST_LOST = 0.5  # of the best-tracked fish
LEAST_AGREEMENT = 0.8
SHORTEST = 3.0  # s
USUAL_FPS, POSSIBLE_FPS = (10, 300), (1, 2000)
SWIMMING_PERSISTENCE = 0.5  # mean cosine between successive steps; jitter gives less than zero
SCALE_KEYS = "`px_per_cm`, `fps` and `body_length`"


class Finding(NamedTuple):
    status: Status
    reason: str


def _first(footage: Footage, inspection: Inspection, mark: str) -> str:
    return f"{footage.tracks.times[inspection.marks[mark].argmax()]:.0f} s"


def _extents(footage: Footage, fish: str) -> str:
    scene = footage.tracks.scene
    path = footage.tracks.positions[0, scene.fish.index(fish)]
    ranges = zip(AXES, np.nanmin(path, axis=0), np.nanmax(path, axis=0), *bounds(scene.arena), strict=False)
    return ", ".join(
        f"{axis} {a:.1f} to {b:.1f} cm against {low:.3g} to {high:.3g}" for axis, a, b, low, high in ranges
    )


def fish_findings(footage: Footage, inspection: Inspection) -> Iterator[Finding]:
    seen, who = inspection.figures, f"Fish {inspection.fish}"
    status = {name: limit.status(getattr(seen, name)) for name, limit in LIMITS.items()}
    if status["lost_share"] != "ok":
        yield Finding(status["lost_share"], f"{who} is lost in {seen.lost_share:.0%} of the frames.")
    if seen.jumps:
        leaps = "1 impossible jump, at" if seen.jumps == 1 else f"{seen.jumps} impossible jumps, the first at"
        yield Finding("flagged", f"{who} makes {leaps} {_first(footage, inspection, 'jump')}; jumps count as lost.")
    if seen.swaps:
        times = "once, at" if seen.swaps == 1 else f"{seen.swaps} times, first at"
        yield Finding(
            "flagged", f"{who} likely swaps identity with another {times} {_first(footage, inspection, 'swap')}."
        )
    if status["outside_share"] != "ok":
        yield Finding(
            status["outside_share"],
            f"{who} is more than a body length outside the arena in {100 * seen.outside_share:.3g}% of its frames "
            f"({_extents(footage, inspection.fish)}); check `arena` and `px_per_cm`.",
        )
    if status["median_speed"] != "ok":
        speed = f"{seen.median_speed:.0f} body lengths a second"
        yield Finding(status["median_speed"], f"{who} has an implausible median speed of {speed}; check {SCALE_KEYS}.")
    if status["one_view_still_share"] != "ok":
        yield Finding(
            status["one_view_still_share"],
            f"{who} stays still in one view while it moves in the other for {seen.one_view_still_share:.0%} of the "
            f"time, first at {_first(footage, inspection, 'one view still')}: one camera's tracker is stuck.",
        )
    elif status["longest_still"] != "ok":
        cause = "it is frozen, or the tracker is stuck; check the video" if footage.views is None else "it is frozen"
        yield Finding("flagged", f"{who} stays on one spot for {seen.longest_still:.0f} s: {cause}.")
    if seen.camera_agreement < LEAST_AGREEMENT and status["one_view_still_share"] != "excluded":
        top, side = (camera.path.name for camera in footage.cameras)
        yield Finding(
            "excluded",
            f"{who} does not move alike in {top} and {side} (correlation {seen.camera_agreement:.2f}): "
            "the files are of different trials, or their clocks differ.",
        )


def _timing(footage: Footage, end: float | None) -> Iterator[Finding]:
    tracks = footage.tracks
    if not USUAL_FPS[0] <= tracks.fps <= USUAL_FPS[1]:
        possible = POSSIBLE_FPS[0] <= tracks.fps <= POSSIBLE_FPS[1]
        reason = f"The frame rate is an unusual {tracks.fps:.3g} a second; check `fps` and the unit of time."
        yield Finding("flagged" if possible else "excluded", reason)
    for camera in footage.cameras:
        if camera.raw.fps and abs(camera.fps / camera.raw.fps - 1) >= SAME_RATE:
            stated = f"{camera.path.name} gives {camera.raw.fps:.4g} frames a second"
            yield Finding("flagged", f"{stated}, but the study's `fps` of {camera.fps:g} was used.")
        if (
            len(footage.cameras) > 1
            and max(other.times[-1] for other in footage.cameras) - camera.times[-1] > 0.1 * tracks.duration
        ):
            yield Finding("flagged", f"One camera stops early: {camera.span}.")
    if tracks.duration < SHORTEST:
        yield Finding("excluded", f"It lasts only {tracks.duration:.2g} s; the file may be truncated, or `fps` wrong.")
    elif end is not None and tracks.start + tracks.duration < end - 1:
        yield Finding("flagged", f"It stops at {tracks.start + tracks.duration:.0f} s, before `end` ({end:g} s).")


def _cut_short(footage: Footage) -> Iterator[Finding]:
    """A table that lists one fish after another, cut at the end of a line, has whole fish and then part of one."""
    tracks = footage.tracks
    for camera in (camera for camera in footage.cameras if camera.raw.stops_in_last_fish):
        end = camera.times[-1] - np.isfinite(camera.raw.positions[:, ::-1, 0]).argmax(axis=1).max() / camera.fps
        if end < tracks.start + 0.9 * tracks.duration:
            yield Finding(
                "excluded",
                f"The rows of the last fish stop at {end:.0f} s though {camera.span}, so the file looks truncated. "
                "Copy it again or, if the fish was really lost, set `end`.",
            )


def recording_findings(footage: Footage, fish: Sequence[Inspection], end: float | None) -> Iterator[Finding]:
    yield from _timing(footage, end)
    yield from _cut_short(footage)
    if (lost := min(each.figures.lost_share for each in fish)) > MOST_LOST:
        yield Finding(
            "excluded",
            f"Too little is tracked: no fish is found in more than {1 - lost:.0%} of the frames.",
        )
    tracked = [each.figures for each in fish if each.figures.lost_share < 1]
    swimming = any(figures.persistence > SWIMMING_PERSISTENCE for figures in tracked)
    if swimming and footage.tracks.duration >= 30 and (reach := max(figures.reach for figures in tracked)) < 0.5:
        reason = f"The tracks wind like swimming, but span only {reach:.2g} body lengths; check {SCALE_KEYS}."
        yield Finding("excluded", reason)

"""One fish's pitch rate and speed over time (Mwaffo et al. 2017, Figures 10 and 11).

`samples` maps a source (recorded, published or refined) to a tank. The fish that swam most in the first is shown.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.fitting import KinematicsSettings
from finsilico.core.tracks import read_tracks
from finsilico.fitting.kinematics import Kinematics, kinematics_of, read_kinematics
from finsilico.report.figures.style import GREY, SOURCE_COLOURS, SOURCE_LABELS, Plot, panels

SHOWN = 60.0  # s of each series
JUMP = 3  # standard deviations
BINS = 25


def _liveliest(samples: Mapping[str, Kinematics]) -> int:
    return int((next(iter(samples.values())).frozen == 0).sum(axis=1).argmax())


def _excerpt(kinematics: Kinematics, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first = np.isfinite(values).argmax()
    shown = slice(first, first + round(SHOWN / kinematics.step))
    return kinematics.times[shown], values[shown]


def jump_waits(rate: np.ndarray, limit: float, step: float) -> np.ndarray:
    """Return the seconds of swimming from each excursion beyond `limit` to the next."""
    beyond = abs(rate[np.isfinite(rate)]) > limit
    return np.diff(np.flatnonzero(beyond[1:] & ~beyond[:-1])) * step


def _rows(source: str, quantity: str, x: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"source": source, "quantity": quantity, "x": x, "y": y})


def pitch_jumps(samples: Mapping[str, Kinematics]) -> Plot:
    """Draw one fish's pitch rate, and the distribution of the times between its jumps."""
    figure, axes = panels(len(samples), 2, height=1.9, width_ratios=[2, 1])
    fish, tables = _liveliest(samples), []
    for (source, kinematics), (trace, spread) in zip(samples.items(), axes, strict=True):
        rate, colour = np.where(kinematics.frozen == 0, kinematics.pitch_rate, np.nan)[fish], SOURCE_COLOURS[source]
        limit, excerpt = JUMP * pd.Series(rate).std(), _excerpt(kinematics, rate)
        trace.plot(*excerpt, color=colour, linewidth=0.6)
        trace.hlines([-limit, limit], 0, 1, transform=trace.get_yaxis_transform(), color=GREY, linestyle="--")
        trace.set(title=SOURCE_LABELS[source], xlabel="Time (s)", ylabel="Pitch rate (rad/s)")
        tables.append(_rows(source, "pitch rate (rad/s) by time (s)", *excerpt))
        waits = jump_waits(rate, limit, kinematics.step)
        if len(waits) < 2:
            spread.text(0.5, 0.5, "Too few jumps", ha="center", transform=spread.transAxes)
            spread.set_axis_off()
            continue
        density, edges = np.histogram(waits, min(BINS, len(waits)), (0, waits.max()), density=True)
        times = np.linspace(0, waits.max())
        spread.stairs(density, edges, fill=True, color=colour, alpha=0.6)
        spread.plot(times, np.exp(-times / waits.mean()) / waits.mean(), color=GREY, label="exponential")
        spread.set(title=f"{len(waits)} waits, mean {waits.mean():.1f} s", xlabel="Time between jumps (s)")
        spread.set_ylabel("Density (1/s)")
        spread.legend()
        tables.append(_rows(source, "density (1/s) by time between jumps (s)", (edges[1:] + edges[:-1]) / 2, density))
    caption = (
        "One fish's filtered pitch rate, blank where it counts as frozen. A jump is a value beyond three standard "
        "deviations (dashed); the times between jumps are exponential if jumps come at random."
    )
    return Plot("pitch-jumps", figure, pd.concat(tables), caption, "Mwaffo 2017 Figure 10")


def speed_series(samples: Mapping[str, Kinematics]) -> Plot:
    """Draw one fish's speed over time, and its distribution."""
    figure, axes = panels(len(samples), 2, height=1.9, width_ratios=[2, 1], sharey="col")
    speeds = {source: kinematics.speed[_liveliest(samples)] for source, kinematics in samples.items()}
    edges = np.linspace(0, np.nanmax(np.concatenate([[1.0], *speeds.values()])), 2 * BINS + 1)
    tables = []
    for (source, speed), (trace, spread) in zip(speeds.items(), axes, strict=True):
        excerpt, known = _excerpt(samples[source], speed), speed[np.isfinite(speed)]
        density = np.histogram(known, edges)[0] / (max(len(known), 1) * np.diff(edges))
        trace.plot(*excerpt, color=SOURCE_COLOURS[source], linewidth=0.6)
        trace.set(title=SOURCE_LABELS[source], xlabel="Time (s)", ylabel="Speed (cm/s)")
        spread.stairs(density, edges, fill=True, color=SOURCE_COLOURS[source], alpha=0.6)
        spread.set(title=f"mean {pd.Series(known).mean():.1f} cm/s", xlabel="Speed (cm/s)", ylabel="Density (s/cm)")
        tables.append(_rows(source, "speed (cm/s) by time (s)", *excerpt))
        tables.append(_rows(source, "density (s/cm) by speed (cm/s)", (edges[1:] + edges[:-1]) / 2, density))
    caption = "One fish's speed after filtering, and its distribution over the whole trial."
    return Plot("speed-series", figure, pd.concat(tables), caption, "Mwaffo 2017 Figure 11")


def twin_series(kinematics: Sequence[Path], twins: Sequence[Path], settings: KinematicsSettings) -> list[Plot]:
    """Draw both figures for the first recording that swims and has a published twin, which is filtered alike."""
    for path, twin_path in zip(kinematics, twins, strict=True):
        recorded, twin = read_kinematics(path), read_tracks(twin_path)
        if recorded is not None and twin is not None and (recorded.frozen == 0).any():
            samples = {"recorded": recorded, "published": kinematics_of(twin, settings)}
            plots = pitch_jumps(samples), speed_series(samples)
            return [replace(plot, caption=f"{path.stem} and its twin. {plot.caption}") for plot in plots]
    return []

"""Virtual fish beside recorded ones in 3D (Mwaffo et al. 2017, Figures 1 to 6, 10 and 11)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binned_statistic_2d

from finsilico.core.arenas import bounds
from finsilico.core.measurements import TankValues, TrialValues
from finsilico.core.tracks import SAMPLE_STEP, Tracks
from finsilico.fitting.kinematics import kinematics_of
from finsilico.measures.catalog import label_of
from finsilico.papers.validation import recordings_behind
from finsilico.report.figures.groups import grid
from finsilico.report.figures.series import pitch_jumps, speed_series
from finsilico.report.figures.style import PAGE, SOURCE_COLOURS, SOURCE_LABELS, Plot, panels
from finsilico.virtual.results import ExperimentResults
from finsilico.virtual.tanks import values_of

CELLS = 28  # of a map, along the tank's longest side
SHOWN = 120.0  # s of a sample path
CORNERED = " Virtual fish start in the top right corner, as in the paper, and take minutes to leave that side."
MAPS = {  # by whether it is of speed: a map's name, what it shows and its scale
    False: ("occupancy", "Where the fish spent their time", "Time, relative to an even spread"),
    True: ("speed-map", "How fast the fish swam in each place", "Mean speed (cm/s)"),
}
MEASURE_FIGURES = {
    "speed": (4, ["speed"]),
    "water-column": (5, ["top_share", "bottom_share", "top_entries", "bottom_entries"]),
    "lateral-thirds": (6, ["lateral_share", "lateral_entries"]),
}


@dataclass(frozen=True)
class _FishOfKind:
    source: str
    label: str
    tracks: Sequence[Tracks]
    measures: TankValues


def _kinds(results: ExperimentResults, recorded: TrialValues, recordings: dict[str, Tracks]) -> list[_FishOfKind]:
    names, kinds = [name for name in recordings_behind(results) if name in recordings], []
    if names:
        label = "simulated recordings" if recordings[names[0]].simulated else SOURCE_LABELS["recorded"]
        measures = recorded[recorded["recording"].isin(names)]
        kinds.append(_FishOfKind("recorded", label, [recordings[name] for name in names], measures))
    readings = results.arms["scaling"].nunique() > 1
    for arm in results.arms.itertuples():
        trials = results.trials.query("scenario == @arm.scenario and arm == @arm.arm and repeat == 0")
        label = SOURCE_LABELS[arm.method] + (f"\neq 8 {arm.scaling}" if readings else "")
        kinds.append(_FishOfKind(arm.method, label, [results.tracks[arm.tracks]], trials))
    return kinds


def _samples(kind: _FishOfKind) -> tuple[np.ndarray, np.ndarray]:
    """Return every tracked place as [sample, axis], and the speed there."""
    paths = [tracks.sampled().positions for tracks in kind.tracks]
    places = np.concatenate([path[:, :, 1:].reshape(-1, 3) for path in paths])
    speeds = np.concatenate([np.linalg.norm(np.diff(path, axis=2), axis=-1).ravel() for path in paths]) / SAMPLE_STEP
    return places[np.isfinite(speeds)], speeds[np.isfinite(speeds)]


def _maps(kinds: list[_FishOfKind], *, of_speed: bool, remark: str = "") -> Plot:
    figure, axes = panels(2, len(kinds), height=1.9, width=min(PAGE, 3.6 * len(kinds)))
    maps = []
    for kind, column in zip(kinds, axes.T, strict=True):
        (places, speeds), (low, high) = _samples(kind), bounds(kind.tracks[0].scene.arena)
        counts = np.rint(CELLS * (high - low) / max(high - low)).astype(int).clip(min=1)
        edges = list(map(np.linspace, low, high, counts + 1))
        for panel, (up, name) in zip(column, [(1, "y"), (2, "height")], strict=True):
            x, y = places.clip(low, high)[:, [0, up]].T
            cells = binned_statistic_2d(x, y, speeds, "mean" if of_speed else "count", [edges[0], edges[up]]).statistic
            maps.append((panel, kind.label, name, edges[0], edges[up], cells if of_speed else cells / cells.mean()))
            panel.set(aspect="equal", xlabel="x (cm)", ylabel=f"{name} (cm)", title=kind.label if up == 1 else "")
    top, tables = np.nanquantile(np.concatenate([cells.ravel() for *_, cells in maps]), 0.99), []
    for panel, label, name, across, along, cells in maps:
        mesh = panel.pcolormesh(across, along, cells.T, vmin=0, vmax=top, rasterized=True)
        x, y = (each.ravel() for each in np.meshgrid(across[:-1], along[:-1], indexing="ij"))
        tables.append(pd.DataFrame({"fish": label, "axis": name, "x": x, "y": y, "value": cells.ravel()}))
    name, what, scale = MAPS[of_speed]
    figure.colorbar(mesh, ax=axes, label=scale, extend="max")
    caption = f"{what}, from above and from the front.{remark}"
    return Plot(name, figure, pd.concat(tables), caption, f"Mwaffo 2017 Figure {1 + of_speed}")


def _paths(kinds: list[_FishOfKind]) -> Plot:
    figure, tables = Figure(figsize=(PAGE, 2.8)), []
    for at, kind in enumerate(kinds):
        tracks = kind.tracks[0].sampled(0.1)
        path, (low, high) = tracks.positions[0, 0, : round(SHOWN * tracks.fps)], bounds(tracks.scene.arena)
        axes = figure.add_subplot(1, len(kinds), at + 1, projection="3d", facecolor="none")
        axes.plot(*path.T, color=SOURCE_COLOURS[kind.source], linewidth=0.5)
        axes.set(title=kind.label, xlabel="x (cm)", ylabel="y (cm)", zlabel="height (cm)")
        axes.set(**{f"{axis}lim": ends for axis, *ends in zip("xyz", low, high, strict=True)})
        axes.set_box_aspect(high - low, zoom=0.7)
        axes.tick_params(pad=0)
        axes.xaxis.labelpad, axes.zaxis.labelpad = 8, -2
        axes.locator_params(nbins=3)
        tables.append(pd.DataFrame(path, columns=["x", "y", "z"]).assign(fish=kind.label))
    figure.subplots_adjust(left=0, right=0.96, bottom=0, top=0.8, wspace=0)
    caption = f"The path of one fish of each kind, for up to {SHOWN:.0f} s."
    return Plot("paths", figure, pd.concat(tables), caption, "Mwaffo 2017 Figure 3")


def _measures(kinds: list[_FishOfKind], name: str, number: int, metrics: list[str]) -> Plot:
    (figure, axes), tables = grid(len(metrics), 2, 2.1), []
    for metric, panel in zip(metrics, axes, strict=True):
        for at, kind in enumerate(kinds):
            values = values_of(kind.measures, metric)["value"].dropna().to_numpy()
            panel.boxplot(values, positions=[at], widths=0.5, showfliers=False, medianprops={"color": "#555555"})
            panel.plot(at + np.linspace(-0.15, 0.15, len(values)), values, "o", color=SOURCE_COLOURS[kind.source])
            tables.append(pd.DataFrame({"fish": kind.label, "metric": metric, "value": values}))
        panel.set_xticks(range(len(kinds)), [kind.label.replace(" ", "\n", "\n" not in kind.label) for kind in kinds])
        panel.set(ylabel=label_of(metric).capitalize(), ylim=(0, None))
    caption = "Each point is one tank; a box spans the middle half, and its line is the median."
    return Plot(name, figure, pd.concat(tables), caption, f"Mwaffo 2017 Figure {number}")


def validation_plots(
    results: ExperimentResults, recorded: TrialValues, recordings: dict[str, Tracks]
) -> Iterator[Plot]:
    """Draw the maps, paths, measures and time series of virtual fish, beside those of any recorded ones."""
    kinds = _kinds(results, recorded, recordings)
    yield _maps(kinds, of_speed=False, remark=CORNERED if (results.arms["start"] == "corner").any() else "")
    yield _maps(kinds, of_speed=True)
    yield _paths(kinds)
    for name, (number, metrics) in MEASURE_FIGURES.items():
        if measured := [metric for metric in metrics if (results.trials["metric"] == metric).any()]:
            yield _measures(kinds, name, number, measured)
    first = {kind.source: next(one for one in kinds if one.source == kind.source) for kind in kinds}
    samples = {source: kinematics_of(kind.tracks[0]) for source, kind in first.items()}
    yield pitch_jumps(samples)
    yield speed_series(samples)

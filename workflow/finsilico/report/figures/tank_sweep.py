"""Speed against the size of the tank (Mwaffo et al. 2017, Figures 7 and 8), with the paper's statistics beside ours."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from finsilico.papers.tank_sweep import REFERENCES, Regressions, TankMeans
from finsilico.report.figures.style import GROUP_COLOURS, SOURCE_COLOURS, Plot, panels

DEPTH_MARKERS = ("*", "o", "s", "^", "D")
READINGS = {"normalised": "eq 8 normalised", "as-printed": "eq 8 as printed", "refined": "refined"}
TITLES = "Each title gives the regression's F and dispersion, above those of Mwaffo et al. 2017."


def _colour(reading: str) -> str:
    return SOURCE_COLOURS["refined" if reading == "refined" else "published"]


def _fit(axes: Axes, x: pd.Series, row: Any, title: str) -> None:
    """Draw a regression line, and in the title its statistics above the paper's."""
    lines = [title]
    if not np.isnan(row.slope):
        ends = np.array([x.min(), x.max()])
        axes.plot(ends, row.intercept + row.slope * ends, color="#555555", linewidth=0.8)
        lines.append(f"F(1,{row.df_residual:.0f}) = {row.statistic:.1f}, disp. {row.dispersion:.3f}")
    if not np.isnan(row.published_statistic):
        lines.append(f"paper: {row.published_statistic:g}, {row.published_dispersion:g}")
    axes.set_title("\n".join(lines), fontsize=7)


def by_width(means: TankMeans, fits: Regressions) -> Plot:
    """Draw mean speed against the tank's width, for each reading of the model and each aspect ratio."""
    readings, ratios = means["reading"].unique(), sorted(means["aspect_ratio"].unique())
    figure, axes = panels(len(readings), len(ratios), sharex=True, sharey="row", height=2.4)
    for row in fits[fits["predictor"] == "width"].itertuples():
        panel = axes[list(readings).index(row.reading), ratios.index(row.aspect_ratio)]
        tanks = means[(means["reading"] == row.reading) & (means["aspect_ratio"] == row.aspect_ratio)]
        x = np.log(tanks["width"] / REFERENCES["width"])
        for (depth, alike), marker in zip(tanks.groupby("depth"), cycle(DEPTH_MARKERS)):
            panel.plot(x[alike.index], alike["speed"], marker, color=_colour(row.reading), label=f"{depth:g} cm deep")
        _fit(panel, x, row, f"aspect ratio {row.aspect_ratio:g}")
    for reading, panel in zip(readings, axes[:, 0], strict=True):
        panel.set_ylabel(f"Speed of virtual fish (cm/s)\n{READINGS[reading]}")
    for panel in axes[-1]:
        panel.set_xlabel("ln(width / 30 cm)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    caption = f"Mean speed of the virtual fish in each tank, by its width. {TITLES}"
    return Plot("speed-by-width", figure, means, caption, "Mwaffo 2017 Figure 7")


def by_surface(means: TankMeans, fits: Regressions, literature: pd.DataFrame) -> Plot:
    """Draw mean speed against the water's surface, for real fish from the literature and for virtual ones."""
    rows = sorted(fits[fits["predictor"] == "surface"].itertuples(), key=lambda row: row.data != "literature")
    figure, (axes,) = panels(1, len(rows), sharey=True, height=2.8)
    for row, panel in zip(rows, axes, strict=True):
        real = row.data == "literature"
        points = literature if real else means[means["reading"] == row.reading]
        x = np.log(points["surface"] / REFERENCES["surface"])
        panel.plot(x, points["speed"], "o", color=SOURCE_COLOURS["recorded"] if real else _colour(row.reading))
        _fit(panel, x, row, "real fish, from the literature" if real else f"virtual fish, {READINGS[row.reading]}")
        own = literature.loc[literature["calibration"], "speed"]
        panel.plot([0], own, "D", color=GROUP_COLOURS[3], label="the real fish behind the paper's Table 2")
        panel.set_xlabel("ln(surface area / 7832 cm²)")
    axes[0].set(ylabel="Speed (cm/s)", ylim=(0, None))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center")
    table = pd.concat(
        [literature[["source", "surface", "speed"]].assign(reading="literature"), means], ignore_index=True
    )
    caption = f"Mean speed by the water's whole surface, in 32 published experiments and each virtual tank. {TITLES}"
    return Plot("speed-by-surface", figure, table, caption, "Mwaffo 2017 Figure 8")

"""Mean activity of larvae over time (Gao et al. 2016, Figures S1 to S7), and heat maps of their plates."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from finsilico.classify.cohort import Cohort
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity, mean_present, read_activity
from finsilico.core.timeline import responses
from finsilico.io.readers.wells import PLATE_COLUMNS, grid_name
from finsilico.quality.study import Quality
from finsilico.report.figures.style import GROUP_COLOURS, PAGE, Plot, panels
from finsilico.report.text.phrases import age_suffix, at_age

DARK = {"color": "#E6E6E6", "linewidth": 0, "zorder": 0}
PAPER_FIGURES = {float(age): f"Figure S{age - 2}" for age in range(3, 10)}
PLATES_PER_FIGURE = 12
MOST_BANDS = 4
MOST_POINTS, MOST_COURSE_POINTS = 200, 600  # in a trace of one period, and of the whole recording
BEFORE, AFTER = 60.0, 120.0  # s shown around a switch, as in Gao et al. 2016
FEWEST_BEFORE = 3  # bins


def _sums(values: np.ndarray, time: np.ndarray, activity: Activity, groups: pd.Series) -> Iterator[pd.DataFrame]:
    """Sum each group's activity per minute and its square, to pool over recordings. `groups` is indexed by `fish`."""
    per_minute = values[pd.Index(activity.fish).get_indexer(groups.index)] * 60 / activity.bin_length
    for group in groups.unique():
        rows = per_minute[(groups == group).to_numpy()]
        sums = {"larvae": np.isfinite(rows).sum(axis=0), "sum": np.nansum(rows, 0), "squares": np.nansum(rows**2, 0)}
        yield pd.DataFrame({"group": group, "time": time.round(3), **sums})


def _recording_sums(activity: Activity, settings: LarvalSettings, groups: pd.Series) -> Iterator[pd.DataFrame]:
    """Sum a recording's traces: ON and OFF, of each larva's mean over the trials, and `whole`. `time` is mid-bin."""
    before = max(round(BEFORE / activity.bin_length), FEWEST_BEFORE)
    for light, same in settings.timeline.spans_by_name(activity).items():
        values = mean_present(responses(activity, same, max(*settings.windows, AFTER), before), axis=1)
        time = (np.arange(values.shape[1]) - before + 0.5) * activity.bin_length
        yield from (table.assign(trace=light) for table in _sums(values, time, activity, groups))
    joined = -(-activity.bins // MOST_COURSE_POINTS)
    points = -(-activity.bins // joined)
    values = mean_present(activity.between(0, points * joined).reshape(-1, points, joined), axis=2)
    time = activity.start + (np.arange(points) + 0.5) * joined * activity.bin_length
    yield from (table.assign(trace="whole") for table in _sums(values, time, activity, groups))


def _pooled(sums: list[pd.DataFrame], order: Mapping[str, int]) -> pd.DataFrame:
    """Pool the sums into each trace's mean activity per minute, with its standard error, by group and time."""
    table = pd.concat(sums).groupby(["trace", "group", "time"], as_index=False).sum().query("larvae > 0")
    mean = table["sum"] / table["larvae"]
    variance = (table["squares"] - table["larvae"] * mean**2).clip(lower=0) / (table["larvae"] - 1).replace(0, np.nan)
    table = table.drop(columns=["sum", "squares"]).assign(mean=mean, sem=np.sqrt(variance / table["larvae"]))
    return table.sort_values("group", key=lambda groups: groups.map(order), kind="stable")


def activity_plots(
    cohort: Cohort, files: Mapping[str, Path], schedules: Mapping[str, LarvalSettings]
) -> Iterator[Plot]:
    """Draw each age's responses and time course. The `files` of activity are read one at a time."""
    factor, levels = cohort.factor, cohort.groups or ("all larvae",)
    order = {level: position for position, level in enumerate(levels)}
    label = f"activity\n({cohort.unit} per min)"
    for age, larvae in cohort.by_age():
        larvae = larvae.assign(group=larvae[factor] if factor else levels[0]).query("group != ''")
        sums: list[pd.DataFrame] = []
        for recording, wells in larvae.groupby("recording"):
            if activity := read_activity(files[recording]):
                sums += _recording_sums(activity, schedules[recording], wells.set_index("fish")["group"])
        if not sums:
            continue
        traces = _pooled(sums, order)
        if (traces["trace"] != "whole").any():
            yield _responses(traces[traces["trace"] != "whole"], order, factor, age, label)
        used = [schedules[recording] for recording in larvae["recording"].unique()]
        if len({(each.lights_on, each.lights_off) for each in used}) == 1:
            yield _time_course(traces[traces["trace"] == "whole"], used[0], order, factor, age, label)


def _lines(axes: Axes, traces: pd.DataFrame, order: Mapping[str, int], scale: float) -> None:
    for group, trace in traces.groupby("group", sort=False):
        turn, place = divmod(order[group], len(GROUP_COLOURS))
        time, colour = trace["time"] / scale, GROUP_COLOURS[place]
        axes.plot(time, trace["mean"], "--" if turn else "-", color=colour, linewidth=0.7, label=f" {group}")
        if len(order) <= MOST_BANDS:
            low, high = trace["mean"] - trace["sem"], trace["mean"] + trace["sem"]
            axes.fill_between(time, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.margins(x=0)


def _legend(axes: Axes, factor: str | None) -> None:
    lines, labels = axes.get_legend_handles_labels()
    axes.figure.legend(lines, [fill(text, 20) for text in labels], title=factor, loc="outside right upper")


def _smoothed(trace: pd.DataFrame, half_bin: float) -> pd.DataFrame:
    """Average neighbouring bins, where there are more than the eye can follow. Their mean has no standard error."""
    joined = -(-trace["time"].nunique() // MOST_POINTS)
    if joined == 1:
        return trace
    span = (trace["time"] // (2 * half_bin * joined)).rename("span")
    return trace.groupby(["group", span], sort=False)[["time", "mean"]].mean().reset_index().assign(sem=np.nan)


def _responses(traces: pd.DataFrame, order: Mapping[str, int], factor: str | None, age: float, label: str) -> Plot:
    lights = [light for light in ("ON", "OFF") if (traces["trace"] == light).any()]
    figure, grid = panels(2, len(lights), height=2.0, sharey="row")
    for light, (whole, near) in zip(lights, grid.T, strict=True):
        trace = traces[traces["trace"] == light]
        half_bin = trace["time"].abs().min()
        close = trace[trace["time"] < max(AFTER, AFTER / BEFORE * (half_bin - trace["time"].min()))]
        for axes, shown, scale, unit in ((whole, _smoothed(trace, half_bin), 60, "min"), (near, close, 1, "s")):
            _lines(axes, shown, order, scale)
            first, last = (shown["time"].min() - half_bin) / scale, (shown["time"].max() + half_bin) / scale
            axes.axvspan(*((min(first, 0), 0) if light == "ON" else (0, last)), **DARK)
            axes.set_xlabel(f"time from light {light} ({unit})")
        whole.set_title(f"Light {light}{at_age(age)}")
    for axes in grid[:, 0]:
        axes.set(ylabel=label, ylim=(0, None))
    _legend(grid[0, 0], factor)
    caption = (
        f"Mean activity{at_age(age)}, averaged over the trials: the whole period (top, long ones smoothed) and "
        "around the switch (bottom). Grey is darkness; bands are standard errors among larvae."
    )
    paper = f"Gao 2016 {PAPER_FIGURES.get(age, 'Figures S1 to S7')}"
    return Plot(f"responses{age_suffix(age)}", figure, traces, caption, paper)


def _time_course(
    traces: pd.DataFrame, schedule: LarvalSettings, order: Mapping[str, int], factor: str | None, age: float, label: str
) -> Plot:
    figure, ((axes,),) = panels()
    end = traces["time"].max()
    scale, unit = (3600, "h") if end > 4 * 3600 else (60, "min")
    _lines(axes, traces, order, scale)
    limits = axes.get_xlim()
    for off in schedule.lights_off:
        axes.axvspan(off / scale, min((on for on in schedule.lights_on if on > off), default=end) / scale, **DARK)
    axes.set(xlim=limits, ylim=(0, None), xlabel=f"time ({unit})", ylabel=label, title=f"Whole recording{at_age(age)}")
    _legend(axes, factor)
    caption = f"Mean activity over the whole recording{at_age(age)}. Grey marks the dark phases that the study lists."
    return Plot(f"time-course{age_suffix(age)}", figure, traces, caption)


def heat_maps(quality: Quality) -> Iterator[Plot]:
    """Draw each well's mean activity at its place on its plate."""
    caption = "Each well's mean activity. Look for edges, rows or columns that differ; quality.parquet gives reasons."
    wells = quality[quality["fish"].notna()]
    plates = [plate for _, plate in wells.groupby(["recording", "plate"], sort=False)]
    for page, first in enumerate(range(0, len(plates), PLATES_PER_FIGURE), start=1):
        shown = plates[first : first + PLATES_PER_FIGURE]
        columns = min(len(shown), 2 if len(shown) <= 4 else 3)
        width = PAGE if columns > 1 else 4.5
        figure, grid = panels(-(-len(shown) // columns), columns, width=width, height=0.6 * width / columns + 0.55)
        for axes, plate in zip(grid.flat, shown, strict=False):
            image = _heat_map(axes, plate, wells["mean_activity"].quantile(0.99))
        for axes in grid.flat[len(shown) :]:
            axes.set_axis_off()
        figure.colorbar(image, ax=grid, label=f"activity ({wells['unit'].iloc[0]} per min)", aspect=30, extend="max")
        figure.supxlabel("×  excluded        ○  flagged", fontsize=8)
        name = "plates" if len(plates) <= PLATES_PER_FIGURE else f"plates-{page}"
        yield Plot(name, figure, pd.concat(shown), caption)


def _heat_map(axes: Axes, plate: Quality, highest: float) -> AxesImage:
    placed = plate["row"].notna().all()
    listed = np.divmod(np.arange(len(plate)), PLATE_COLUMNS[96])
    rows, columns = plate[["row", "column"]].to_numpy(int).T - 1 if placed else listed
    values = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    values[rows, columns] = plate["mean_activity"]
    image = axes.imshow(values, cmap="viridis", vmin=0, vmax=highest, interpolation="nearest")
    for status, marker in (("excluded", "x"), ("flagged", "o")):
        marked = (plate["status"] == status).to_numpy()
        axes.plot(columns[marked], rows[marked], marker, color="#D55E00", markerfacecolor="none")
    height, width = values.shape if placed else (0, 0)
    step = 1 + (width > 12)
    axes.set_xticks(range(0, width, step), map(str, range(1, width + 1, step)), fontsize=6)
    axes.set_yticks(range(0, height, step), [grid_name(row, 0)[0] for row in range(0, height, step)], fontsize=6)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    title = plate["plate"].iloc[0] + at_age(plate["age"].mean()) + ("" if placed else " (wells in the file's order)")
    axes.set_title(fill(title, 36))
    return image

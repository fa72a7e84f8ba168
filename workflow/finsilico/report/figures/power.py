"""How power grows with the number and the length of trials."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.axes import Axes

from finsilico.power.plan import Plan
from finsilico.power.sample_size import DetectableEffects, OfContrast, PowerCurves, SampleSizes
from finsilico.report.figures.experiment import MOST_PANELS, grid, legend, wrapped
from finsilico.report.figures.style import GREY, Plot, group_colour

TICK_GAP = 1 / 7  # of the axis, at the least
Panels = list[tuple[str, pd.DataFrame]]


def _panels(table: pd.DataFrame, titles: pd.Series) -> tuple[Panels, str]:
    """The rows under each title, and a sentence for the caption if there are too many to draw."""
    panels = [(str(title), rows) for title, rows in table.groupby(titles, sort=False)]
    return panels[:MOST_PANELS], f" The first {MOST_PANELS} of {len(panels)} are drawn." * (len(panels) > MOST_PANELS)


def _by_contrast(table: OfContrast, settings: Mapping[str, str]) -> tuple[Panels, str]:
    """Split the rows into panels. Scenarios that differ in their duration alone share one."""
    return _panels(table, (table["contrast"] + "\n" + table["scenario"].map(settings)).str.strip())


def _by_size(panel: Axes, title: str, sizes: pd.Series, units: str) -> None:
    panel.set(title=wrapped(title), xlabel=f"{units.capitalize()} per arm", xscale="log")
    ticks, apart = [sizes.min()], (sizes.max() / sizes.min()) ** TICK_GAP
    for size in sorted(sizes.unique()):
        ticks += [size] if size > apart * ticks[-1] else []
    panel.set_xticks(ticks, map(str, ticks))
    panel.minorticks_off()


def _curve(panel: Axes, rows: pd.DataFrame, index: int, label: str | None = None) -> None:
    """The plug-in power, with its resampling error."""
    panel.plot(rows["tanks_per_arm"], rows["power"], ".--", color=group_colour(index), label=label)
    panel.fill_between(
        rows["tanks_per_arm"], rows["low"], rows["high"], color=group_colour(index), alpha=0.2, linewidth=0
    )


def _false_alarm_plot(power: PowerCurves, unit: str) -> Plot:
    panels, rest = _panels(power, power["scenario"].replace("as stated", ""))
    figure, axes = grid(len(panels))
    for panel, (title, curves) in zip(axes, panels, strict=True):
        for index, (contrast, curve) in enumerate(curves.groupby("contrast", sort=False)):
            _curve(panel, curve, index, str(contrast))
        alpha = curves["alpha"].iloc[0]
        panel.axhline(alpha, color=GREY, linewidth=0.8)
        _by_size(panel, title, curves["tanks_per_arm"], unit)
        panel.set(ylabel="False-alarm rate", ylim=(0, max(1.5 * alpha, 1.1 * curves["high"].max())))
    legend(figure, axes)
    caption = "How often a test finds a difference where there is none, with its 95% interval. Grey is the stated rate."
    return Plot("power", figure, power, caption + rest)


def _power_plot(power: PowerCurves, unit: str, settings: Mapping[str, str]) -> Plot:
    if not power["effect"].any():
        return _false_alarm_plot(power, unit)
    (panels, rest), durations = _by_contrast(power[power["effect"] != 0], settings), sorted(power["duration"].unique())
    figure, axes = grid(len(panels))
    for panel, (title, curves) in zip(axes, panels, strict=True):
        for duration, curve in curves.groupby("duration"):
            index, label = durations.index(duration), f"{duration:g} s trials, assured"
            panel.plot(curve["tanks_per_arm"], curve["assured_power"], "o-", color=group_colour(index), label=label)
            _curve(panel, curve, index)
        panel.plot([], [], ".--", color=GREY, label="plug-in")
        panel.axhline(curves["target"].iloc[0], color=GREY, linewidth=0.8)
        _by_size(panel, title, curves["tanks_per_arm"], unit)
        panel.set(ylabel="Power", ylim=(0, 1.02))
    legend(figure, axes)
    caption = (
        "The chance of a significant result, with the target as a grey line. Plan by the assured curve, which allows "
        "for the small pilot. The plug-in curve takes the pilot at its word; its band is only the resampling error."
    )
    return Plot("power", figure, power, caption + rest)


def _detectable_plot(detectable: DetectableEffects, unit: str, settings: Mapping[str, str]) -> Plot:
    (panels, rest), durations = _by_contrast(detectable, settings), sorted(detectable["duration"].unique())
    figure, axes = grid(len(panels))
    for panel, (title, curves) in zip(axes, panels, strict=True):
        relative, first = curves["percent"].notna().any(), curves.iloc[0]
        for duration, curve in curves.groupby("duration"):
            effects = curve["percent" if relative else "detectable"].abs()
            shade = group_colour(durations.index(duration))
            panel.plot(curve["tanks_per_arm"], effects, "o-", color=shade, label=f"{duration:g} s trials")
        _by_size(panel, title, curves["tanks_per_arm"], unit)
        scale = "% of control" if relative else first["unit"] or "absolute"
        panel.set(ylabel=f"Detectable change in\n{first['measure'].replace('_', ' ')} ({scale})", ylim=(0, None))
    legend(figure, axes)
    caption = f"The smallest change that each number of {unit} finds with the target power and assurance."
    return Plot("detectable", figure, detectable, caption + rest)


def _duration_plot(sizes: SampleSizes, settings: Mapping[str, str]) -> Plot:
    panels, rest = _by_contrast(sizes.sort_values("duration", kind="stable"), settings)
    figure, axes = grid(len(panels))
    for panel, (title, rows) in zip(axes, panels, strict=True):
        for column, line, label in (("tanks_per_arm", "o-", "assured"), ("plug_in", ".--", "plug-in")):
            panel.plot(rows["duration"], rows[column].astype(float), line, color=group_colour(0), label=label)
        if len(beyond := rows[rows["tanks_per_arm"].isna()]):
            panel.plot(
                beyond["duration"], beyond["largest"], "^", color=group_colour(0), label="assured: more than this"
            )
        panel.set(title=wrapped(title), xlabel="Length of a trial (s)", ylabel="Tanks needed per arm")
        panel.set(xlim=(0, None), ylim=(0, None))
    legend(figure, axes)
    columns = ["scenario", "contrast", "duration", "tanks_per_arm", "plug_in", "largest"]
    return Plot("by-duration", figure, sizes[columns], "The tanks that each length of trial needs." + rest)


def power_plots(plan: Plan, units: str, settings: Mapping[str, str]) -> Iterator[Plot]:
    """Draw a plan. `settings` gives each scenario's label without its duration."""
    yield _power_plot(plan.power, units, settings)
    if (sizes := plan.sample_size[plan.sample_size["effect"] != 0])["duration"].nunique() > 1:
        yield _duration_plot(sizes, settings)
    if len(found := plan.detectable.dropna(subset="detectable")):
        yield _detectable_plot(found, units, settings)

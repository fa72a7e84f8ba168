"""An assay's results: each tank's values by group, the effects, the time courses and the latencies."""

from collections.abc import Iterator, Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from finsilico.config.analysis import AnalysisSettings
from finsilico.core.design import FEWEST, GROUP, Design
from finsilico.report.figures.groups import LINE, draw_points, grid, name_groups, one_legend, wrapped
from finsilico.report.figures.style import GREY, Plot, group_colour
from finsilico.report.text.assay import p_text
from finsilico.stats.effects import summarise
from finsilico.stats.outcomes import TIME, Outcome

LETTERS_PER_INCH = 15
LONGEST_TICK = 14  # letters


def _behind(parts: Sequence[tuple[Outcome, pd.DataFrame]]) -> pd.DataFrame:
    tables = [table.assign(metric=one.measure.name, subjects=one.subjects) for one, table in parts]
    return pd.concat(tables, ignore_index=True).rename(columns={GROUP: "level"} if "level" not in tables[0] else {})


def _numbered(plan: Design) -> bool:
    """Whether the groups' names are too long for an axis, and so go in a legend."""
    return len(plan.groups) > 2 and max(map(len, plan.groups)) > LONGEST_TICK


def _draw_groups(axes: Axes, outcome: Outcome, plan: Design, alpha: float) -> None:
    groups = list(plan.groups)
    estimates = summarise(outcome.whole, [GROUP], alpha, outcome.measure.span).set_index(GROUP)
    for group, rows in outcome.whole.groupby(GROUP):
        at = groups.index(str(group))
        draw_points(axes, at, rows, estimates.loc[group], group_colour(at))
    if _numbered(plan):
        for at, group in enumerate(groups):
            axes.plot([], "o", color=group_colour(at), label=f"{at + 1}: {wrapped(group, 44)}")
        groups = [str(at + 1) for at in range(len(groups))]
    name_groups(axes, groups, ", ".join(plan.factors))
    axes.set_ylabel(wrapped(outcome.label))


def _draw_differences(axes: Axes, rows: pd.DataFrame, outcome: Outcome) -> None:
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.vlines(range(len(rows)), rows["low"], rows["high"], color="black")
    axes.plot(range(len(rows)), rows["difference"], "o", color="black")
    above, turn = axes.get_xaxis_transform(), 90 if len(rows) > 4 else 0
    for at, p in enumerate(rows["p"]):
        text = "no test" if np.isnan(p) else p_text(p)
        axes.text(at, 1.01, text, transform=above, ha="center", va="bottom", fontsize=7, rotation=turn)
    name_groups(axes, list(rows["level"]), rows["factor"].iloc[0])
    unit = f" ({outcome.measure.unit})" if outcome.measure.unit else ""
    axes.set_ylabel(wrapped(f"difference from {rows['control'].iloc[0]}{unit}", 28))


def _primary(outcome: Outcome, comparisons: pd.DataFrame, plan: Design, alpha: float) -> Plot:
    rows = comparisons[comparisons["role"] == "primary"]
    compared = rows["difference"].notna().any()
    figure, axes = grid(2 if compared else 1, height=2.7)
    _draw_groups(axes[0], outcome, plan, alpha)
    caption = (
        f"{outcome.measure.meaning}: a point for each {outcome.individual}, "
        f"and each group's mean with its {1 - alpha:.0%} interval."
    )
    if compared:
        _draw_differences(axes[1], rows, outcome)
        caption += " Right: differences from the control, with intervals and p-values that hold for all together."
    if _numbered(plan):
        one_legend(figure)
    return Plot("primary", figure, _behind([(outcome, outcome.whole)]), caption)


def _measures(found: Sequence[Outcome], plan: Design, alpha: float) -> Iterator[Plot]:
    for subjects in ("treated", "untreated", "all"):
        if chosen := [outcome for outcome in found if outcome.subjects == subjects]:
            figure, axes = grid(len(chosen), 4 if len(plan.groups) < 7 else 2)
            for panel, outcome in zip(axes, chosen, strict=True):
                _draw_groups(panel, outcome, plan, alpha)
            caption = (
                f"Exploratory measures of {subjects} fish: a point for each "
                f"{chosen[0].individual}, and means, with {1 - alpha:.0%} intervals from {FEWEST} points up."
            )
            if any(outcome.whole["censored"].any() for outcome in chosen):
                caption += " An open triangle marks a latency that was not over when tracking ended."
            if _numbered(plan):
                one_legend(figure)
            name = "measures" if subjects == "all" else f"measures-{subjects}"
            yield Plot(name, figure, _behind([(outcome, outcome.whole) for outcome in chosen]), caption)


def _time_courses(found: Sequence[Outcome], plan: Design, settings: AnalysisSettings) -> Plot:
    figure, axes = grid(len(found), 3, height=2.1 if len(found) > 3 else 2.6)
    groups, parts, timed = list(plan.groups), [], found[0].time_unit == "s"
    for panel, outcome in zip(axes, found, strict=True):
        table = summarise(
            outcome.bins.sort_values(TIME, kind="stable"), [GROUP, TIME], settings.alpha, outcome.measure.span
        )
        table = table.rename(columns={TIME: "time"})
        for at, group in enumerate(groups):
            rows = table[table[GROUP] == group]
            panel.plot(rows["time"], rows["mean"], "o-", color=group_colour(at), label=f" {wrapped(group)}")
            error = (rows["sd"] / np.sqrt(rows["n"])).where(rows["n"] >= FEWEST)
            band = rows["mean"] - error, rows["mean"] + error
            panel.fill_between(rows["time"], *band, color=group_colour(at), alpha=0.15, linewidth=0)
        panel.set(
            ylabel=wrapped(outcome.label),
            **({"xlabel": "time (s)", "xlim": (0, None)} if timed else {"xlabel": "cycle"}),
        )
        panel.locator_params("x", integer=True)
        parts.append((outcome, table))
    if plan.factors:
        one_legend(figure, ", ".join(plan.factors))
    spans = f"bins of {settings.bin:g} s" if timed else "each light and dark cycle"
    caption = f"Each group's mean in {spans}. Bands show one standard error of that mean."
    if any(table.groupby(GROUP)["n"].nunique().max() > 1 for _, table in parts):
        caption += " Some recordings are missing from some bins, which alone can move a mean."
    return Plot("time-courses", figure, _behind(parts), caption)


def _latencies(found: Sequence[Outcome], plan: Design) -> Plot:
    figure, axes = grid(len(found), 3, height=2.6)
    groups, parts = list(plan.groups), []
    for panel, outcome in zip(axes, found, strict=True):
        for group, rows in outcome.whole.groupby(GROUP, sort=False):
            curve = stats.ecdf(stats.CensoredData.right_censored(rows["value"], rows["censored"])).cdf
            steps = pd.DataFrame({"time": [0, *curve.quantiles], "reached": [0, *curve.probabilities], GROUP: group})
            colour, ends = group_colour(groups.index(str(group))), rows["value"][rows["censored"]]
            panel.step(steps["time"], steps["reached"], where="post", color=colour, label=f" {wrapped(str(group))}")
            panel.plot(ends, curve.evaluate(ends), "|", color=colour, markersize=6)
            parts.append((outcome, steps))
        panel.set(xlabel=wrapped(outcome.label, 36), ylabel="share that has arrived", ylim=(-0.02, 1.02))
    if plan.factors:
        one_legend(figure, ", ".join(plan.factors))
    caption = "Kaplan-Meier curves of the time to reach each zone. A tick marks a fish that was never seen to arrive."
    return Plot("latencies", figure, _behind(parts), caption)


def _plots(
    found: Sequence[Outcome], comparisons: pd.DataFrame, plan: Design, settings: AnalysisSettings
) -> Iterator[Plot]:
    found = [outcome for outcome in found if len(outcome.whole)]
    for outcome in (outcome for outcome in found if outcome.primary):
        yield _primary(outcome, comparisons, plan, settings.alpha)
    if courses := [outcome for outcome in found if outcome.has_time_course and outcome.subjects != "untreated"]:
        yield _time_courses(courses, plan, settings)
    if latencies := [outcome for outcome in found if outcome.test == "survival" and outcome.whole["value"].any()]:
        yield _latencies(latencies, plan)
    yield from _measures([outcome for outcome in found if not outcome.primary], plan, settings.alpha)


def assay_plots(
    found: Sequence[Outcome],
    comparisons: pd.DataFrame,
    design: pd.DataFrame,
    plan: Design,
    settings: AnalysisSettings,
    title: str = "",
) -> Iterator[Plot]:
    """Any confounding in the `design` stands above every figure, since a figure travels without its tables."""
    cautions = [f"Caution: {note}" for note in design.loc[design["status"] == "confounded", "note"]]
    for plot in _plots(found, comparisons, plan, settings):
        width = int(LETTERS_PER_INCH * plot.figure.get_figwidth())
        if heading := "\n".join(fill(line, width) for line in [title, *cautions] if line):
            plot.figure.suptitle(heading, fontsize=8)
            plot.figure.set_figheight(plot.figure.get_figheight() + LINE * (heading.count("\n") + 1))
        yield plot

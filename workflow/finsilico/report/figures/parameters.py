"""The published parameters: Figures 3 to 6 of Tuqan and Porfiri 2021, Table 2 of Mwaffo et al. 2017, and the wall."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from finsilico.core.design import Design
from finsilico.core.fit import Estimates
from finsilico.fitting.published.defaults import TABLE_2
from finsilico.fitting.stored import PublishedFit, WallCurve
from finsilico.models.parameters import FREEZING, GAINS, PARAMETERS, PITCHING, SQUARE_ROOT_SPEED, TURNING
from finsilico.papers.parameters import ENVIRONMENTS, EVERY, ParameterStatistics, ParameterTrials, cell_name, levels_of
from finsilico.report.figures.groups import draw_points, draw_series, grid, name_groups, one_legend, wrapped
from finsilico.report.figures.style import (
    COLUMN,
    GREY,
    MOST_NAMED,
    SOURCE_COLOURS,
    Plot,
    evenly_spaced,
    group_colour,
    panels,
)
from finsilico.report.text.fitting import described
from finsilico.report.text.phrases import in_words
from finsilico.stats.anova import Pairs, letters
from finsilico.stats.effects import summarise

WHO = {
    "TU": "treated to untreated",
    "UT": "untreated to treated",
    "UU": "among untreated",
    "TT": "among treated",
    EVERY: "among all fish",
}
# Each figure's name, what it shows, its parameters and its number in Tuqan and Porfiri 2021
TOPICS = (
    ("freezing-parameters", "The freezing chain", tuple(FREEZING), 3),
    ("speed-parameters", "The speed parameters", ("speed_growth", "speed_noise", *SQUARE_ROOT_SPEED), 4),
    ("turning-parameters", "The turning parameters", (*TURNING, *PITCHING), 5),
    ("social-gains", "The attraction and alignment gains", ("attraction", "alignment"), 6),
)


def _label(axes: Axes, name: str, subjects: str = "") -> None:
    parameter, title = PARAMETERS[name], in_words(name).capitalize()
    axes.set_title(wrapped(f"{title}, {WHO[subjects]}" if subjects in WHO else title, 34), pad=12)
    axes.set_ylabel(parameter.symbol if parameter.unit == "1" else f"{parameter.symbol} ({parameter.unit})")


def _by_level(axes: Axes, trials: ParameterTrials, pairs: Pairs, levels: tuple[str, ...], alpha: float) -> None:
    places = [place for place in ENVIRONMENTS if place in set(trials["environment"])]
    declared = PARAMETERS[trials["parameter"].iloc[0]]
    for lane, place in enumerate(places):
        rows, colour = trials[trials["environment"] == place], group_colour(ENVIRONMENTS.index(place))
        means = summarise(rows, ["level"], alpha).set_index("level").reindex(levels)
        means[["low", "high"]] = means[["low", "high"]].clip(declared.low, declared.high)
        cells = {cell_name(one, place) if len(places) > 1 else one: one for one in means.dropna(subset="n").index}
        marks = {cells[cell]: mark for cell, mark in letters(pairs, list(cells), alpha).items()}
        draw_series(axes, rows, means, marks if len(set(marks.values())) > 1 else {}, lane, len(places), colour)
        axes.plot([], "o", color=colour, label="single fish" if place == "single" else "in a group")
    differing = set(pairs.loc[pairs["p"] < alpha, ["first", "second"]].itertuples(index=False, name=None))
    for at, level in enumerate(levels):
        if tuple(cell_name(level, place) for place in ENVIRONMENTS) in differing:
            axes.text(at, 0.92, "*", ha="center", transform=axes.get_xaxis_transform())


def level_plots(found: ParameterStatistics, design: Design, planar: bool, alpha: float) -> Iterator[Plot]:
    """Draw each parameter of the focal fish at each level of the main factor."""
    levels = levels_of(design)
    shown = found.trials[(found.trials["subjects"] != "untreated") & found.trials["level"].isin(levels)]
    for name, topic, parameters, number in TOPICS:
        table = shown[shown["parameter"].isin(parameters)]
        if table.empty:
            continue
        groups = table.groupby(["parameter", "subjects"], sort=False)
        figure, axes = grid(groups.ngroups, across=3 if groups.ngroups == 6 else 4, height=2.3)
        for panel, ((parameter, subjects), trials) in zip(axes, groups, strict=True):
            pairs = found.tukey[(found.tukey["parameter"] == parameter) & (found.tukey["subjects"] == subjects)]
            _by_level(panel, trials, pairs, levels, alpha)
            if parameter in GAINS:
                panel.axhline(0, color=GREY, linewidth=0.5)
            name_groups(panel, levels, design.factor or "")
            _label(panel, parameter, subjects)
        both = table["environment"].nunique() > 1
        if both:
            one_legend(figure)
        mixed = "untreated" in set(found.trials["subjects"])
        whose = " of the treated fish" * (mixed and "attraction" not in parameters)
        caption = (
            f"{topic}{whose} in the published model: a point for each trial, and means with {1 - alpha:.0%} intervals. "
            "Where Tukey's test tells levels apart, they share no letter"
            + ("; a star marks a difference between single fish and groups." if both else ".")
        )
        if "attraction" in parameters:
            caption += " Gains depend on the filter, which can turn a weak attraction negative."
        yield Plot(name, figure, table, caption, f"Tuqan 2021 Figure {number}" if planar else None)


def table_2_plot(found: ParameterStatistics) -> Plot:
    """Draw the parameters of a study in 3D beside those of Table 2 of Mwaffo et al. 2017."""
    paper = TABLE_2.add_prefix("paper_").reset_index()
    table = described(found.summary).query("subjects == 'focal'").merge(paper)
    figure, axes = grid(len(table), height=1.7)
    for panel, row in zip(axes, table.itertuples(), strict=True):
        trials = found.trials[(found.trials["parameter"] == row.parameter) & (found.trials["subjects"] == "focal")]
        spread = pd.Series({"mean": row.mean, "low": row.mean - row.sd, "high": row.mean + row.sd})
        draw_points(panel, 0, trials, spread, SOURCE_COLOURS["recorded"])
        panel.errorbar(1, row.paper_mean, row.paper_sd, color=GREY, marker="_", markersize=6)
        panel.set_xticks([0, 1], ["study", "paper"])
        panel.set_xlim(-0.6, 1.5)
        _label(panel, row.parameter)
        values = f"{row.mean:.2f}" + f" ± {row.sd:.2f}" * (row.trials > 1)
        panel.set_title(f"{row.parameter.replace('_', ' ').capitalize()}\n{values}")
    caption = (
        "The published 3D model's parameters: a point for each trial, with their mean and standard deviation, "
        "beside those of the paper's nine fish. Estimates depend on the filter, whose scale the paper does not give."
    )
    return Plot("parameter-table", figure, table, caption, "Mwaffo 2017 Table 2")


def wall_plot(curves: Mapping[str, WallCurve], estimates: Estimates) -> Plot:
    """Draw the recordings' wall functions, or some of many. The means and the table are of all."""
    figure, [[axes]] = panels(width=COLUMN, height=3.0)
    shown = evenly_spaced(list(curves), MOST_NAMED)
    for curve in (curves[name] for name in shown):
        axes.plot(curve.distance, curve.smoothed, ".", color=SOURCE_COLOURS["recorded"], label="local regression")
        axes.plot(curve.distance, curve.fitted, color=SOURCE_COLOURS["published"], label="exponential")
    shared = estimates[estimates["recording"].isin(list(curves)) & estimates["fish"].isna()]
    constants = shared.pivot(index="recording", columns="parameter", values="estimate")
    means = constants.mean()
    axes.set_title(f"Mean a_w {means['wall_strength']:.2f} rad/s², b_w {means['wall_decay']:.3f} /cm")
    axes.set(xlabel="Distance from the wall (cm)", ylabel="Turn rate away from the wall (rad/s)", ylim=0)
    one_legend(figure)
    table = pd.concat([pd.DataFrame(curve._asdict()).assign(recording=name) for name, curve in curves.items()])
    caption = "The wall function of each recording: how fast fish turn, when they turn away from the wall ahead."
    caption += f" {len(shown)} of the {len(curves):,} are drawn, evenly along the sheet." * (len(shown) < len(curves))
    return Plot("wall-function", figure, table.join(constants, on="recording"), caption, "Tuqan 2021 section 3.3.3")


def parameter_plots(
    found: ParameterStatistics, published: Sequence[Path], design: Design, alpha: float
) -> Iterator[Plot]:
    """Draw every figure of parameters that a study has data for. `published` are its recordings' fits."""
    fits = {path.stem: PublishedFit.read(path) for path in published}
    planar = all(fit.recording.scene.dimensions == 2 for fit in fits.values() if fit.recording)
    if not planar and "focal" in set(found.summary["subjects"]):
        yield table_2_plot(found)
    if planar or design.factor:
        yield from level_plots(found, design, planar, alpha)
    if curves := {name: fit.wall_curve for name, fit in fits.items() if fit.wall_curve}:
        yield wall_plot(curves, Estimates.joined(map(Estimates.read, published)))

"""How well the classifiers tell larvae apart, where they err, and what they go by."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from finsilico.classify.results import Accuracies, Confusions, Importances, LearningCurves
from finsilico.papers.gao import CLASSIFIER_NAMES, PAPER_TABLES
from finsilico.report.figures.style import GREY, GROUP_COLOURS, Plot, panels
from finsilico.report.text.phrases import age_suffix, at_age

COLOURS = dict(zip(CLASSIFIER_NAMES, ("#999933", *GROUP_COLOURS[1::-1], *GROUP_COLOURS[2:4]), strict=True))
VALIDATIONS = {"k-fold": "k-fold", "plates": "plates held out"}
ACCURACY = "balanced accuracy (%)"
PROBLEMS_PER_FIGURE = 16
FEATURES_SHOWN = 8


def accuracy_plots(accuracy: Accuracies) -> Iterator[Plot]:
    """Draw each classifier's accuracy on each problem, in one figure or more for each window."""
    for window, rows in accuracy.dropna(subset="accuracy").groupby("window"):
        number = rows.groupby(["age", "problem"], sort=False, dropna=False).ngroup()
        for page, shown in rows.assign(line=number % PROBLEMS_PER_FIGURE).groupby(number // PROBLEMS_PER_FIGURE):
            yield _accuracy(shown, window, f"accuracy-{window:g}s" + (f"-{page + 1}" if page else ""))


def _accuracy(rows: Accuracies, window: float, name: str) -> Plot:
    lines = rows.drop_duplicates("line")
    validations = rows["validation"].unique()
    figure, (grid,) = panels(1, len(validations), height=1.4 + 0.5 * len(lines), sharey=True)
    for axes, validation in zip(grid, validations, strict=True):
        for place, (classifier, colour) in enumerate(COLOURS.items()):
            own = rows[(rows["validation"] == validation) & (rows["classifier"] == classifier)]
            y = own["line"] + 0.15 * (place - 2)
            axes.hlines(y, 100 * own["low"], 100 * own["high"], color=colour)
            axes.plot(100 * own["accuracy"], y, "o", color=colour, label=CLASSIFIER_NAMES[classifier], clip_on=False)
            axes.plot(100 * own["chance"], y, "|", color="black", label="chance" if place == len(COLOURS) - 1 else None)
        axes.set(xlim=(0, 100), xlabel=ACCURACY)
        axes.set_title(f"Up to {window:g} s after each switch, {VALIDATIONS[validation]}")
    labels = [fill(row.problem + at_age(row.age) + " *" * row.confounded, 28) for row in lines.itertuples()]
    grid[0].set_yticks(lines["line"], labels)
    grid[0].set_ylim(len(lines) - 0.5, -0.5)
    warning = "* Confounded with plate, row or column: see the table's note." if lines["confounded"].any() else None
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, title=warning)
    caption = "Accuracy on larvae that the classifier had not seen, with 95% intervals. Ticks show shuffled labels."
    paper = f"Gao 2016 {PAPER_TABLES[window]}" if window in PAPER_TABLES else None
    return Plot(name, figure, rows.drop(columns="line"), caption, paper)


def beside_published(accuracy: Accuracies, published: pd.DataFrame) -> Iterator[Plot]:
    """Draw the accuracies for pairs of groups beside those of Gao et al. 2016, in the windows that both have."""
    ours = accuracy.query("validation == 'k-fold'").assign(source="this study")
    pairs = pd.concat([published.assign(source="Gao et al. 2016"), ours]).dropna(subset="accuracy").query("groups == 2")
    windows = [window for window, rows in pairs.groupby("window") if rows["source"].nunique() == 2]
    if not windows:
        return
    figure, (grid,) = panels(1, len(windows), height=2.8, sharey=True)
    for axes, window in zip(grid, windows, strict=True):
        sides = {"Gao et al. 2016": (-0.15, GREY), "this study": (0.15, GROUP_COLOURS[0])}
        for source, (shift, colour) in sides.items():
            rows = pairs[(pairs["window"] == window) & (pairs["source"] == source)]
            x = pd.Index(CLASSIFIER_NAMES).get_indexer(rows["classifier"]) + shift
            axes.plot(x, 100 * rows["accuracy"], "o", color=colour, alpha=0.7, label=source, clip_on=False)
        axes.set_xticks(range(len(CLASSIFIER_NAMES)), [name.replace(" ", "\n") for name in CLASSIFIER_NAMES.values()])
        axes.set(title=f"{window:g} s, beside {PAPER_TABLES[window]}")
    grid[0].set(ylabel="accuracy for a pair (%)", ylim=(None, 100))
    figure.suptitle("Other larvae than the paper's: not a reproduction", fontsize=8)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = (
        "Each point is a pair of groups at one age. The paper's larvae are not public, so this reproduces nothing."
    )
    table = pairs[["source", "window", "age", "problem", "classifier", "accuracy"]]
    yield Plot("beside-published", figure, table, caption)


def confusion_plots(confusion: Confusions, learning: LearningCurves) -> Iterator[Plot]:
    """Draw each age's confusion matrices, for the problems with a learning curve, which are those with all groups."""
    chosen = confusion.merge(learning[["age", "problem", "window", "classifier"]].drop_duplicates())
    for age, rows in chosen.groupby("age", dropna=False):
        windows, kinds = list(rows["window"].unique()), list(rows.groupby(["classifier", "validation"]).groups)
        size = rows["group"].nunique()
        width, height = len(kinds) * max(1.6, 0.4 * size) + 0.8, max(2.0, 0.4 * size)
        figure, grid = panels(len(windows), len(kinds), width=width, height=height)
        for axes in grid.flat:
            axes.set_axis_off()
        for (window, *kind), cells in rows.groupby(["window", "classifier", "validation"]):
            axes = grid[windows.index(window), kinds.index(tuple(kind))]
            _matrix(axes, cells)
            axes.label_outer(remove_inner_ticks=True)
            axes.set_title(f"{CLASSIFIER_NAMES[kind[0]]}, {window:g} s\n{VALIDATIONS[kind[1]]}")
        figure.supxlabel(f"predicted (% of each true group){at_age(age)}", fontsize=8)
        figure.supylabel("true group", fontsize=8)
        caption = f"What the held-out larvae of each group were taken for{at_age(age)}."
        yield Plot(f"confusion{age_suffix(age)}", figure, rows, caption)


def _matrix(axes: Axes, cells: Confusions) -> None:
    groups = [fill(group, 12) for group in cells["group"].unique()]
    counts = cells["larvae"].to_numpy().reshape(len(groups), -1)
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    axes.set_axis_on()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="nearest")
    for (row, column), share in np.ndenumerate(shares):
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", color="white" if share > 55 else "black")
    axes.set_xticks(range(len(groups)), groups, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(groups)), groups)


def feature_plots(importance: Importances, learning: LearningCurves) -> Iterator[Plot]:
    """Draw the features that differ most between all the groups, at each age."""
    chosen = importance.merge(learning[["age", "problem", "window"]].drop_duplicates())
    for age, rows in chosen.groupby("age", dropna=False):
        windows = rows["window"].nunique()
        figure, grid = panels(windows, 2, height=1.5 + 0.8 / windows, sharex=True)
        for axes, ((window, classifier), own) in zip(grid.flat, rows.groupby(["window", "classifier"]), strict=True):
            best = own.nlargest(FEATURES_SHOWN, "separation")[::-1]
            axes.barh(best["feature"], 100 * best["separation"], color="#CCCCCC", label="variance between groups")
            axes.plot(100 * best["accuracy_lost"], best["feature"], "ko", label="accuracy lost if it is shuffled")
            axes.set_title(f"{CLASSIFIER_NAMES[classifier]}, {window:g} s{at_age(age)}")
        for axes in grid[-1]:
            axes.set_xlabel("share (%)")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        caption = (
            f"The features that differ most between the groups{at_age(age)}. "
            "One that others can stand in for costs little accuracy when it is shuffled."
        )
        yield Plot(f"features{age_suffix(age)}", figure, rows, caption)


def learning_plots(learning: LearningCurves) -> Iterator[Plot]:
    """Draw accuracy against the number of larvae that are learnt from."""
    if learning.empty:
        return
    ages, windows = learning.groupby("age", dropna=False), list(np.unique(learning["window"]))
    figure, grid = panels(ages.ngroups, len(windows), height=1.5 + 1 / ages.ngroups, sharex=True, sharey=True)
    for row, (age, curves) in zip(grid, ages, strict=True):
        for (window, classifier), curve in curves.groupby(["window", "classifier"]):
            axes, colour = row[windows.index(window)], COLOURS[classifier]
            size, mean, sd = curve["larvae_per_group"], 100 * curve["accuracy"], 100 * curve["sd"]
            axes.plot(size, mean, "o-", color=colour, label=CLASSIFIER_NAMES[classifier])
            axes.fill_between(size, mean - sd, (mean + sd).clip(upper=100), color=colour, alpha=0.2, linewidth=0)
            axes.set_title(f"{window:g} s{at_age(age)}")
        row[0].set_ylabel(ACCURACY)
    for bottom in grid[-1]:
        bottom.set(xlabel="larvae per group to learn from", xlim=(0, None))
        bottom.locator_params("x", integer=True)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = "k-fold accuracy for all groups together, against the number of larvae. Bands are one SD among the folds."
    yield Plot("learning-curves", figure, learning, caption)

"""What the virtual tanks of each arm measured."""

import json
import math
import textwrap
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from finsilico.config.scenario import PowerSettings
from finsilico.measures.catalog import catalog, label_of
from finsilico.report.figures.style import PAGE, Plot, group_colour, panels
from finsilico.virtual.results import ExperimentResults

MOST_PANELS, MOST_POINTS, USUAL_PANELS = 12, 40, 6
LEADING = ("speed", "top_share", "freezing_share", "thigmotaxis", "nearest_neighbour", "polarization")
UNITS = {"duration": "s", "onset": "s", "fades_in": "s", "pull": "rad/s"}
UNITS |= dict.fromkeys(["size", "width", "depth", "diameter", "reach", "place"], "cm")


def grid(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    figure, axes = panels(math.ceil(count / columns), columns, width=min(PAGE, 4.6 * columns), height=2.8)
    for unused in axes.flat[count:]:
        unused.remove()
    return figure, list(axes.flat[:count])


def wrapped(text: str, width: int = 30) -> str:
    return "\n".join(textwrap.fill(line, width, max_lines=3, placeholder=" …") for line in text.splitlines())


def legend(figure: Figure, axes: list[Axes]) -> None:
    entries = {label: line for panel in axes for line, label in zip(*panel.get_legend_handles_labels(), strict=True)}
    if entries:
        figure.legend(entries.values(), map(wrapped, entries), loc="outside lower center", ncols=min(len(axes) + 1, 3))


def _setting_label(key: str) -> str:
    unit = UNITS.get(key.rpartition(".")[2])
    return key.replace("_", " ").replace(".", " ") + (f" ({unit})" if unit else "")


def _dots(panel: Axes, values: pd.DataFrame, levels: pd.Series) -> pd.DataFrame:
    """Tanks and their mean at each of the `levels`, with the arms side by side."""
    places, arms = list(levels.unique()), list(values["arm"].unique())
    lanes = 1 if levels.equals(values["arm"]) else len(arms)
    groups = values.groupby([levels.rename("level"), "arm"], sort=False)["value"]
    for (place, arm), tanks in groups:
        at, half = places.index(place) + (arms.index(arm) % lanes - (lanes - 1) / 2) * 0.8 / lanes, 0.3 / lanes
        shown, shade = tanks.iloc[:: math.ceil(len(tanks) / MOST_POINTS)], group_colour(arms.index(arm))
        panel.plot(at + np.linspace(-half, half, len(shown) + 2)[1:-1], shown, "o", color=shade, alpha=0.4, ms=2.5)
        panel.hlines(tanks.mean(), at - half, at + half, shade, lw=2, label=arm if lanes > 1 else "")
    crowded = len(places) * max(len(word) for place in places for word in place.split() or [""]) > 28
    labels = [wrapped(place, 14 if crowded else 28 // len(places)) for place in places]
    panel.set_xticks(range(len(places)), labels, rotation=90 * crowded)
    return groups.agg(["count", "mean", "std"]).reset_index()


def _metrics(asked: list[str], present: list[str]) -> list[str]:
    """The primary and the changed ones first, and then no other that restates one."""
    known = catalog()
    zoned = [name for name in present if name not in known and name.endswith("_share")]
    others = [name for name in present if name not in known or (known[name].test and not known[name].restates)]
    return [name for name in dict.fromkeys([*asked, *zoned, *LEADING, *others]) if name in present] or present


def arms_plot(results: ExperimentResults, primary: Iterable[str] = ()) -> Plot:
    choices = pd.DataFrame(map(json.loads, results.arms["choices"]), results.arms["scenario"])
    choices = choices[~choices.index.duplicated()]
    keys = [key for key in choices if key not in PowerSettings.model_fields and choices[key].nunique() > 1]
    trials = results.trials[results.trials["subjects"] != "untreated"].dropna(subset="value")
    metrics = _metrics([*primary, *results.arms["changed_measure"]], list(trials["metric"].unique()))[
        : max(USUAL_PANELS // (len(keys) or 1), 1)
    ]
    pairs = [(metric, key) for metric in metrics for key in keys or [""]][:MOST_PANELS]
    (figure, axes), tables = grid(len(pairs)), []
    for panel, (metric, key) in zip(axes, pairs, strict=True):
        rows = trials[trials["metric"] == metric]
        means = _dots(panel, rows, rows["scenario"].map(choices[key]) if key else rows["arm"])
        tables.append(means.assign(setting=key or "arm", metric=metric))
        whose = "\nof treated fish" if (rows["subjects"] == "treated").any() else ""
        panel.set(xlabel=_setting_label(key), ylabel=label_of(metric) + whose)
    legend(figure, axes)
    caption = f"Up to {MOST_POINTS} virtual tanks of each arm, with the mean of all."
    return Plot("arms", figure, pd.concat(tables), caption + " Other swept settings are pooled." * (len(keys) > 1))

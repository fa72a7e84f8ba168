"""What the virtual tanks of each arm measured."""

import json
import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from finsilico.config.scenario import PowerSettings
from finsilico.measures.catalog import catalog, label_of
from finsilico.report.figures.groups import grid, one_legend, wrapped
from finsilico.report.figures.style import Plot, group_colour
from finsilico.virtual.results import ExperimentResults, VirtualTrials

MOST_PANELS, MOST_POINTS, USUAL_PANELS = 12, 40, 6
LEADING = ("speed", "top_share", "freezing_share", "thigmotaxis", "nearest_neighbour", "polarization")
UNITS = {"duration": "s", "onset": "s", "fades_in": "s", "pull": "rad/s"}
UNITS |= dict.fromkeys(["size", "width", "depth", "diameter", "reach", "place"], "cm")


def _setting_label(key: str) -> str:
    unit = UNITS.get(key.rpartition(".")[2])
    return key.replace("_", " ").replace(".", " ") + (f" ({unit})" if unit else "")


def _dots(panel: Axes, values: VirtualTrials, levels: pd.Series) -> pd.DataFrame:
    """Draw the tanks and their mean at each of the `levels`, with the arms side by side, and return those means."""
    places, arms = list(levels.unique()), list(values["arm"].unique())
    lanes = 1 if levels.equals(values["arm"]) else len(arms)
    groups = values.groupby([levels.rename("level"), "arm"], sort=False)["value"]
    for (place, arm), tanks in groups:
        at, half = places.index(place) + (arms.index(arm) % lanes - (lanes - 1) / 2) * 0.8 / lanes, 0.3 / lanes
        shown, shade = tanks.iloc[:: math.ceil(len(tanks) / MOST_POINTS)], group_colour(arms.index(arm))
        panel.plot(at + np.linspace(-half, half, len(shown) + 2)[1:-1], shown, "o", color=shade, alpha=0.4, ms=2.5)
        panel.hlines(tanks.mean(), at - half, at + half, shade, lw=2, label=wrapped(arm, 30) if lanes > 1 else "")
    crowded = len(places) * max(len(word) for place in places for word in place.split() or [""]) > 28
    labels = [wrapped(place, 14 if crowded else 28 // len(places)) for place in places]
    panel.set_xticks(range(len(places)), labels, rotation=90 * crowded)
    return groups.agg(["count", "mean", "std"]).reset_index()


def _metrics(asked: list[str], present: list[str]) -> list[str]:
    """Order the measures to draw: the primary and the changed ones first, and none that restates another."""
    known = catalog()
    zoned = [name for name in present if name not in known and name.endswith("_share")]
    others = [name for name in present if name not in known or (known[name].test and not known[name].restates)]
    return [name for name in dict.fromkeys([*asked, *zoned, *LEADING, *others]) if name in present] or present


def arms_plot(results: ExperimentResults, primary: Iterable[str] = ()) -> Plot:
    """Draw the virtual tanks of each arm, with a panel for each measure and swept setting."""
    choices = pd.DataFrame(map(json.loads, results.arms["choices"]), results.arms["scenario"])
    choices = choices[~choices.index.duplicated()]
    keys = [key for key in choices if key not in PowerSettings.model_fields and choices[key].nunique() > 1]
    trials = results.trials[results.trials["subjects"] != "untreated"].dropna(subset="value")
    metrics = _metrics([*primary, *results.arms["changed_measure"]], list(trials["metric"].unique()))
    count = max(USUAL_PANELS // (len(keys) or 1), 1)
    pairs = [(metric, key) for metric in metrics[:count] for key in keys or [""]][:MOST_PANELS]
    (figure, axes), tables = grid(len(pairs), 3, 2.8), []
    for panel, (metric, key) in zip(axes, pairs, strict=True):
        rows = trials[trials["metric"] == metric]
        means = _dots(panel, rows, rows["scenario"].map(choices[key]) if key else rows["arm"])
        tables.append(means.assign(setting=key or "arm", metric=metric))
        whose = "\nof treated fish" if (rows["subjects"] == "treated").any() else ""
        panel.set(xlabel=_setting_label(key), ylabel=label_of(metric) + whose)
    one_legend(figure)
    caption = f"Up to {MOST_POINTS} virtual tanks of each arm, with the mean of all."
    return Plot("arms", figure, pd.concat(tables), caption + " Other swept settings are pooled." * (len(keys) > 1))

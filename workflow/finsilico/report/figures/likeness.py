"""The likeness scores of a study, and some recordings beside their twins."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from finsilico.core.tracks import Tracks
from finsilico.fitting.refined.likeness import GOOD, POOR, Distances, Likeness, Quantiles
from finsilico.report.figures.groups import one_legend
from finsilico.report.figures.style import (
    GREY,
    MOST_NAMED,
    PAGE,
    SOURCE_COLOURS,
    SOURCE_LABELS,
    Plot,
    draw_arena,
    panels,
)
from finsilico.report.text.fitting import worded_verdicts

SHOWN = 120.0  # s of track
COLOURS = SOURCE_COLOURS | dict.fromkeys(["halves", "first half", "second half"], GREY)
LABELS = SOURCE_LABELS | {"halves": "one half of the recording against the other", "first half": "each half"}


def draw_tracks(axes: Axes, tracks: Tracks, source: str) -> None:
    """Draw the start of the first tank's tracks."""
    for path in tracks.sampled(0.1).positions[0, :, : round(SHOWN / 0.1)]:
        axes.plot(path[:, 0], path[:, 1], color=COLOURS[source], linewidth=0.4, alpha=0.8)
    draw_arena(axes, tracks.scene.arena)
    axes.set_title(LABELS[source])


def _draw_curves(part: SubFigure, curves: Quantiles) -> None:
    names = curves["observable"].unique()
    columns = min(len(names), 3 if len(names) in (5, 6, 9) else 4)
    for place, name in enumerate(names, start=1):
        axes = part.add_subplot(-(-len(names) // columns), columns, place)
        own = curves[curves["observable"] == name]
        for source, rows in own.groupby("source", sort=False):
            width = 0.6 if "half" in str(source) else 1.2
            axes.plot(rows["value"], rows["share"], color=COLOURS[str(source)], linewidth=width, zorder=width)
        axes.set(xlabel=name, ylim=(0, 1), ylabel="share at or below" if (place - 1) % columns == 0 else "")
        axes.xaxis.label.set_fontsize(7)
        axes.locator_params("x", nbins=4)
        axes.set_yticks([0, 0.5, 1] if (place - 1) % columns == 0 else [])


def _draw_distances(axes: Axes, table: Distances, by: str) -> None:
    names = list(table[by].unique())
    for source, rows in table.groupby("source", sort=False):
        places = [names.index(name) for name in rows[by]]
        marker = "|" if source == "halves" else "o"
        axes.plot(rows["distance"], places, marker, color=COLOURS[str(source)], label=LABELS[str(source)], markersize=5)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, None), ylim=(len(names) - 0.5, -0.5), xlabel="distance (0 is alike, 1 is disjoint)")
    axes.grid(axis="y", linewidth=0.3)


def _recording_plot(name: str, sources: Mapping[str, Tracks], table: Distances, curves: Quantiles, note: str) -> Plot:
    table = table[table["scored"] | (table["observable"] == "score")]
    heights = [2.1, 1.4 * np.ceil(curves["observable"].nunique() / 4), 0.9 + 0.13 * table["observable"].nunique()]
    figure = Figure(figsize=(PAGE, sum(heights)), layout="constrained")
    top, middle, bottom = figure.subfigures(3, 1, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (source, tracks) in zip(top.subplots(1, len(sources), squeeze=False)[0], sources.items(), strict=True):
        draw_tracks(axes, tracks, source)
    _draw_curves(middle, curves)
    _draw_distances(bottom.subplots(), table, "observable")
    bottom.legend(loc="outside lower center", ncols=3)
    figure.suptitle(name)
    caption = (
        f"{name} beside its twins: up to {SHOWN:.0f} s of track, the distributions that are compared (grey: each half "
        f"of the recording), and their distances from the recording. {note}"
    )
    return Plot(f"twins-{name}", figure, curves, caption)


def _draw_spread(axes: Axes, scores: Distances) -> None:
    for source, distances in scores.groupby("source", sort=False)["distance"]:
        label = f"{LABELS[str(source)]}, n = {len(distances):,}"
        axes.ecdf(distances, color=COLOURS[str(source)], label=label, linewidth=1.4)
    for limit in (GOOD, POOR):
        axes.axvline(limit, color=GREY, linestyle=":")
    for at, verdict in ((GOOD / 2, "good"), ((GOOD + POOR) / 2, "fair"), (1.15 * POOR, "poor")):
        axes.text(at, 1.02, verdict, transform=axes.get_xaxis_transform(), ha="center", size=7)
    axes.set_xlim(0, max(axes.get_xlim()[1], 1.3 * POOR))
    axes.set(xlabel="likeness score (0 is alike, 1 is disjoint)", ylabel="share at or below")


def _scores_plot(scores: Distances) -> Plot:
    count = scores["recording"].nunique()
    figure, [[axes]] = panels(height=2.8 if count > MOST_NAMED else 1.2 + 0.16 * count)
    if count > MOST_NAMED:
        _draw_spread(axes, scores)
        caption = f"The distribution of the twins' likeness scores over {count:,} recordings."
    else:
        _draw_distances(axes, scores, "recording")
        caption = "The likeness score of each recording's twins."
    one_legend(figure)
    return Plot("scores", figure, scores, f"{caption} A recording's own two halves are the yardstick.")


def likeness_plots(
    recordings: Iterable[tuple[str, Tracks, Mapping[str, Tracks | None]]], found: Likeness
) -> Iterator[Plot]:
    """Draw the scores of all recordings, and then each of the given `recordings` beside its twins."""
    likeness, curves, verdicts = found.distances, found.curves, worded_verdicts(found.verdicts)
    scores = likeness[likeness["observable"] == "score"].dropna(subset="distance")
    if len(scores):
        yield _scores_plot(scores)
    for name, recording, twins in recordings:
        table, own, verdict = (each[each["recording"] == name] for each in (likeness, curves, verdicts))
        if len(own):
            sources = {"recorded": recording} | {method: each for method, each in reversed(list(twins.items())) if each}
            best = verdict.iloc[-1]
            yield _recording_plot(name, sources, table, own, f"{best['method'].capitalize()} method: {best['note']}")

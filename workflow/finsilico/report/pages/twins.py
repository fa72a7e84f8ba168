"""Recorded fish beside virtual ones."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from finsilico.core.tracks import read_tracks
from finsilico.report.pages.page import Badge, Element, Fold, HtmlTable, Mood, Paragraph, Section, table
from finsilico.report.pages.results import Results, film
from finsilico.report.pages.statistics import f_tests
from finsilico.report.pages.validation import comparison_table
from finsilico.report.text.phrases import counted, in_words, listed, number, when

MOODS: dict[str, Mood] = {"good": "good", "fair": "fair", "poor": "bad", "failed": "bad", "not judged": "neutral"}
OPEN_ROWS, MOST_SHOWN = 12, 5
EXPLANATION = (
    "A twin is a simulated copy of one recording, made from its fitted parameters. Its likeness score is the mean "
    "distance between its distributions of speed, turning, position and spacing and the recording's: 0 is alike and 1 "
    "is disjoint. Twins are scored on the recording to which they were fitted, so this is no test of prediction."
)


def final_verdicts(results: Results) -> pd.DataFrame:
    """Return each recording's verdict: on its refined twins if it has any, or else on its published ones."""
    verdicts = results.table("statistics/twin-verdicts")
    has_refined = verdicts["recording"].isin(verdicts.loc[verdicts["method"] == "refined", "recording"])
    return verdicts[(verdicts["method"] == "refined") | ~has_refined]


def summary(verdicts: pd.DataFrame) -> Paragraph:
    """Count the verdicts on the twins, and name those that are not to be relied on."""
    sentences = []
    for method, rows in verdicts.sort_values("method", ascending=False).groupby("method", sort=False):
        counts = rows["verdict"].value_counts()
        found = listed(f"{one} for {counted(counts[one], 'recording')}" for one in MOODS if one in counts)
        sentences.append(f"The likeness of the {method} virtual fish was {found}.")
    unfit = verdicts[verdicts["verdict"].isin(["poor", "failed"])]
    if len(unfit):
        sentences.append(f"Do not rely on those of {listed(unfit['recording'])}.")
    if (unfit["method"] == "published").any():
        sentences.append("They had only the papers' fit; the refined one usually does much better.")
    return Paragraph(" ".join(sentences), "caution" if len(unfit) else "plain")


def _verdict_table(results: Results, final: pd.DataFrame) -> HtmlTable:
    scores = results.table("statistics/twin-verdicts").pivot(index="recording", columns="method", values="score")
    scores = scores.reindex(index=final["recording"], columns=["refined", "published"])
    distances = results.table("likeness").query("scored").sort_values("distance")
    worst = distances.groupby(["recording", "source"])["observable"].last()
    columns = {
        "Recording": final["recording"],
        "Likeness": [Badge(verdict, MOODS[verdict]) for verdict in final["verdict"]],
        "Refined": (number(score, 2) for score in scores["refined"]),
        "Published": (number(score, 2) for score in scores["published"]),
        "Own halves": (number(score, 2) for score in final["halves"]),
        "Least alike in": [worst.get((row.recording, row.method), "") for row in final.itertuples()],
    }
    caption = "Likeness scores by method; lower is better. The yardstick is how far a recording's own halves differ."
    return table(caption, columns, final["note"].where(final["score"].isna()))


def _figures(results: Results) -> dict[str, Path]:
    return {path.stem.removeprefix("twins-"): path for path in results.figure_files("likeness", "twins-*")}


def _median(final: pd.DataFrame) -> pd.DataFrame:
    """Return the row with the median score, among the refined twins if there are any; none if none has a score."""
    scored = final.dropna(subset="score").sort_values("score")
    pool = scored[scored["method"] == "refined"] if (scored["method"] == "refined").any() else scored
    return pool.iloc[len(pool) // 2 :].head(1).assign(among=len(pool))


def _typical(results: Results, final: pd.DataFrame) -> Iterator[Element]:
    for name, method, among in _median(final)[["recording", "method", "among"]].to_numpy():
        folders = ("tracks", f"twins/{method}")
        recorded, twin = (read_tracks(results.folder / folder / f"{name}.parquet") for folder in folders)
        if recorded and twin:
            chosen = f"The recording “{name}”" + when(among > 1, f", whose score is the median of all {among},")
            about = f"{chosen} beside a {method} twin, which should share its habits, not its path."
            yield film({"recording": recorded, f"{method} twin": twin}, about)
        if figure := _figures(results).get(name):
            yield results.picture(figure)


def _least_alike(results: Results, final: pd.DataFrame) -> Fold:
    drawn, ranked = _figures(results), final.drop(_median(final).index).sort_values("score", ascending=False)
    others = [drawn[name] for name in ranked["recording"] if name in drawn]
    rest = Paragraph(when(len(others) > MOST_SHOWN, "The folder figures/likeness has the rest."), "aside")
    return Fold("Other recordings, the least alike first", [*map(results.picture, others[:MOST_SHOWN]), rest])


def _papers_experiments(results: Results) -> Iterator[Element]:
    if results.has("figures/social"):
        terms = results.table("statistics/sweep-anova")
        columns = {"Measure": map(in_words, terms["metric"]), "Virtual fish": terms["source"]} | f_tests(terms)
        tests = table("Recorded and virtual trials in one analysis of variance.", columns, terms["note"])
        notes = _notes(results, "dose-sweep")
        yield Fold("Virtual trials at each dose (Tuqan and Porfiri 2021)", [notes, *results.figures("social"), tests])
    if results.has("validation/comparison.parquet"):
        elements = [comparison_table(results.table("validation/comparison")), *results.figures("validation")]
        yield Fold("New virtual fish in this tank (Mwaffo et al. 2017)", [_notes(results, "validation"), *elements])


def _notes(results: Results, experiment: str) -> Paragraph:
    """Say where an experiment goes beyond the recordings, or why it could not be run."""
    return Paragraph(" ".join(results.table(f"{experiment}/notes")["note"].unique()), "caution")


def twins_section(results: Results) -> Section:
    """Make the section that compares the recordings with their twins and with the papers' virtual fish."""
    final = final_verdicts(results)
    verdicts, scores = _verdict_table(results, final), results.figures("likeness", but=["twins-*"])
    few = len(final) <= OPEN_ROWS
    elements = [
        Paragraph(EXPLANATION),
        *_typical(results, final),
        *([verdicts] if few else scores),
        Fold("The scores, drawn", scores) if few else Fold("The scores as a table", [verdicts]),
        _least_alike(results, final),
        Fold("The assay's measures, recorded and virtual", results.figures("virtual-measures")),
        *_papers_experiments(results),
    ]
    return Section("Virtual fish", elements)

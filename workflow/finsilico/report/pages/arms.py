"""The arms of an experiment: what was simulated in each, and how their virtual tanks differ."""

from collections.abc import Iterator

from finsilico.core.tracks import read_tracks
from finsilico.measures.catalog import label_of, measure_named
from finsilico.report.pages.page import Bullets, Element, Fold, HtmlTable, Paragraph, strata, table
from finsilico.report.pages.results import Results, film
from finsilico.report.text.phrases import counted, in_words, number, varying, when
from finsilico.virtual.results import Arms, VirtualTrials

OPEN_ROWS, MOST_FILMED = 10, 3
UNTESTED = (
    "Nothing is tested: with few virtual tanks a difference may be chance, and with enough of them any difference is "
    "significant. For a sample size, name the primary measure in the experiment file."
)


def extent(arms: Arms) -> str:
    """Describe an experiment's size, as in "2 arms of 10 virtual tanks, each with 5 fish for 300 s"."""
    counts = {"scenario": arms["scenario"].nunique(), "arm": arms.groupby("scenario").size().max()}
    parts = [counted(count, noun) for noun, count in counts.items() if count > 1]
    tanks, sizes = " of ".join([*parts, f"{varying(arms['tanks'])} virtual tanks"]), varying(arms["group_size"])
    return f"{tanks}, each with {'a single' if sizes == '1' else sizes} fish for {varying(arms['duration'], 4)} s"


def _whole(trials: VirtualTrials) -> VirtualTrials:
    return trials[trials["bin"].isna() & (trials["metric"] != "tracked_time")]


def means_table(trials: VirtualTrials) -> HtmlTable:
    """Tabulate each measure's mean and SD over the virtual tanks of each arm."""
    groups = _whole(trials).groupby(["scenario", "metric", "subjects", "arm"], sort=False, as_index=False)
    rows = groups.agg(mean=("value", "mean"), sd=("value", "std"), n=("value", "count"), censored=("censored", "sum"))
    columns = {
        "Measure": map(label_of, rows["metric"]),
        "Fish": rows["subjects"].where(rows["subjects"] != "all"),
        "Arm": rows["arm"],
        "Mean": rows["mean"],
        "SD": rows["sd"],
        "Tanks": rows["n"],
    }
    notes = [when(count, "Some latencies were cut short by the end of the trial.") for count in rows["censored"]]
    return table("The virtual tanks of each arm.", strata(rows) | columns, notes)


def _widest(trials: VirtualTrials, by: str) -> str:
    """Name the measure whose means spread furthest, in standard deviations, over the values of a column."""
    groups = trials.groupby(["metric", by], observed=True)["value"]
    means, sd = groups.mean().unstack(), groups.std().unstack().mean(axis=1)
    gaps = ((means.max(axis=1) - means.min(axis=1)) / sd.where(sd > 0)).dropna()
    if not gaps.any():
        return ""
    name = gaps.idxmax()
    own, unit = means.loc[name], measure_named(name).unit
    low, high = (f"{number(own[end])} {unit}".strip() + f" ({end})" for end in (own.idxmin(), own.idxmax()))
    return f"The {by}s differ most in {in_words(name)}, from {low} to {high}."


def answer(results: Results) -> list[Element]:
    """Say where the arms differ most, for an experiment that names no primary measure."""
    arms, trials = results.table("arms"), _whole(results.table("trials")).query("subjects != 'untreated'")
    scenarios = trials.groupby("scenario", sort=False, observed=True)
    lead, each = _widest(trials, "scenario" if len(arms) == scenarios.ngroups else "arm"), []
    if 1 < scenarios.ngroups < len(arms):
        lead = ""
        each = [f"With {scenario}: {_widest(rows, 'arm') or 'no difference.'}" for scenario, rows in scenarios]
    return [
        Paragraph(lead or f"The experiment ran {extent(arms)}.", "lead"),
        Bullets(each[:OPEN_ROWS]),
        Fold("The other scenarios", [Bullets(each[OPEN_ROWS:])]),
        Paragraph(UNTESTED),
    ]


def described(results: Results, arms: Arms) -> Iterator[Element]:
    """Show what was simulated: a film, how each change was made, and a table of the arms."""
    first = arms[arms["scenario"] == arms["scenario"].iloc[0]].head(MOST_FILMED)
    kept = {row.arm: results.folder / "stages/blocks/0/tracks" / f"{row.tracks}.parquet" for row in first.itertuples()}
    if tanks := {arm: tracks for arm, path in kept.items() if path.is_file() and (tracks := read_tracks(path))}:
        yield film(tanks, "One virtual tank of each arm shown.")
    yield Bullets(list(filter(None, arms["verification"].unique()))[:OPEN_ROWS])
    columns = {
        "Arm": arms["arm"],
        "Fish drawn from": arms["condition"],
        "Change": arms["change"],
        "Tank (cm)": [
            f"{row.shape}, " + " × ".join(f"{size:.4g}" for size in (row.length, row.width, row.depth) if size > 0)
            for row in arms.itertuples()
        ],
        "Fish": arms["group_size"],
        "Treated": arms["treated"].where(arms["treated"] > 0),
        "Duration (s)": arms["duration"],
        "Tanks": arms["tanks"],
    }
    listing = table("What was simulated.", strata(arms) | columns)
    yield listing if len(arms) <= OPEN_ROWS else Fold(f"All {len(arms)} arms", [listing])

"""The values that a study's tests and figures are made from: one for each tank, with its place in the design."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from finsilico.config.analysis import AnalysisSettings
from finsilico.core.design import GROUP, Design
from finsilico.core.measure import Measure, Test
from finsilico.errors import InputError
from finsilico.measures.catalog import USUAL_PRIMARY, catalog, find_measure

SAME_TIME = 0.05  # tracked times within this share of the usual one count as equal
TIME = "time of the bin"  # a name that no sheet is likely to use


@dataclass(frozen=True)
class Outcome:
    """One measure of one kind of fish. `whole` has a row for each tank, and `bins` one for each tank and `TIME`.

    Both have the tank's `recording`, factors, blocks and `GROUP`, its `value` and whether that is `censored`.
    """

    measure: Measure
    subjects: str
    primary: bool
    test: Test
    whole: pd.DataFrame
    bins: pd.DataFrame
    note: str = ""
    individual: str = "tank"  # what one row is, in a caption
    time_unit: Literal["s", "cycle"] = "s"

    @property
    def label(self) -> str:
        return self.measure.label + ("" if self.subjects == "all" else f", {self.subjects}")

    @property
    def has_time_course(self) -> bool:
        chosen = self.primary or self.measure.time_course
        return chosen and self.test != "survival" and self.bins[TIME].nunique() > 1


def primary_measure(tanks: pd.DataFrame, settings: AnalysisSettings) -> Measure:
    measured = tanks.groupby("metric")["recording"].nunique()
    if settings.primary is None:
        return catalog()[max(USUAL_PRIMARY, key=lambda name: measured.get(name, 0))]
    fitting = [name for name, measure in catalog(settings).items() if name in measured and measure.test]
    measure = find_measure(settings.primary, catalog(settings))
    if measure.name not in fitting:
        raise InputError(
            f"`analysis.primary` is `{measure.name}`, which cannot be tested in this view or with these fish. "
            f"Choose from: {', '.join(fitting)}."
        )
    return measure


def _with_tracked_time(tanks: pd.DataFrame) -> pd.DataFrame:
    keys = ["recording", "replicate", "subjects", "bin"]
    tracked = tanks.loc[tanks["metric"] == "tracked_time", [*keys, "value"]]
    return tanks.merge(tracked.rename(columns={"value": "tracked"}), on=keys, how="left")


def _for_equal_times(rows: pd.DataFrame, usual: float) -> tuple[pd.DataFrame, int]:
    """Totals scaled to the `usual` tracked time, so that lost frames or a shorter trial cannot pass for an effect."""
    unusual = (rows["tracked"] / usual - 1).abs() > SAME_TIME
    return rows.assign(value=rows["value"].mask(unusual, rows["value"] * usual / rows["tracked"])), int(unusual.sum())


def _by_subjects(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Where only some tanks mix the two kinds of fish, the fish of the other tanks stand beside the treated ones."""
    untreated = rows["subjects"] == "untreated"
    yield "treated" if untreated.any() else "all", rows[~untreated]
    if untreated.any():
        yield "untreated", rows[untreated]


def in_design(rows: pd.DataFrame, plan: Design) -> pd.DataFrame:
    """The rows that have a value and a group, in the groups' order, with their factors and blocks."""
    units = {unit: plan.trials[unit] | {GROUP: group} for group, members in plan.groups.items() for unit in members}
    design = pd.DataFrame(list(units.values()), columns=[*plan.factors, *plan.blocks, GROUP])
    design["recording"] = pd.array(list(units), dtype="str")
    return design.merge(rows.filter(["recording", TIME, "value", "censored"]).dropna(subset="value"), on="recording")


def outcomes(tanks: pd.DataFrame, plan: Design, settings: AnalysisSettings) -> list[Outcome]:
    """The primary outcome first. `tanks` holds recorded tanks only: twins of one recording are not independent."""
    primary, found = primary_measure(tanks, settings), []
    metrics = dict(iter(_with_tracked_time(tanks).groupby("metric")))
    for measure in sorted(catalog(settings).values(), key=lambda measure: measure.name != primary.name):
        is_primary = measure.name == primary.name
        repeats = (measure.restates and not is_primary) or (primary.restates and measure.name == primary.multiple_of)
        if measure.name not in metrics or not measure.test or repeats:
            continue
        test = settings.test if is_primary and settings.test != "auto" and measure.test != "survival" else measure.test
        for subjects, rows in _by_subjects(metrics[measure.name]):
            whole, bins, note = rows[rows["bin"].isna()], rows[rows["bin"].notna()], ""
            if measure.summary == "total":
                usual = whole["tracked"].median()
                (whole, scaled), (bins, _) = _for_equal_times(whole, usual), _for_equal_times(bins, settings.bin)
                note = f"{scaled} of the totals are scaled to the usual tracked time of {usual:.0f} s." * bool(scaled)
            bins = bins.assign(**{TIME: (bins["bin"].astype(float) + 0.5) * settings.bin})
            tables = in_design(whole, plan), in_design(bins, plan)
            found.append(Outcome(measure, subjects, is_primary and subjects != "untreated", test, *tables, note))
    return found

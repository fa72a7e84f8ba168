"""The light-dark assay, put to the adult assays' statistics with the larva as the unit and the plate as a block."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import pandas as pd

from finsilico.config.analysis import AnalysisSettings
from finsilico.core.design import Design
from finsilico.core.measure import Measure
from finsilico.errors import InputError
from finsilico.io.cells import key
from finsilico.measures.activity import light_dark
from finsilico.stats import design
from finsilico.stats.assay import Statistics, tabulate
from finsilico.stats.cohort import Cohort
from finsilico.stats.outcomes import TIME, Outcome, in_design
from finsilico.stats.places import confounded_with_place
from finsilico.tables import typed_table


@dataclass(frozen=True)
class Assay:
    """The assay at one age."""

    age: float
    plan: Design
    outcomes: list[Outcome]
    statistics: Statistics


def quantities(cohort: Cohort) -> dict[str, Measure]:
    return light_dark(cohort.unit)


def assays(cohort: Cohort, metrics: pd.DataFrame, settings: AnalysisSettings) -> Iterator[Assay]:
    measured = cohort.measured(metrics, phases=True)
    present = [name for name in light_dark() if (measured["metric"] == name).any()]
    primary = key(settings.primary) if settings.primary else next(iter(present), "")
    if settings.primary and primary not in present:
        given = ", ".join(present) or "none"
        raise InputError(f"`analysis.primary` is `{settings.primary}`, but this light schedule gives: {given}.")
    chosen = [quantities(cohort)[name] for name in sorted(present, key=primary.__ne__)]
    for age, wells in cohort.by_age():
        larvae = wells.drop_duplicates("larva")
        plan, rows = _plan(cohort.plan, larvae), measured.merge(larvae[["age", "larva"]])
        found = [_outcome(one, rows, plan, one.name == primary, settings) for one in chosen]
        found = [outcome for outcome in found if len(outcome.whole)]
        yield Assay(age, plan, found, tabulate(found, plan, settings, _design_notes(plan, larvae, primary, settings)))


def _plan(plan: Design, larvae: pd.DataFrame) -> Design:
    """The study's plan, for the larvae of one age."""
    blocks = (*plan.blocks, "plate") if larvae["plate"].nunique() > 1 else plan.blocks
    units = larvae.set_index("larva")[[*plan.factors, *blocks]]
    return Design(levels=plan.levels, blocks=blocks, trials={larva: dict(row) for larva, row in units.iterrows()})


def _outcome(quantity: Measure, rows: pd.DataFrame, plan: Design, primary: bool, settings: AnalysisSettings) -> Outcome:
    test = settings.test if primary and settings.test != "auto" else "mean"
    rows = rows.assign(recording=rows["larva"], censored=False)[rows["metric"] == quantity.name]
    whole, phases = rows[rows["bin"].isna()], rows[rows["bin"].notna()]
    tables = in_design(whole, plan), in_design(phases.assign(**{TIME: phases["bin"].astype(float) + 1}), plan)
    return Outcome(quantity, "all", primary, test, *tables, individual="larva", time_unit="cycle")


def _design_notes(plan: Design, larvae: pd.DataFrame, primary: str, settings: AnalysisSettings) -> pd.DataFrame:
    if not primary:
        note = "Nothing is compared: the study has no `lights_on` or `lights_off`."
        return typed_table([("", None, "no schedule", note)], design.COLUMNS)
    notes = [design.plan_notes(plan, primary, named=bool(settings.primary))]
    labelled = larvae[(larvae[list(plan.factors)] != "").all(axis=1)]
    if unlabelled := len(larvae) - len(labelled):
        note = f"Larvae that are not compared, as they have no label: {unlabelled}."
        notes.append(typed_table([("", None, "left out", note)], design.COLUMNS))
    for place, factor in enumerate(plan.factors):
        others = [name for name in (*plan.factors[place + 1 :], *plan.blocks) if name != "plate"]
        notes += [confounded_with_place(labelled, factor, factor), design.confounding(labelled, factor, others)]
    return pd.concat(notes, ignore_index=True)


def joined(found: list[Assay]) -> dict[str, pd.DataFrame]:
    """Each table of `Statistics` for all ages, with any confounding repeated beside the tests that it touches."""
    tables: dict[str, list[pd.DataFrame]] = {field.name: [] for field in fields(Statistics)}
    for assay in found:
        confounded = assay.statistics.design.query("status == 'confounded'").groupby("term")["note"].agg(" ".join)
        for name, parts in tables.items():
            table = getattr(assay.statistics, name)
            if "factor" in table:
                caution = ("Caution: " + confounded).reindex(table["factor"], fill_value="").to_numpy()
                table = table.assign(note=(table["note"] + " " + caution).str.strip())
            parts.append(table.assign(age=assay.age)[["age", *table]])
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}

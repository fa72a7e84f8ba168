"""The usable larvae of a whole study, with their ages, places and groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.design import design_of
from finsilico.core.design import Design, Labels
from finsilico.errors import InputError
from finsilico.io.cells import key
from finsilico.tables import read_notes, read_table, write_table

IDENTITY = ["recording", "fish", "larva", "age", "plate", "well", "row", "column"]
RESERVED = (*IDENTITY, "col", "bin", "metric", "value")
MOST_GROUPS = 12  # every pair is classified


@dataclass(frozen=True)
class Cohort:
    """`larvae` has `IDENTITY` and a column per factor, empty where unknown, for each usable well of each recording.

    `larva` names the animal, which a plate that was recorded twice shows twice. `plan` is the assay's, without its
    design. `groups` are the levels of `classify`.
    """

    larvae: pd.DataFrame
    plan: Design
    classify: str | None
    groups: tuple[str, ...]
    unit: str

    def by_age(self) -> Iterator[tuple[float, pd.DataFrame]]:
        """The age is NaN where the study gives none."""
        return iter(self.larvae.groupby("age", dropna=False))

    def measured(self, metrics: pd.DataFrame, *, phases: bool = False) -> pd.DataFrame:
        """`larvae` with each `metric` and its `value` over all phases; with `phases`, in each of them (`bin`) as well.

        A larva that was recorded twice gets its mean.
        """
        chosen = metrics.loc[metrics["bin"].isna() | phases, ["recording", "fish", "bin", "metric", "value"]]
        rows, same = self.larvae.merge(chosen), ["age", "larva", "bin", "metric"]
        return rows.assign(value=rows.groupby(same, dropna=False)["value"].transform("mean")).drop_duplicates(same)


def gather(
    quality: pd.DataFrame, levels: pd.DataFrame, sheet: Labels, classify: str | None, settings: ComparisonSettings
) -> Cohort:
    """`levels` (recording, fish, factor, level) holds what files and plate maps say; `sheet` fills in the rest."""
    usable = quality[quality["fish"].notna() & (quality["status"] != "excluded")].reset_index(drop=True)
    if usable.empty:
        reasons = quality.drop_duplicates("recording")
        raise InputError("\n".join(["No larva can be used.", *(reasons["recording"] + ": " + reasons["reason"])]))
    _check_comparable(usable, classify)
    design = _design(usable, levels, sheet)

    name = key(classify) if classify else None
    known = sorted({factor for row in design.values() for factor in row})
    if name and name not in known:
        raise InputError(
            f"`classify` is `{classify}`, but no plate map or sheet column gives it. "
            f"The factors found are: {', '.join(known) or 'none'}."
        )
    labels = design_of(design, ComparisonSettings(factors=[name] if name else []))
    groups = labels.levels[name] if name else ()
    if len(groups) > MOST_GROUPS:
        raise InputError(f"`classify` is `{classify}`, which has {len(groups)} levels. The limit is {MOST_GROUPS}.")

    listed = {field: names for field in ("factors", "blocks") if (names := getattr(settings, field)) is not None}
    settings = settings.model_copy(  # the plate is a block in any case
        update={field: tuple(key(each) for each in names if key(each) != "plate") for field, names in listed.items()}
    )
    plan = design_of(design, settings)
    if settings.factors is None and len(groups) > 1 and name not in plan.factors:
        plan = design_of(design, settings.model_copy(update={"factors": (name,)}))

    factors = pd.DataFrame([plan.trials[unit] | labels.trials[unit] for unit in design], usable.index, dtype="str")
    larvae = usable.assign(larva=usable["plate"] + ":" + usable["well"])[IDENTITY].join(factors)
    _check_same_larva_same_level(larvae, [*plan.factors, *labels.factors])
    return Cohort(larvae, plan.model_copy(update={"trials": {}}), name, groups, usable["unit"].iloc[0])


def _design(usable: pd.DataFrame, levels: pd.DataFrame, sheet: Labels) -> Labels:
    rows = {
        (recording, fish): {key(factor): level for factor, level in sheet.get(recording, {}).items() if level}
        for recording, fish in zip(usable["recording"], usable["fish"], strict=True)
    }
    for given in levels.itertuples():
        if given.level and (given.recording, given.fish) in rows:
            rows[given.recording, given.fish][given.factor] = given.level
    return {str(n): {f: level for f, level in row.items() if f not in RESERVED} for n, row in enumerate(rows.values())}


def _check_comparable(usable: pd.DataFrame, classify: str | None) -> None:
    if len(units := usable.drop_duplicates("unit")) > 1:
        found = ", ".join(units["recording"] + " (" + units["unit"] + ")")
        raise InputError(f"The recordings measure activity in different units: {found}. Export them all alike.")
    for _, same_age in usable.groupby("age", dropna=False):
        if classify and same_age["bin_length"].max() > 1.01 * same_age["bin_length"].min():
            lengths = same_age.drop_duplicates("bin_length").itertuples()
            found = ", ".join(f"{row.recording} ({row.bin_length:g} s)" for row in lengths)
            raise InputError(f"A classifier needs the same bins on every plate, but they differ: {found}.")
        totals = same_age.groupby("recording")["total_activity"].agg(tuple)
        if len(copies := totals[totals.duplicated(keep=False)]):
            raise InputError(
                f"The recordings {' and '.join(copies.index)} hold the same activity. List each file once."
            )


def _check_same_larva_same_level(larvae: pd.DataFrame, factors: list[str]) -> None:
    for factor in factors:
        counts = larvae.groupby(["age", "larva"], dropna=False)[factor].transform("nunique")
        if (counts > 1).any():
            raise InputError(
                f"Larva {larvae['larva'][counts > 1].iloc[0]} was recorded twice at one age, with two levels of "
                f"`{factor}`. Correct the plate maps or the sheet's `plate`, or make each recording a study of its own."
            )


def write_cohort(cohort: Cohort, path: Path) -> None:
    notes = {"classify": cohort.classify, "groups": cohort.groups, "unit": cohort.unit}
    write_table(cohort.larvae, path, plan=cohort.plan.model_dump(), **notes)


def read_cohort(path: Path) -> Cohort:
    notes = read_notes(path)
    return Cohort(read_table(path), Design(**notes["plan"]), notes["classify"], tuple(notes["groups"]), notes["unit"])

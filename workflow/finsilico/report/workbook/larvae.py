"""The sheets of a larval workbook that hold its measures."""

from collections.abc import Iterable

import pandas as pd

from finsilico.report.text.ages import at_age
from finsilico.report.workbook.sheets import heading, primary_sheet
from finsilico.stats.cohort import Cohort
from finsilico.stats.light_dark import Assay, quantities


def measure_sheets(cohort: Cohort, metrics: pd.DataFrame, assays: Iterable[Assay]) -> dict[str, pd.DataFrame]:
    cycles = metrics.assign(cycle=metrics["bin"].fillna(-1) + 1)
    wide = cycles.pivot_table("value", ["recording", "fish", "cycle"], "metric").reset_index()
    wide = wide.rename(columns={name: heading(quantity) for name, quantity in quantities(cohort).items()})
    wide = cohort.larvae.merge(wide) if len(wide) else cohort.larvae.assign(cycle=0)
    primary = [
        primary_sheet(one).add_suffix(at_age(each.age)) for each in assays for one in each.outcomes if one.primary
    ]
    return {
        "Larvae": wide[wide["cycle"] == 0].drop(columns="cycle"),
        "Phases": wide[wide["cycle"] > 0],
        "Primary": pd.concat([pd.DataFrame(), *primary], axis=1),
    }

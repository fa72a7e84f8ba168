"""What a design can and cannot tell apart."""

from collections.abc import Iterable

import pandas as pd
from scipy.stats import contingency

from finsilico.core.design import Design
from finsilico.stats.linear import degrees_of_freedom, indicators
from finsilico.tables import typed_table

COLUMNS = {"term": "str", "other": "str", "status": "str", "note": "str"}
UNBALANCED = 0.5  # Cramér's V


def plan_notes(plan: Design, primary: str, *, named: bool) -> pd.DataFrame:
    """What is compared with what."""
    chosen = "" if named else " None was named, so this is the usual one; set `analysis.primary`."
    rows = [(primary, None, "primary", f"The primary measure is {primary}.{chosen}")]
    for factor, (control, *_) in plan.levels.items():
        rows.append((factor, None, "factor", f"Each level of {factor} is compared with {control}."))
    if not plan.factors:
        rows.append(("", None, "no factor", "No column of the sheet or of a plate map gives groups to compare."))
    rows += [(block, None, "block", f"Comparisons are adjusted for {block}.") for block in plan.blocks]
    return typed_table(rows, COLUMNS)


def confounding(table: pd.DataFrame, factor: str, others: Iterable[str]) -> pd.DataFrame:
    """A row for each of the `others` (blocks, mostly) that is `confounded` with the factor, or badly `unbalanced`."""
    rows = []
    levels = table[factor].nunique(dropna=False)
    for other in others:
        if min(levels, table[other].nunique(dropna=False)) < 2:
            continue
        left = degrees_of_freedom(indicators(table, [[factor]]), indicators(table, [[other]]))
        if left < levels - 1:
            extent = "partly confounded" if left else "confounded"
            which = "some differences" if left else "any difference"
            note = f"{factor} is {extent} with {other}: {which} between its levels could be due to {other} instead."
            rows.append((factor, other, "confounded", note))
        elif contingency.association(pd.crosstab(table[factor], table[other]).to_numpy()) > UNBALANCED:
            note = f"The levels of {factor} are spread very unevenly over {other}, which makes them hard to tell apart."
            rows.append((factor, other, "unbalanced", note))
    return typed_table(rows, COLUMNS)

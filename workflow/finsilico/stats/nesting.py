"""Designs in which every home tank, day or plate holds a single group. Those, and not their fish, are independent."""

from dataclasses import replace

import pandas as pd

from finsilico.core.design import FEWEST, GROUP, Design
from finsilico.stats.outcomes import TIME, Outcome


def nested_block(table: pd.DataFrame, plan: Design) -> str | None:
    """The coarsest block whose levels each hold one group, if every group has enough of them for a test."""
    nested = [
        block
        for block in plan.blocks
        if table[GROUP].nunique() > 1
        and table.groupby(block)[GROUP].nunique().max() == 1
        and table.groupby(GROUP)[block].nunique().min() >= FEWEST
    ]
    return min(nested, key=lambda block: table[block].nunique(), default=None)


def _pooled(table: pd.DataFrame, block: str, keys: list[str], *, latency: bool) -> pd.DataFrame:
    """The mean of each level of the block; for a latency, that of its median member, which can be censored."""
    table = table.assign(recording=table[block])
    if not latency:
        return table.assign(value=table.groupby(keys)["value"].transform("mean")).drop_duplicates(keys)
    ordered = table.sort_values(["censored", "value"]).groupby(keys)["value"]
    return table[(ordered.cumcount() == (ordered.transform("size") - 1) // 2).sort_index()]


def with_unit(block: str, found: list[Outcome], plan: Design) -> tuple[list[Outcome], Design]:
    """With one value for each level of the `block`. Blocks that vary within it are averaged over."""
    members = found[0].whole.groupby(block)
    blocks = tuple(other for other in plan.blocks if other != block and members[other].nunique().max() == 1)
    pooled = [
        replace(
            outcome,
            whole=_pooled(outcome.whole, block, ["recording"], latency=outcome.test == "survival"),
            bins=_pooled(outcome.bins, block, ["recording", TIME], latency=False),
            individual=block,
        )
        for outcome in found
    ]
    return pooled, plan.model_copy(update={"blocks": blocks})

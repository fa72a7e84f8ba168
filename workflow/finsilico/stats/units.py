"""From the trials of a design to its independent units: repeats are averaged, or compared within their unit."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from finsilico.core.design import UNIT, constant_within, holds_one
from finsilico.stats.contrasts import Values
from finsilico.stats.linear import groups_of, indicators
from finsilico.tables import Table


class Observations(Table, extra=True):
    """The values to test, with a column of text for each factor and block.

    Rows that share a `UNIT` are of one subject, or of one nested block. Without that column every row is independent,
    and without `censored` none is censored.
    """

    value: float
    censored: bool


def present(names: Iterable[str], table: Observations) -> list[str]:
    """Return those of the columns that the table still has."""
    return [name for name in names if name in table]


def is_within(table: Observations, factor: str) -> bool:
    """Say whether some unit has several levels of a factor."""
    return UNIT in table and not holds_one(table, UNIT, factor)


def count_units(table: Observations) -> int:
    """Return the number of independent units."""
    return table[UNIT].nunique() if UNIT in table else len(table)


def _centred(columns: Values, groups: np.ndarray) -> Values:
    return columns - pd.DataFrame(columns).groupby(groups).transform("mean").to_numpy().reshape(columns.shape)


def _varies(column: pd.Series, groups: np.ndarray) -> bool:
    """Say whether any group has several values in a column, leaving aside the missing ones."""
    codes = column.array.factorize()[0]
    return not constant_within(groups[codes >= 0], codes[codes >= 0])


def averaged(table: Observations, keys: Sequence[str], factors: Sequence[str] = (), *, latency: bool) -> Observations:
    """Return one row for each combination of the `keys`, without the columns that vary within one.

    Its value is the mean or, for a latency, that of the median row, which can be censored. The effects of any `factors`
    that are averaged over are taken out first, so that a missing trial does not move the mean.
    """
    if not set(keys) <= set(table):
        return table
    groups = groups_of(table, keys)
    if len(firsts := np.unique(groups, return_index=True)[1]) == len(table):
        return table
    varying = [name for name in table if name not in ("value", "censored", *keys) and _varies(table[name], groups)]
    values = table["value"].to_numpy(float)
    if latency:
        ordered = table.assign(key=groups).sort_values(["censored", "value"]).groupby("key")["value"]
        median = (ordered.cumcount() == (ordered.transform("size") - 1) // 2).reindex(table.index)
        return table[median].drop(columns=varying)
    if over := [name for name in factors if name in varying]:
        cells = indicators(table, [over])
        values = values - cells @ np.linalg.lstsq(_centred(cells, groups), _centred(values, groups), rcond=1e-9)[0]
    means = np.bincount(groups, values) / np.bincount(groups)
    return table.assign(value=means[groups].round(12)).drop(columns=varying).take(np.sort(firsts))


def along(table: Observations, scores: Values, columns: Values) -> Values:
    """Return a row for each unit: the `columns` projected on the unit's own centred `scores`.

    With two levels that is the paired difference over √2. A unit with one level has no row.
    """
    units = groups_of(table, [UNIT])
    weights = _centred(scores, units)
    sizes = np.sqrt(np.bincount(units, weights**2))
    sums = pd.DataFrame(columns.reshape(len(table), -1) * weights[:, None]).groupby(units).sum().to_numpy()
    return (sums[sizes > 0] / sizes[sizes > 0, None]).round(12)


def helmert(table: Observations, columns: Values) -> tuple[Values, np.ndarray]:
    """Return the `columns` as orthonormal contrasts within each unit, and the rows that have one.

    A unit's first row has none. Fitting these is the same as giving each unit an effect of its own, at a cost that
    grows only with the number of rows.
    """
    grouped = pd.DataFrame(columns := columns.reshape(len(table), -1)).groupby(groups_of(table, [UNIT]))
    earlier = grouped.cumcount().to_numpy()[:, None]
    later = earlier[:, 0] > 0
    contrasts = (earlier + 1) * columns - grouped.cumsum().to_numpy()
    return contrasts[later] / np.sqrt(earlier * (earlier + 1))[later], later

"""Finds the factor and level that an experiment names among those of its pilot."""

from collections.abc import Iterable, Sequence

from finsilico.config.design import amounts
from finsilico.config.document import did_you_mean
from finsilico.errors import InputError


def find_factor(typed: str, factors: Iterable[str]) -> str:
    known = {factor.casefold(): factor for factor in factors}
    if typed.casefold() not in known:
        raise InputError(f"The pilot has no factor `{typed}`{did_you_mean(typed, known.values())}.")
    return known[typed.casefold()]


def weighted_levels(factor: str, typed: str, levels: Sequence[str]) -> dict[str, float]:
    """The level itself or, for a dose between two of the `levels`, those two with the weights that interpolate it."""
    if same := [level for level in levels if level.casefold() == typed.casefold()]:
        return {same[0]: 1.0}
    doses = amounts(levels)
    asked = amounts([typed, "1"]) or amounts([*levels, typed])  # a bare number, or one in the pilot's unit
    if not doses or not asked:
        raise InputError(f"The pilot has no usable recording with {factor} {typed}; it has {', '.join(levels)}.")
    dose, ordered = asked[typed], sorted(levels, key=doses.__getitem__)
    if not doses[ordered[0]] <= dose <= doses[ordered[-1]]:
        raise InputError(
            f"A {factor} of {typed} lies outside the calibrated range, {ordered[0]} to {ordered[-1]}. The model knows "
            "nothing of a drug beyond the doses that were recorded; state the effect of interest as a `change` instead."
        )
    below = [level for level in ordered if doses[level] <= dose][-1]
    above = next(level for level in ordered if doses[level] >= dose)
    if doses[below] == dose:
        return {below: 1.0}
    share = (dose - doses[below]) / (doses[above] - doses[below])
    return {below: 1 - share, above: share}

"""What the levels of a factor mean: which are one level, which are doses, and which is the control."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from finsilico.config.document import did_you_mean
from finsilico.errors import InputError

_BEFORE = r"baseline|before|pre([ _-]?(treatment|drug|exposure|test|stimulus))?"
_AFTER = r"after|during|recovery|washout|post([ _-]?(treatment|drug|exposure|test|stimulus))?"
_SHARE = r"[\d.,]+ ?%"
_CONTROL = re.compile(
    r"(?!pos|non)(.*[ _.(-]|neg\w*|vehicle|solvent)?(controls?|ctrls?|vehicle|placebo)([ _.(-].*|\))?"
    rf"|ct|ctl|ctr|con|veh|solvent|({_SHARE} ?)?dmso( ?\(?{_SHARE}\)?)?|sham|saline|pbs|e3|((system|tank|fish) )?water"
    r"|untreated|unexposed|uninjected|naive|scrambled?|none|no|wt|wild[ _-]?type|(wt[ _-]?)?sib(ling)?s?|.*\+/\+"
    rf"|{_BEFORE}",
    re.IGNORECASE,
)
_MOMENT = re.compile(f"{_BEFORE}|{_AFTER}", re.IGNORECASE)
_GRADES = ("low", "medium", "mid", "high")
_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1.0}
_PREFIXED = re.compile(r"([pnuμm]?)(m|g|mol)((?: ?/ ?\w+)?)")  # in lower case: nM, µg/L, mg/kg
_ALLELES = re.compile(r"(([a-z])/?\2)+", re.IGNORECASE)  # AA, Aa and aa are three genotypes
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_AMOUNT = re.compile(r"((?:\d+(?:[.,]\d+)?|\.\d+)(?:e[+-]?\d+)?)\s*(\D*)", re.IGNORECASE)


def meaning(level: str) -> str:
    """Return what the spellings of one level have in common, such as "25", "25,0" and "2.50E+01"."""
    level = unicodedata.normalize("NFKC", level).rstrip(".")
    match = _AMOUNT.fullmatch(level)
    if not match:
        return level if _ALLELES.fullmatch(level) else level.casefold()
    amount = float(match[1].replace(",", "."))
    return f"{amount!r}{match[2].casefold() if amount else ''}"


def spelled_alike(cells: Mapping[str, str]) -> dict[str, str]:
    """Return a column's cells with each level in its first spelling."""
    first: dict[str, str] = {}
    spelling = {cell: first.setdefault(meaning(cell), cell) for cell in dict.fromkeys(cells.values())}
    return {trial: spelling[cell] for trial, cell in cells.items()}


def is_control(level: str) -> bool:
    """Say whether a level is named like a control, or is a dose of 0."""
    return bool(_CONTROL.fullmatch(level)) or meaning(level) == "0.0"


def is_moment(level: str) -> bool:
    """Say whether a level names a time in one animal's experiment, such as "before"."""
    return bool(_MOMENT.fullmatch(level))


def plain_control(levels: Iterable[str]) -> str | None:
    """Return the control, if exactly one level could be it."""
    found = set(filter(is_control, levels))
    return found.pop() if len(found) == 1 else None


def _scale(unit: str) -> tuple[float, str]:
    """Split a unit such as mg/L into a thousandth and g/l."""
    found = _PREFIXED.fullmatch(unit.casefold())
    return (_PREFIXES[found[1]], found[2] + found[3].replace(" ", "")) if found else (1.0, unit.casefold())


def amounts(levels: Iterable[str]) -> dict[str, float] | None:
    """Return the levels as numbers in the first one's unit, if they are doses such as "25 mg/L". A control is 0."""
    values, units = {}, {}
    for level in levels:
        found, control = _AMOUNT.fullmatch(level), _CONTROL.fullmatch(level)
        if not found and not control:
            return None
        values[level] = 0.0 if control or not found else float(found[1].replace(",", "."))
        if found and values[level]:
            units[level] = _scale(found[2])
    if len({unit for _, unit in units.values()}) != 1:
        return None
    first, _ = next(iter(units.values()))
    return values | {level: values[level] * (scale / first) for level, (scale, _) in units.items()}


def rising(levels: Sequence[str]) -> list[str] | None:
    """Return the levels from the least to the most, if they are doses, or a control with low, medium and high."""
    if doses := amounts(levels):
        return sorted(levels, key=doses.__getitem__)
    grades = {level: level.casefold().removesuffix("dose").strip(" _-") for level in levels if not is_control(level)}
    if grades and set(grades.values()) <= set(_GRADES):
        return sorted(levels, key=lambda level: _GRADES.index(grades[level]) if level in grades else -1)
    return None


def in_order(cells: Iterable[str]) -> tuple[str, ...]:
    """Return a column's levels: any controls first, then doses as they rise, or else as the sheet has them."""
    levels = list(filter(None, dict.fromkeys(cells)))
    return tuple(sorted(rising(levels) or levels, key=lambda level: not is_control(level)))


def check_commas(factor: str, cells: Iterable[str]) -> None:
    """Refuse a dose such as 1,000, which would be taken for 1, unless another level such as 0,5 settles it."""
    commas = [found[1] for cell in dict.fromkeys(cells) if (found := _AMOUNT.fullmatch(cell)) and "," in found[1]]
    if commas and all(map(_THOUSANDS.fullmatch, commas)):
        decimal, whole = commas[0].replace(",", "."), commas[0].replace(",", "")
        raise InputError(
            f"`{factor}` has the level {commas[0]}, which could be {decimal} or {whole}. Write one of those."
        )


def find_factor(typed: str, factors: Iterable[str]) -> str:
    """Find the factor that an experiment names among those of its pilot."""
    known = {factor.casefold(): factor for factor in factors}
    if typed.casefold() not in known:
        raise InputError(f"The pilot has no factor `{typed}`{did_you_mean(typed, known.values())}.")
    return known[typed.casefold()]


def weighted_levels(factor: str, typed: str, levels: Sequence[str]) -> dict[str, float]:
    """Return the level itself or, for a dose between two `levels`, those two with the weights that interpolate it."""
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

"""What a study compares: its settings, completed from its sheet."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from finsilico.config.analysis import ComparisonSettings
from finsilico.core.design import Design, Labels
from finsilico.errors import InputError

_TREATMENT = re.compile(r"dose|conc|treatment|drug|condition|genotype|strain", re.IGNORECASE)
_BLOCK = re.compile(
    r"(test|trial|home)?[ _-]?(day|date|sex|batch|block|clutch|cohort|session|plate|tank|rig|experimenter)",
    re.IGNORECASE,
)
_REMARK = re.compile(r"notes?|comments?|remarks?|(.*[ _-])?id|trial|replicate|fish|animal|subject", re.IGNORECASE)
_CONTROL = re.compile(
    r"(neg\w*|vehicle|solvent)?[ _.-]*(control|ctrl?)s?|([\d.,]+ ?% ?)?dmso|con|vehicle|veh|sham|saline|water|e3"
    r"|untreated|none|no|wt|wild[ _-]?type|.*\+/\+",
    re.IGNORECASE,
)
_GRADES = ("low", "medium", "mid", "high")
_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "μ": 1e-6, "m": 1e-3, "": 1.0}
_PREFIXED = re.compile(r"([pnuμm]?)(m|g|mol)((?: ?/ ?\w+)?)")  # in lower case: nM, µg/L, mg/kg
_ALLELES = re.compile(r"(([a-z])/?\2)+", re.IGNORECASE)  # AA, Aa and aa are three genotypes
_RESULT_COLUMNS = ("value", "censored", "metric", "bin", "subjects", "n", "mean", "sd", "low", "high")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?(?:e-?\d+)?)\s*(\D*)", re.IGNORECASE)


def _scale(unit: str) -> tuple[float, str]:
    """A thousandth and g/l, for mg/L."""
    found = _PREFIXED.fullmatch(unit.casefold())
    return (_PREFIXES[found[1]], found[2] + found[3].replace(" ", "")) if found else (1.0, unit.casefold())


def amounts(levels: Iterable[str]) -> dict[str, float] | None:
    """The levels as numbers in the first one's unit, if they are doses such as "25 mg/L". A control counts as zero."""
    values, units = {}, {}
    for level in levels:
        found, is_control = _AMOUNT.fullmatch(level), _CONTROL.fullmatch(level)
        if not found and not is_control:
            return None
        values[level] = 0.0 if is_control or not found else float(found[1].replace(",", "."))
        if found and values[level]:
            units[level] = _scale(found[2])
    if len({unit for _, unit in units.values()}) != 1:
        return None
    first, _ = next(iter(units.values()))
    return values | {level: values[level] * (scale / first) for level, (scale, _) in units.items()}


def rising(levels: Sequence[str]) -> list[str] | None:
    """The levels from the least to the most, if they are doses, or a control with low, medium and high."""
    if doses := amounts(levels):
        return sorted(levels, key=doses.__getitem__)
    grades = {level: level.casefold().removesuffix("dose").strip(" _-") for level in levels if not _is_control(level)}
    if grades and set(grades.values()) <= set(_GRADES):
        return sorted(levels, key=lambda level: _GRADES.index(grades[level]) if level in grades else -1)
    return None


def _is_control(level: str) -> bool:
    return bool(_CONTROL.fullmatch(level)) or meaning(level) == "0.0"


def meaning(level: str) -> str:
    """What "25", "25.0" and "25,0", or "Control" and "control", have in common."""
    level = unicodedata.normalize("NFKC", level).rstrip(".")
    match = _AMOUNT.fullmatch(level)
    if not match:
        return level if _ALLELES.fullmatch(level) else level.casefold()
    amount = float(match[1].replace(",", "."))
    return f"{amount!r}{match[2].casefold() if amount else ''}"


def _columns(design: Labels) -> dict[str, dict[str, str]]:
    """Each column's filled cells by unit, with one spelling for each level."""
    columns: dict[str, dict[str, str]] = {}
    spellings: dict[tuple[str, str], str] = {}
    for unit, row in design.items():
        for name, cell in row.items():
            if level := (cell or "").strip():
                columns.setdefault(name, {})[unit] = spellings.setdefault((name, meaning(level)), level)
    return columns


def _named(key: str, names: Iterable[str], columns: Iterable[str]) -> list[str]:
    known = {column.casefold(): column for column in columns}
    for name in names:
        if name.casefold() not in known:
            nearest = get_close_matches(name.casefold(), known, n=1)
            hint = f"Did you mean `{known[nearest[0]]}`?" if nearest else f"Its factors: {', '.join(known) or 'none'}."
            raise InputError(f"`analysis.{key}` names `{name}`, which is not a filled column of the sheet. {hint}")
    return list(dict.fromkeys(known[name.casefold()] for name in names))


def _ordered(factor: str, cells: Iterable[str], control: str | None) -> tuple[str, ...]:
    levels = list(dict.fromkeys(cells))
    levels = rising(levels) or levels
    if control is None:
        return tuple(sorted(levels, key=lambda level: not _is_control(level)))
    if meaning(control) not in map(meaning, levels):
        raise InputError(f"`analysis.control` is `{control}`, but the levels of `{factor}` are: {', '.join(levels)}.")
    return tuple(sorted(levels, key=lambda level: meaning(level) != meaning(control)))


def _check_commas(factor: str, design: Labels) -> None:
    """A dose of 1,000 would be taken for 1, and join that group. Another level, such as 0,5, may settle it."""
    numbers = [found[1] for row in design.values() if (found := _AMOUNT.fullmatch((row.get(factor) or "").strip()))]
    commas = [number for number in numbers if "," in number]
    if commas and all(map(_THOUSANDS.fullmatch, commas)):
        decimal, whole = commas[0].replace(",", "."), commas[0].replace(",", "")
        raise InputError(
            f"`{factor}` has the level {commas[0]}, which could be {decimal} or {whole}. Write one of those."
        )


def _likely_factors(columns: Mapping[str, Mapping[str, str]], control: str | None) -> list[str]:
    """The column that looks most like a treatment, and a second one if that is fully crossed with it."""

    def groups(name: str) -> bool:
        cells = columns[name].values()
        most = len(cells) if _TREATMENT.search(name) else min(len(cells) - 1, max(4, len(cells) / 2))
        return 1 < len(set(cells)) <= most

    def crossed(first: str, second: str) -> bool:
        pairs = {(level, columns[second].get(unit)) for unit, level in columns[first].items()}
        return len(pairs) == len({one for one, _ in pairs}) * len({other for _, other in pairs})

    def rank(name: str) -> tuple[bool, bool]:
        has_control = control is not None and meaning(control) in map(meaning, columns[name].values())
        return not has_control, not _TREATMENT.search(name)

    names = sorted((name for name in columns if groups(name) and not _REMARK.fullmatch(name)), key=rank)
    names = [name for name in names if not _BLOCK.fullmatch(name)] or names[:1]
    return names[:1] + [name for name in names[1:] if crossed(names[0], name)][:1]


def design_of(design: Labels, settings: ComparisonSettings) -> Design:
    """Raises InputError if the settings name a column or a level that `design` lacks."""
    columns = _columns(design)
    blocks = _named("blocks", settings.blocks or (), columns)
    if settings.factors is None:
        factors = _likely_factors({name: columns[name] for name in columns if name not in blocks}, settings.control)
    else:
        factors = _named("factors", settings.factors, columns)
    for factor in factors:
        _check_commas(factor, design)
    if both := set(factors) & set(blocks):
        raise InputError(f"`analysis` lists `{min(both)}` as a factor and as a block. Keep one of the two.")
    if settings.control is not None and not factors:
        raise InputError("`analysis.control` is set, but no column of the sheet sorts the recordings into groups.")
    if settings.blocks is None:
        varied = [name for name, cells in columns.items() if 1 < len(set(cells.values())) <= len(cells) / 2]
        blocks = [name for name in varied if _BLOCK.fullmatch(name) and name not in factors]
    shown = {name: f"{name} (sheet)" if name in _RESULT_COLUMNS else name for name in factors + blocks}
    return Design(
        levels={
            shown[name]: _ordered(name, columns[name].values(), settings.control if name == factors[0] else None)
            for name in factors
        },
        blocks=tuple(shown[name] for name in blocks),
        trials={unit: {shown[name]: columns[name].get(unit, "") for name in shown} for unit in design},
    )

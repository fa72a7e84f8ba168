"""The names of wells, and where each lies on its plate."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

PLATE_COLUMNS = {6: 3, 12: 4, 24: 6, 48: 8, 96: 12, 384: 24}  # by the number of wells
_ON_GRID = re.compile(r"(?:well[ _]?)?([a-p])[ _-]?(0?[1-9]|1\d|2[0-4])(?:-1)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:(?:fish|larva|animal|well|arena|loc|location|box|[cwf]\d-|[cwf])[ _#.]?)?(\d{1,4})", re.I)


@dataclass(frozen=True)
class Well:
    """A well's name and place. `row` and `column` count from 0, and are None if the name does not tell them."""

    name: str
    row: int | None = None
    column: int | None = None


def grid_name(row: int, column: int) -> str:
    """Name the well at this row and column, counted from 0, as in A01."""
    return f"{ascii_uppercase[row]}{column + 1:02d}"


def looks_like_well(text: str) -> bool:
    """Say whether the text names a well by its place or its number."""
    return bool(_ON_GRID.fullmatch(text) or _NUMBERED.fullmatch(text))


def spelling(text: str) -> str:
    """Give one spelling to a1, A01 and `Well A-1`, and one to `Fish 7` and FISH007."""
    if place := _ON_GRID.fullmatch(text):
        return grid_name(ascii_uppercase.index(place[1].upper()), int(place[2]) - 1)
    return re.sub(r"[\s_]|(?<!\d)0+(?=\d)", "", text).upper()


def place(names: Sequence[str]) -> list[Well]:
    """Place a plate's wells. Numbered ones run along the rows of the smallest standard plate that they mostly fill."""
    if all(_ON_GRID.fullmatch(name) for name in names):
        return [Well(name, ascii_uppercase.index(name[0]), int(name[1:]) - 1) for name in map(spelling, names)]
    numbers = [int(found[1]) - 1 for name in names if (found := _NUMBERED.fullmatch(name))]
    for size, columns in PLATE_COLUMNS.items():
        one_plate = len({number // size for number in numbers}) == 1  # a second box goes on from 97
        if one_plate and size / 2 < len(set(numbers)) == len(names):
            return [Well(name, *divmod(number % size, columns)) for name, number in zip(names, numbers, strict=True)]
    return [Well(name) for name in names]


def aliases(wells: Sequence[Well]) -> dict[str, str]:
    """Map each `spelling` by which a plate map may call a well (its name, place or number) to that well's name."""
    found = []
    for well in wells:
        if well.row is not None and well.column is not None:
            found.append((grid_name(well.row, well.column), well.name))
        if not _ON_GRID.fullmatch(well.name) and (numbered := _NUMBERED.fullmatch(well.name)):
            found.append((str(int(numbered[1])), well.name))
    uses = Counter(alias for alias, _ in found)
    return {alias: name for alias, name in found if uses[alias] == 1} | {spelling(w.name): w.name for w in wells}

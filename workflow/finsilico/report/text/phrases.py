"""Numbers, lists and tables as a reader wants them."""

from collections.abc import Iterable, Mapping
from math import floor, isfinite, log10
from typing import Any

import pandas as pd

from finsilico.report.pages.page import Badge, Cell, HtmlTable, Link

MOST_ROWS, MOST_NAMED = 300, 8
NOTHING = "–"


def number(value: Any, digits: int = 3) -> str:
    """To that many significant digits; a whole number keeps all of its own."""
    if pd.isna(value) or not isfinite(value):
        return NOTHING
    if value == round(value) or abs(value) < 1e-5:
        text = f"{value + 0.0:,.0f}" if value == round(value) else f"{value:.1e}"
    else:
        text = f"{value:,.{max(digits - 1 - floor(log10(abs(value))), 0)}f}"
    return text.replace("-", "−")


def span(low: Any, high: Any) -> str:
    return NOTHING if NOTHING in (number(low), number(high)) else f"{number(low)} to {number(high)}"


def with_span(value: Any, low: Any, high: Any) -> str:
    return f"{number(value)} ({span(low, high)})".removesuffix(f" ({NOTHING})")


def p_value(p: Any) -> str:
    return NOTHING if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def percent(share: Any) -> str:
    return NOTHING if pd.isna(share) else f"{share:.0%}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{number(count, 2)} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c". The end of a long list is only counted."""
    names = list(dict.fromkeys(items))
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def varying(values: Iterable[float], digits: int = 3) -> str:
    """One number, or the range of those that differ."""
    low, *_, high = sorted([*values] * 2)
    return " to ".join(dict.fromkeys([number(low, digits), number(high, digits)]))


def when(condition: Any, text: str) -> str:
    return text if condition else ""


def in_words(name: str) -> str:
    return name.replace("_", " ")


def where_it_varies(heading: str, column: pd.Series) -> dict[str, Iterable[Any]]:
    """A table's column, or none if all its rows say the same."""
    return {heading: column} if column.nunique() > 1 else {}


def _cell(value: Any) -> Cell:
    return value if isinstance(value, str | Link | Badge) else number(value)


def table(caption: str, columns: Mapping[str, Iterable[Any]], notes: Iterable[Any] = ()) -> HtmlTable:
    """Empty columns are dropped. `notes` has a text for each row; each distinct one becomes a footnote."""
    cells = {heading: list(map(_cell, column)) for heading, column in columns.items()}
    cells = {heading: column for heading, column in cells.items() if set(column) - {"", NOTHING}}
    rows = list(zip(*cells.values(), strict=True))
    if len(rows) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} of {len(rows):,} rows; the results folder has them all."
    texts = ([note if isinstance(note, str) else "" for note in notes] or [""] * len(rows))[:MOST_ROWS]
    places = {note: place for place, note in enumerate(dict.fromkeys(filter(None, texts)), start=1)}
    return HtmlTable(caption, list(cells), rows[:MOST_ROWS], [places.get(note, 0) for note in texts], list(places))

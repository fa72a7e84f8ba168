"""What a report is made of, and how that becomes HTML. Only the template writes markup, and it escapes all text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from finsilico import __version__
from finsilico.report.text.phrases import NOTHING, number
from finsilico.tables import writing

MOST_ROWS = 300
MOST_LISTED = 24  # rows of a table that has one for each recording or file

Mood = Literal["good", "fair", "bad", "neutral"]


@dataclass(frozen=True)
class Link:
    """A link to a file, by its path from the report's folder."""

    text: str
    path: str

    @property
    def href(self) -> str:
        """Return the link's address."""
        return f"./{quote(self.path)}"


@dataclass(frozen=True)
class Badge:
    """A word on a background whose colour shows its mood."""

    text: str
    mood: Mood


TableCell = str | Link | Badge


@dataclass(frozen=True)
class Subheading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, whose `tone` is its class in page.css."""

    text: str
    tone: Literal["plain", "lead", "caution", "aside", "quote", "code"] = "plain"


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str]


@dataclass(frozen=True)
class Cards:
    """A list of links, each with a line about it."""

    items: Sequence[tuple[Link, str]]


@dataclass(frozen=True)
class HtmlTable:
    """A table with footnotes. `marks` has each row's number in `notes`, from 1, or 0 for none."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[TableCell]]
    marks: Sequence[int]
    notes: Sequence[str]


@dataclass(frozen=True)
class Picture:
    """An image with its caption. `source` is a data address, which holds the image itself."""

    source: str
    width: int
    height: int
    caption: str
    counterpart: str | None = None
    files: Sequence[Link] = ()


@dataclass(frozen=True)
class Fold:
    """A part that stays closed until it is asked for."""

    title: str
    elements: Sequence["Element"]


Element = Subheading | Paragraph | Bullets | Cards | HtmlTable | Picture | Fold


@dataclass(frozen=True)
class Section:
    """A part of a page, with an entry in its menu."""

    title: str
    elements: Sequence[Element]

    @property
    def anchor(self) -> str:
        """Return the id by which the menu finds the section."""
        return self.title.lower().replace(" ", "-")


@dataclass(frozen=True)
class Page:
    """A whole report. A `banner` says that what follows is simulated."""

    kind: str
    title: str
    description: str
    banner: str
    sections: Sequence[Section]


def strata(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the columns of scenario and of age that open a table, unless all its rows say the same."""
    headings = {"scenario": "Scenario", "age": "Age (dpf)"}
    return {heading: rows[name] for name, heading in headings.items() if name in rows and rows[name].nunique() > 1}


def _cell(value: Any) -> TableCell:
    return value if isinstance(value, str | Link | Badge) else number(value)


def table(
    caption: str, columns: Mapping[str, Iterable[Any]], notes: Iterable[Any] = (), most: int = MOST_ROWS
) -> HtmlTable:
    """Make a table without its empty columns. `notes` has a text for each row; each distinct one is a footnote."""
    cells = {heading: list(map(_cell, column)) for heading, column in columns.items()}
    cells = {heading: column for heading, column in cells.items() if set(column) - {"", NOTHING}}
    rows = list(zip(*cells.values(), strict=True))
    if len(rows) > most:
        caption += f" These are the first {most} of {len(rows):,} rows; the results folder has them all."
    texts = ([note if isinstance(note, str) else "" for note in notes] or [""] * len(rows))[:most]
    places = {note: place for place, note in enumerate(dict.fromkeys(filter(None, texts)), start=1)}
    return HtmlTable(caption, list(cells), rows[:most], [places.get(note, 0) for note in texts], list(places))


def _shows(element: Element) -> bool:
    """Say whether an element has anything in it."""
    match element:
        case Fold():
            return any(map(_shows, element.elements))
        case HtmlTable():
            return bool(element.rows)
        case Bullets() | Cards():
            return bool(element.items)
        case Paragraph():
            return bool(element.text)
    return True


def render(page: Page) -> str:
    """Return a page as HTML, without the elements and sections that are empty."""
    loader = FileSystemLoader(Path(__file__).parent)
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters["kind"] = lambda part: type(part).__name__
    jinja.tests["shown"] = _shows
    sections = [section for section in page.sections if any(map(_shows, section.elements))]
    return jinja.get_template("page.html.j2").render(page=page, sections=sections, version=__version__)


def write_page(page: Page, path: Path, description: Path | None = None) -> None:
    """Write the page and, for a front page to quote, its description."""
    if description:
        description.write_text(page.description, encoding="utf-8")
    with writing(path) as partial:
        partial.write_text(render(page), encoding="utf-8")

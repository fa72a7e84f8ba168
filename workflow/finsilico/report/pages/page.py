"""What a report is made of, and how that becomes HTML. Only the template writes markup, and it escapes all text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from finsilico import __version__
from finsilico.tables import writing

Mood = Literal["good", "fair", "bad", "neutral"]


@dataclass(frozen=True)
class Link:
    """To a file, by its path from the report's folder."""

    text: str
    path: str

    @property
    def href(self) -> str:
        return f"./{quote(self.path)}"


@dataclass(frozen=True)
class Badge:
    text: str
    mood: Mood


Cell = str | Link | Badge


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "lead", "caution", "aside", "quote", "code"] = "plain"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Cards:
    """Links, each with a line about it."""

    items: Sequence[tuple[Link, str]]


@dataclass(frozen=True)
class HtmlTable:
    """`marks` has each row's number in `notes`, from 1, or 0 for none."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    marks: Sequence[int]
    notes: Sequence[str]


@dataclass(frozen=True)
class Picture:
    """`source` is a data address, which holds the image itself."""

    source: str
    width: int
    height: int
    caption: str
    counterpart: str | None = None
    files: Sequence[Link] = ()


@dataclass(frozen=True)
class Fold:
    """Detail that stays closed until it is asked for."""

    title: str
    blocks: Sequence["Block"]


Block = Heading | Text | Bullets | Cards | HtmlTable | Picture | Fold


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")


@dataclass(frozen=True)
class Page:
    """`banner` says that what follows is simulated."""

    kind: str
    title: str
    description: str
    banner: str
    sections: Sequence[Section]


def _shows(block: Block) -> bool:
    """Lists, tables and folds with nothing in them are left out."""
    match block:
        case Fold():
            return any(map(_shows, block.blocks))
        case HtmlTable():
            return bool(block.rows)
        case Bullets() | Cards():
            return bool(block.items)
        case Text():
            return bool(block.text)
    return True


def render(page: Page) -> str:
    loader = FileSystemLoader(Path(__file__).parent)
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters["kind"] = lambda part: type(part).__name__
    jinja.tests["shown"] = _shows
    sections = [section for section in page.sections if any(map(_shows, section.blocks))]
    return jinja.get_template("page.html.j2").render(page=page, sections=sections, version=__version__)


def write_page(page: Page, path: Path, description: Path | None = None) -> None:
    """Write the page and, for a front page to quote, its description."""
    if description:
        description.write_text(page.description, encoding="utf-8")
    with writing(path) as partial:
        partial.write_text(render(page), encoding="utf-8")

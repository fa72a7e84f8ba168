"""One folder of results as a report reads it, with its figures and films embedded."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from PIL import Image

from finsilico.core.tracks import Tracks
from finsilico.report.captions import Caption
from finsilico.report.figures.animation import animation
from finsilico.report.pages.page import Cards, Element, Link, Paragraph, Picture
from finsilico.report.text.phrases import counted, when
from finsilico.tables import read_table

MOST_FIGURES = 12  # in a row; a report's size must not grow with the study's
LARGEST = (1500, 12000)  # pixels
FILM_SECONDS, FILM_ZOOM = 15.0, 1.4


def _embedded(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _has_content(path: Path) -> bool:
    return path.exists() and (path.suffix != ".parquet" or pq.read_metadata(path).num_rows > 0)


@dataclass(frozen=True)
class Results:
    """A folder of results. `made` is what this run asked for; what an earlier design left there is not shown."""

    folder: Path
    made: Sequence[Path]

    def has(self, name: str) -> bool:
        """Say whether this run made a file, or a folder or anything in it."""
        return any(path.is_relative_to(self.folder / name) for path in self.made)

    def table(self, name: str) -> pd.DataFrame:
        """Read a table, named without its suffix."""
        return read_table(self.folder / f"{name}.parquet")

    def links(self, files: Iterable[tuple[str, str]]) -> Cards:
        """Link to files, each with a line about it, except for empty tables and what this run did not make."""
        made = ((name, about) for name, about in files if self.has(name) and _has_content(self.folder / name))
        return Cards([(Link(name, name), about) for name, about in made])

    def figure_files(self, topic: str, only: str = "*", but: Sequence[str] = ()) -> list[Path]:
        """List the table behind each figure of a topic, in the order drawn. `only` and `but` are patterns of names."""
        paths = (self.folder / "figures" / topic).glob("*.parquet")
        chosen = [p for p in paths if fnmatchcase(p.stem, only) and not any(fnmatchcase(p.stem, one) for one in but)]
        return sorted(chosen, key=lambda path: Caption.read(path).order)

    def figures(self, topic: str, only: str = "*", but: Sequence[str] = (), most: int = MOST_FIGURES) -> list[Element]:
        """Embed the `most` first of those figures, and say how many more there are."""
        paths = self.figure_files(topic, only, but)
        rest = f"The folder figures/{topic} has {counted(len(paths) - most, 'more figure')} of this kind."
        return [*map(self.picture, paths[:most]), Paragraph(when(len(paths) > most, rest), "aside")]

    def picture(self, table: Path) -> Picture:
        """Embed the figure that belongs to a table, with its caption and links to its files."""
        about, file = Caption.read(table), io.BytesIO()
        with Image.open(table.with_suffix(".png")) as drawn:
            image, (dpi, _) = drawn.convert("RGB"), drawn.info["dpi"]
        width, height = (round(130 * side / dpi) for side in image.size)  # the same on the page at any `figures.dpi`
        image.thumbnail(LARGEST)
        image.save(file, "WEBP", lossless=True, method=1, quality=25)  # under half a PNG's size, and quick
        kinds = {"PDF": ".pdf", "SVG": ".svg", "PNG": ".png", "table": ".parquet"}
        copies = {text: table.with_suffix(suffix) for text, suffix in kinds.items()}
        files = [Link(text, path.relative_to(self.folder).as_posix()) for text, path in copies.items() if path.exists()]
        return Picture(_embedded(file.getvalue(), "webp"), width, height, about.caption, about.counterpart, files)


def film(tanks: Mapping[str, Tracks], about: str) -> Picture:
    """Film the middle of the trial, for tanks side by side under their titles."""
    duration = min(tracks.duration for tracks in tanks.values())
    start, scene = max((duration - FILM_SECONDS) // 2, 0), next(iter(tanks.values())).scene
    data = animation(tanks, FILM_SECONDS, start)
    treated = " Treated fish are blue." if scene.is_mixed else ""
    caption = f"{about} Shown in real time: {min(FILM_SECONDS, duration):.0f} s from the middle of the trial.{treated}"
    width, height = (round(FILM_ZOOM * side) for side in Image.open(io.BytesIO(data)).size)
    return Picture(_embedded(data, "gif"), width, height, caption)

"""One folder of results, as a report reads it."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd
from PIL import Image

from finsilico.report.caption import Caption
from finsilico.report.pages.page import Block, Cards, Link, Picture, Text
from finsilico.report.text.phrases import counted, when
from finsilico.tables import read_table

MOST_FIGURES = 12  # in a row; a report's size must not grow with the study's
LARGEST = (1500, 12000)  # pixels


def embedded(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@dataclass(frozen=True)
class Results:
    """`made` is what this run asked for. The folder may also hold what an earlier design left, which is not shown."""

    folder: Path
    made: Sequence[Path]

    def has(self, name: str) -> bool:
        return self.folder / name in self.made

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.folder / f"{name}.parquet")

    def links(self, files: Iterable[tuple[str, str]]) -> Cards:
        """To those of the named files that exist, each with a line about it."""
        return Cards([(Link(name, name), about) for name, about in files if (self.folder / name).exists()])

    def figure_files(self, topic: str, only: str = "*", but: Sequence[str] = ()) -> list[Path]:
        """The table behind each figure of a topic, in the order drawn. `only` and `but` are patterns of names."""
        paths = (self.folder / "figures" / topic).glob("*.parquet")
        chosen = [p for p in paths if fnmatchcase(p.stem, only) and not any(fnmatchcase(p.stem, one) for one in but)]
        return sorted(chosen, key=lambda path: Caption.read(path).order)

    def figures(self, topic: str, only: str = "*", but: Sequence[str] = (), most: int = MOST_FIGURES) -> list[Block]:
        paths = self.figure_files(topic, only, but)
        rest = f"The folder figures/{topic} has {counted(len(paths) - most, 'more figure')} of this kind."
        return [*map(self.picture, paths[:most]), Text(when(len(paths) > most, rest), "aside")]

    def picture(self, table: Path) -> Picture:
        about, file = Caption.read(table), io.BytesIO()
        with Image.open(table.with_suffix(".png")) as drawn:
            image, (dpi, _) = drawn.convert("RGB"), drawn.info["dpi"]
        width, height = (round(130 * side / dpi) for side in image.size)  # the same on the page at any `figures.dpi`
        image.thumbnail(LARGEST)
        image.save(file, "WEBP", lossless=True, method=1, quality=25)  # under half a PNG's size, and quick
        kinds = {"PDF": ".pdf", "SVG": ".svg", "PNG": ".png", "table": ".parquet"}
        copies = {text: table.with_suffix(suffix) for text, suffix in kinds.items()}
        files = [Link(text, path.relative_to(self.folder).as_posix()) for text, path in copies.items() if path.exists()]
        return Picture(embedded(file.getvalue(), "webp"), width, height, about.caption, about.counterpart, files)

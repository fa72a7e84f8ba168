"""What a reader is asked, what it returns, and the tracks that are assembled from that."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from finsilico.errors import UnusableRecording
from finsilico.io.cells import key
from finsilico.io.columns import Labels
from finsilico.io.limits import check_size
from finsilico.io.numerals import LOST

Values = NDArray[np.floating]
UNITS_PER_CM = {"cm": 1.0, "mm": 10.0, "m": 0.01, "in": 1 / 2.54, "um": 1e4}


@dataclass(frozen=True)
class ReadOptions:
    """The study's keys of the same names."""

    columns: Sequence[str] | None = None
    point: str | None = None
    min_confidence: float | None = None
    tracker_arena: str | None = None


@dataclass(frozen=True)
class Animal:
    """One animal's rows: positions as [row, axis], with frame numbers, times in s, or both."""

    name: str
    positions: Values
    frames: Values | None = None
    times: Values | None = None


@dataclass(frozen=True)
class TrackExport:
    """One arena of one file, under the tracker's name for it. `RawTracks` explains the other fields."""

    animals: list[Animal]
    fps: float | None = None
    unit: str | None = None
    px_per_cm: float | None = None
    y_down: bool | None = None
    arena: str | None = None
    notes: tuple[str, ...] = ()
    stops_in_last_fish: bool = False


@dataclass(frozen=True)
class RawTracks:
    """Positions as [fish, frame, axis] in the file's own units, NaN where lost, on even frames from first to last.

    The other fields hold what the file says, and None where it does not say.
    """

    fish: tuple[str, ...]
    positions: Values
    fps: float | None  # stated, or from the whole span of the timestamps
    start: float | None  # the first frame's timestamp, in s
    first_frame: int  # the first frame's number; 0 in a file without frame numbers
    unit: str | None  # "px" or a key of UNITS_PER_CM
    px_per_cm: float | None  # a calibration stored beside positions in pixels
    y_down: bool | None  # whether the tracker writes image coordinates
    notes: tuple[str, ...] = ()  # choices made in reading, in plain words
    stops_in_last_fish: bool = False  # the rows list one fish after another, and those of the last end before the rest

    @property
    def units_per_cm(self) -> float | None:
        return UNITS_PER_CM.get(self.unit or "", self.px_per_cm)


def natural_order(name: str) -> list[str | int]:
    """A sort key under which fish2 comes before fish10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d{1,18})", name.casefold()))]


def rows_by_name(path: Path, labels: Labels) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """Each animal of a long table and its rows. Fish 1.0 is fish 1; rows without a name come under ""."""
    names = [unicodedata.normalize("NFKC", name).rstrip(".") for name in labels.names]
    names = ["" if name.casefold() in LOST else re.sub(r"^(\d+)[.,]0*$", r"\1", name) for name in names]
    distinct = {name.casefold(): name for name in reversed(names)}
    check_size(path, len(distinct), 0)
    for folded in sorted(distinct, key=natural_order):
        codes = [code for code, name in enumerate(names) if name.casefold() == folded]
        yield distinct[folded], np.flatnonzero(np.isin(labels.codes, codes))


def choose(path: Path, wanted: str, names: Sequence[str], setting: str) -> int:
    """Where the name that the study's `setting` asks for stands among those of the file."""
    for same in (str, key):
        for place, name in enumerate(names):
            if same(name) == same(wanted):
                return place
    raise UnusableRecording(f"{path}: `{setting}` is {wanted!r}, but the file has {', '.join(names)}. Choose one.")


def doubtful(confidence: Values, least: float | None, default: float) -> NDArray[np.bool_]:
    """Where the confidence is too low. A point with none was placed by a person, and is good."""
    least = default if least is None else least
    return confidence < (least or -np.inf)

"""Fitted parameters, with their intervals."""

from dataclasses import dataclass
from typing import Literal

from finsilico.core.tracks import Scene
from finsilico.tables import Table

Method = Literal["published", "refined"]
# fixed: a constant or a direct measurement. borrowed: taken from other fish, for want of data on this one.
Status = Literal["ok", "at a bound", "not identified", "too little data", "borrowed", "fixed", "failed"]


class Estimates(Table):
    """The rows of parameters.parquet. `fish` is null for what a tank's fish share; `low` and `high` bound 90%."""

    recording: str
    fish: str | None
    method: Method
    parameter: str
    estimate: float
    low: float
    high: float
    unit: str
    status: Status


@dataclass(frozen=True)
class Fit:
    """The `parameters` of one recording by one method, with its tank and its length in s."""

    parameters: Estimates
    method: Method
    scene: Scene
    duration: float

"""What a computation noticed. It holds no sentence: `finsilico.report.text` words it."""

from enum import Enum, StrEnum, auto
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer


class Severity(StrEnum):
    """A note only informs, a caution belongs beside the result, and an exclusion leaves something out."""

    NOTE = auto()
    CAUTION = auto()
    EXCLUSION = auto()


class Kind(Enum):
    """The base of each part's list of what it can find."""

    def finding(
        self, severity: Severity = Severity.NOTE, *, recording: str = "", fish: str = "", **figures: Any
    ) -> "Finding":
        """Make a finding of this kind."""
        return Finding(kind=self, severity=severity, recording=recording, fish=fish, figures=figures)


def _kind_named(name: str | Kind) -> Kind:
    if isinstance(name, Kind):
        return name
    family, member = name.split(".")
    return {each.__name__: each for each in Kind.__subclasses__()}[family][member]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


Figure = Annotated[bool | int | float | str | tuple[str, ...] | tuple[float, ...], BeforeValidator(_plain)]


class Finding(BaseModel):
    """`recording` and `fish` are its place, empty where it has none. `figures` are the numbers and names behind it."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")

    kind: Annotated[Any, BeforeValidator(_kind_named), PlainSerializer(str, when_used="json")]
    severity: Severity = Severity.NOTE
    recording: str = ""
    fish: str = ""
    figures: dict[str, Figure] = {}

    def __hash__(self) -> int:
        return hash((self.kind, self.recording, self.fish))


Findings = tuple[Finding, ...]

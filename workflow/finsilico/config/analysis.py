"""What a study measures and what it compares. The two are kept apart, so that a new control remeasures nothing."""

from math import pi
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from finsilico.config.base import AnyCase, Listed, Number, Positive, Settings, Text

BUILT_IN_ZONES = ("top", "bottom", "lateral", "centre")
Coordinates = Annotated[tuple[float, ...], Field(min_length=2, max_length=3)]


class BoxZone(Settings):
    """A rectangular zone of the tank."""

    shape: Literal["box"]
    origin: Coordinates
    """The zone's least x, y[, z], in arena cm."""
    size: tuple[Positive, ...]
    """Its extent along the same axes, in cm."""

    @model_validator(mode="after")
    def _same_axes(self) -> Self:
        if len(self.origin) != len(self.size):
            raise ValueError("give `origin` and `size` the same number of values")
        return self


class CircleZone(Settings):
    """A round zone of the tank."""

    shape: Literal["circle"]
    center: tuple[float, float]
    """In arena cm."""
    diameter: Positive
    """In cm."""


class PolygonZone(Settings):
    """A zone with any outline."""

    shape: Literal["polygon"]
    corners: tuple[tuple[float, float], ...] = Field(min_length=3)
    """In arena cm, in order around the zone."""


Zone = Annotated[BoxZone | CircleZone | PolygonZone, Field(discriminator="shape")]


class MeasureSettings(Settings):
    """The keys of `analysis` that say how tracks are measured."""

    bin: Number = Field(60.0, ge=2)
    """Length of a time bin, in s."""
    zones: dict[Text, Zone] = Field(default_factory=dict)
    """Named zones. Each adds the measures NAME_share, NAME_time, NAME_entries and NAME_latency."""
    layer: Number = Field(1 / 3, gt=0, le=0.5)
    """The share of the water's height that counts as the top, and as the bottom."""
    wall_band: Positive = 1.0
    """Width of the band along the wall that counts as thigmotaxis, in body lengths."""
    border: Number = Field(0.15, ge=0)
    """How far past a zone's border a fish must go to enter or leave it, in body lengths."""
    jitter: Number = Field(0.3, ge=0)
    """Movements of a frozen fish that are shorter than this are tracking jitter, in body lengths."""
    erratic_angle: Number = Field(pi / 2, gt=0, lt=pi)
    """The least change of direction within 0.2 s that makes an erratic turn, in rad."""
    erratic_speed: Positive = 2.0
    """The least speed before and after an erratic turn, in body lengths a second."""

    @field_validator("zones")
    @classmethod
    def _new_names(cls, zones: dict[str, Zone]) -> dict[str, Zone]:
        if taken := [name for name in zones if name.casefold() in (*BUILT_IN_ZONES, "freezing", "tracked")]:
            raise ValueError(f"`{taken[0]}` already names built-in measures; give the zone another name")
        return zones


class ComparisonSettings(Settings):
    """The keys of `analysis` that say what is compared, and how."""

    factors: Listed[Text] | None = None
    """The sheet's columns to compare, the main one first. `drug + dose` makes one factor of two columns. If absent,
    the columns that are plainly treatments."""
    subject: Listed[Text] | None = None
    """The columns that together name one animal, or one group of animals; `recording` if none was recorded twice. If
    absent, the column `subject`, or one that plainly holds the animals' ids."""
    control: Text | None = None
    """The main factor's control level. If absent: the one level that is named like a control or is a dose of 0.
    With none, all pairs are compared."""
    blocks: Listed[Text] | None = None
    """Columns to adjust for, such as day, sex or home tank. If absent, the columns that have such names."""
    primary: Text | None = None
    """The measure that the study was designed to test. All others are exploratory."""
    test: Annotated[Literal["auto", "mean", "rank"], AnyCase] = "auto"
    """How the primary measure is compared; `auto` is what that measure calls for. Latencies get a survival test."""
    alpha: Number = Field(0.05, ge=0.001, lt=0.5)
    """The false-alarm rate of each family of tests. Intervals cover 1 − alpha."""


class AnalysisSettings(MeasureSettings, ComparisonSettings):
    """A study's block `analysis`."""

    @property
    def measuring(self) -> MeasureSettings:
        """Return the keys on which the measures depend."""
        return MeasureSettings(**{name: getattr(self, name) for name in MeasureSettings.model_fields})

    @property
    def comparing(self) -> ComparisonSettings:
        """Return the keys on which the tests depend."""
        return ComparisonSettings(**{name: getattr(self, name) for name in ComparisonSettings.model_fields})

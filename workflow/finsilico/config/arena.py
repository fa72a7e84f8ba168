"""The tank as a study file gives it: sizes in cm, places in the tracker's own units."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from finsilico.config.base import Listed, Number, Positive, Settings


class CircleSettings(Settings):
    """A round tank, or a cylinder."""

    shape: Literal["circle"]
    """A round tank."""
    diameter: Positive
    """In cm."""
    center: Listed[Number] = Field((0.0, 0.0), min_length=2, max_length=3)
    """x and y of the middle, in the file's own units. In 3D a third value is the least z of the water."""
    depth: Positive | None = None
    """Depth of the water in cm, which makes a cylinder for `model: 3d`."""


class BoxSettings(Settings):
    """A rectangular tank."""

    shape: Literal["box"]
    """A rectangular tank."""
    size: Listed[Positive] = Field(min_length=2, max_length=3)
    """Extent along x, y and, for `model: 3d`, z, in cm."""
    origin: Listed[Number] | None = Field(None, min_length=2, max_length=3)
    """The least value of each axis inside the tank, in the file's own units. Zero if absent."""


class PolygonSettings(Settings):
    """A tank with any outline."""

    shape: Literal["polygon"]
    """Any outline, such as the trapezoid of a novel tank."""
    corners: tuple[tuple[Number, Number], ...] = Field(min_length=3, max_length=360)
    """x and y of each corner, in order around the tank, in the file's own units."""
    depth: Positive | None = None
    """Depth of the water in cm, which makes a prism for `model: 3d`."""
    z_origin: Number = 0.0
    """In 3D, the least z of the water, in the file's own units."""


def _shape_in_any_case(arena: Any) -> Any:
    if isinstance(arena, dict) and isinstance(arena.get("shape"), str):
        return arena | {"shape": arena["shape"].lower()}
    return arena


ArenaSettings = Annotated[
    CircleSettings | BoxSettings | PolygonSettings, Field(discriminator="shape"), BeforeValidator(_shape_in_any_case)
]

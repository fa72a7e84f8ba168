"""How tracks are filtered, and how the published models are fitted to them."""

from typing import Annotated, Literal

from pydantic import Field

from finsilico.config.base import AnyCase, Number, Settings


class KinematicsSettings(Settings):
    """A study's block `kinematics`."""

    smoothing: Number = Field(0.2, ge=0, le=1)
    """Scale of the Daubechies wavelet filter, in s. It halves a wobble whose period is twice this; 0 is no filter."""
    longest_gap: Number = Field(0.2, ge=0, le=0.2)
    """Longest run of lost frames that is bridged by a straight line, in s. No rate is taken across a longer one."""


class CalibrationSettings(Settings):
    """A study's block `calibration`."""

    starts: int = Field(3, ge=1, le=50)
    """Starting points of each search for the greatest likelihood."""
    wall_margin: Number = Field(2, ge=0)
    """Body lengths from the walls within which samples are left out. With 0, all are used, with the wall terms."""
    least_swimming: Number = Field(10, ge=2)
    """Seconds of usable swimming that a fish needs for a fit of its own."""
    most_frozen: Number = Field(0.7, ge=0, le=1)
    """In 3D, a fish that is frozen for more than this share of the time is left out of the parameter statistics."""
    wall: Annotated[Literal["constants", "calibrated"], AnyCase] = "constants"
    """In 2D, whether the wall function has the two constants below or is calibrated on each recording."""
    wall_strength: Number = Field(11.68, ge=0, le=200)
    """In 2D, the turning away from the wall at the wall, in rad/s^2. The default is that of Tuqan and Porfiri 2021."""
    wall_decay: Number = Field(0.19, ge=0, le=5)
    """In 2D, the decay of that turning with distance, in 1/cm. The default is that of Tuqan and Porfiri 2021."""

"""How figures are written."""

from typing import Literal

from pydantic import Field

from finsilico.config.base import Settings


class FigureSettings(Settings):
    """The formats of every figure's files."""

    dpi: int = Field(130, ge=50, le=1200)
    """Resolution of the PNG copy of each figure, in dots per inch."""
    vector: Literal["pdf", "svg"] = "pdf"
    """Format of the copy for journals."""

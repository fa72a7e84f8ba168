"""What an experiment's job is told about where its fish come from."""

from typing import Literal

from finsilico.config.analysis import MeasureSettings
from finsilico.config.base import Settings
from finsilico.core.design import Design

# own: a study of the user's real fish. example: real fish that come with finsilico. kept: a parameters.parquet alone.
Origin = Literal["own", "simulated", "example", "kept", "table"]

PUBLISHED_ONLY = (
    "The table of Mwaffo et al. 2017 holds published fish only. For refined ones, make the `population` a 3D study or "
    "the example `two-view`, as config/experiments/tank-sweep-refined.yaml does."
)


class Pilot(Settings):
    name: str
    origin: Origin
    plan: Design | None = None
    measuring: MeasureSettings = MeasureSettings()

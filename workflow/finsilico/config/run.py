"""The keys of config/config.yaml, which `--config KEY=VALUE` overrides."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from finsilico.config.base import AnyCase, Listed, Settings
from finsilico.config.figures import FigureSettings
from finsilico.core.fit import Method


class Config(Settings):
    """The configuration of one run."""

    study: Path | None = None
    """A study file to run instead of the default job."""
    experiment: Path | None = None
    """An experiment file to run instead of the default job."""
    method: Annotated[Method, AnyCase] | None = None
    """Overrides the `method` of every study, and of `experiment`. `published` skips the fit by simulation."""
    seed: int = Field(1, ge=0, lt=2**31)
    """Where all random numbers start from."""
    figures: FigureSettings = FigureSettings()
    """How figures are written."""
    studies: Listed[Path] = ()
    """The studies of the default job, relative to the Snakefile."""
    experiments: Listed[Path] = ()
    """The experiments of the default job, relative to the Snakefile."""
    overrides: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Keys that replace those of an experiment file, under that file's name without `.yaml`."""

    @property
    def is_default_job(self) -> bool:
        """Say whether the run names neither a study nor an experiment."""
        return self.study is None and self.experiment is None

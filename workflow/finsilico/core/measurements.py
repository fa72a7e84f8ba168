"""The values of a study's measures. From here on, swimming fish and larvae share one path."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from finsilico.core.design import TRIAL, trial_name
from finsilico.core.measure import Measure
from finsilico.tables import Table


class _Values(Table):
    """`bin` counts from 0, and is null for the whole trial. A `censored` latency holds the time watched in vain."""

    bin: np.int32 | None
    metric: str
    value: float
    censored: bool


class _Fish(Table):
    replicate: np.int32
    fish: str | None


class _Tank(Table):
    replicate: np.int32
    subjects: str


class _Origin(Table):
    recording: str
    source: str


class FishValues(_Values, _Fish):
    """A row for each tank (`replicate`), fish, bin and measure. `fish` is null for a measure of the group."""


class TankValues(_Values, _Tank):
    """A row for each tank, bin and measure. `subjects` is `all`, or `treated` and `untreated` where both share it."""


class Metrics(FishValues, _Origin):
    """The values of the fish or wells of several recordings. `source` is `recorded`, or the fit behind the twins."""


class TrialValues(TankValues, _Origin):
    """The values that are tested. A trial is a `recording` of a tank, or one `well` of a plate's."""

    well: str | None


@dataclass(frozen=True)
class Measurements:
    """`measures` has those that could be measured, in the order in which they are shown.

    Bins last `bin_length` seconds; without one they are the cycles of a light schedule. `treated` has the ids of each
    recording's treated fish.
    """

    by_fish: Metrics
    by_trial: TrialValues
    measures: Mapping[str, Measure]
    bin_length: float | None
    treated: Mapping[str, tuple[str, ...]]
    simulated: bool = False

    @property
    def in_wells(self) -> bool:
        """Say whether the subjects are larvae in wells."""
        return bool(self.by_trial["well"].notna().any())

    def with_trials(self) -> pd.DataFrame:
        """Return `by_trial` with each row's `TRIAL`, by which a design knows it."""
        names = map(trial_name, self.by_trial["recording"].tolist(), self.by_trial["well"].fillna("").tolist())
        return self.by_trial.assign(**{TRIAL: pd.array(list(names), dtype="str")})

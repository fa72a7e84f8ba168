"""The questions put to the classifiers: every pair of groups and all together, for each age and window."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from finsilico.classify.cohort import Cohort
from finsilico.classify.features import LEVEL, Features
from finsilico.classify.results import OfClassifier
from finsilico.classify.validation import Sample
from finsilico.core.findings import Finding

FEWEST_PER_GROUP = 6


@dataclass(frozen=True)
class Problem:
    """The task of telling some groups apart, at one age and from one window.

    `larvae` has one row per animal, with its `group`, plate, row and column; `features` has the same rows, by set.
    `obstacle` says why the problem cannot be tried, if it cannot. `whole` marks the problem with all of the groups.
    """

    age: float
    window: float
    groups: tuple[str, ...]
    larvae: pd.DataFrame
    features: dict[str, pd.DataFrame]
    whole: bool
    obstacle: Finding | None
    left_out: int

    @property
    def name(self) -> str:
        """Name the problem by its groups."""
        return " vs. ".join(self.groups)

    @property
    def labelled(self) -> pd.DataFrame:
        """Return the larvae of the problem's groups."""
        return self.larvae[self.larvae["group"].isin(self.groups)]

    def sample(self, feature_set: str) -> Sample:
        """Return one set of features of the labelled larvae, with their groups and plates."""
        larvae = self.labelled
        groups = pd.Index(self.groups).get_indexer(larvae["group"])
        return Sample(self.features[feature_set].loc[larvae.index].to_numpy(), groups, pd.factorize(larvae["plate"])[0])

    def random(self, seed: int, purpose: str) -> np.random.Generator:
        """Make a generator that gives every classifier the same draws, whatever else the study holds."""
        identity = f"{self.age:g} {self.window:g} {self.name} {purpose}"
        return np.random.default_rng([seed, zlib.crc32(identity.encode())])


def problems(cohort: Cohort, features: Features, windows: tuple[float, ...]) -> Iterator[Problem]:
    """Yield a problem for each pair of groups and one for all together, at each age and window."""
    for age, wells in cohort.by_age():
        larvae = wells.drop_duplicates("larva").set_index("larva")
        larvae = larvae[["recording", "fish", "plate", "row", "column"]].assign(group=larvae[cohort.factor])
        values = features.merge(wells[["recording", "fish", "larva"]])
        present = [group for group in cohort.groups if (larvae["group"] == group).any()]
        for window in windows:
            sets = _feature_sets(values[values["window"] == window], larvae)
            measured = larvae.loc[sets["paper"].index] if sets else larvae.iloc[:0]
            enough = tuple(group for group in present if (measured["group"] == group).sum() >= FEWEST_PER_GROUP)
            chosen = [*combinations(present, 2), *([enough] if len(enough) > 2 else [])] or [tuple(present)]
            for groups in chosen:
                left_out = larvae["group"].isin(groups).sum() - measured["group"].isin(groups).sum()
                obstacle = _obstacle(groups, enough, sets, window)
                yield Problem(age, window, groups, measured, sets, groups == enough, obstacle, int(left_out))


def _feature_sets(values: Features, larvae: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Tabulate each set for the larvae that have every feature. One that was recorded twice gets its mean."""
    if values.empty:
        return {}
    wide = values.pivot_table("value", "larva", ["set", "feature"], sort=False).reindex(larvae.index)
    usual = wide[larvae["group"] != ""].notna().mean() >= 0.5  # a plate may stray from the schedule
    wide = wide.loc[:, usual].dropna()
    sets = {name: wide[name] for name in ("paper", "profile") if name in wide}
    if len(sets) < 2 or LEVEL not in sets["profile"] or len(sets["profile"].columns) < 2:
        return {}
    return {name: table[sorted(table, key=LEVEL.__eq__)] for name, table in sets.items()}


def _obstacle(
    groups: tuple[str, ...], enough: tuple[str, ...], sets: dict[str, pd.DataFrame], window: float
) -> Finding | None:
    if len(groups) < 2:
        return OfClassifier.ONE_GROUP.finding()
    if not sets:
        return OfClassifier.FEW_BINS.finding(window=window)
    if few := [group for group in groups if group not in enough]:
        return OfClassifier.FEW_LARVAE.finding(groups=few, fewest=FEWEST_PER_GROUP)
    return OfClassifier.ALL_ALIKE.finding() if (sets["paper"].nunique() == 1).all() else None

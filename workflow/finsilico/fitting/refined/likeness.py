"""How far twins are from their recording, judged from positions alone.

The distance in an observable is the Kolmogorov-Smirnov statistic between the recording's values and those of the pooled
twins: 0 is alike and 1 is disjoint. The score is the mean distance over the main observables.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from finsilico.core.tracks import Tracks
from finsilico.fitting.refined.observables import OBSERVABLES
from finsilico.fitting.refined.target import gaps_of, observe
from finsilico.quality.glitches import without_glitches
from finsilico.tables import typed_table

Values = dict[str, np.ndarray]  # by observable, as [sample, fish]

MAIN = 1.0  # the weight in the fit from which an observable counts in the score
FEWEST = 50  # recorded values below which an observable is not judged
GOOD, POOR = 0.08, 0.15


class Judgement(NamedTuple):
    """`distances` are by source: each method's twins, and `halves`, between the recording's own two halves."""

    distances: pd.DataFrame
    verdicts: pd.DataFrame
    curves: pd.DataFrame


def recorded_values(recording: Tracks) -> Values:
    sampled = without_glitches(recording).bridged().sampled()
    return observe(sampled, gaps_of(sampled))


def twin_values(twins: Tracks, recording: Tracks) -> Values:
    """The twins' values one after another, each with the recording's gaps."""
    gaps, sampled = gaps_of(without_glitches(recording).bridged().sampled()), twins.sampled()
    each = [observe(replace(sampled, positions=tank[None, :, : len(gaps)]), gaps) for tank in sampled.positions]
    return {name: np.concatenate([values[name] for values in each]) for name in each[0]}


def _distance(recorded: np.ndarray, other: np.ndarray) -> float:
    recorded, other = recorded[np.isfinite(recorded)], other[np.isfinite(other)]
    if len(recorded) < FEWEST:
        return np.nan
    return float(ks_2samp(recorded, other, method="asymp").statistic) if len(other) else 1.0


def distances(recorded: Values, other: Values) -> pd.DataFrame:
    """A row per observable that can be judged, and one for the score. Each fish is compared with its own twin."""
    rows = []
    for name, values in recorded.items():
        label, pooled, each_fish, _ = OBSERVABLES[name]
        group = values.shape[1] > 1
        if pooled or not group:
            rows.append((label, _distance(values, other[name]), pooled >= MAIN))
        if each_fish and group:
            each = pd.Series(list(map(_distance, values.T, other[name].T)))
            rows.append((f"each fish's {label}", each.mean(), each_fish >= MAIN))
    table = pd.DataFrame(rows, columns=["observable", "distance", "scored"]).dropna()
    score = pd.DataFrame([("score", table.loc[table["scored"], "distance"].mean(), False)], columns=table.columns)
    return pd.concat([score, table], ignore_index=True)


def _verdict(table: pd.DataFrame | None) -> tuple[float, str, str]:
    """The score, a word for it, and a sentence."""
    if table is None:
        return np.nan, "failed", "The fit failed, so there are no twins."
    found = table.set_index("observable")
    score, main = found["distance"]["score"], found.loc[found["scored"], "distance"]
    if np.isnan(score):
        return score, "not judged", "The recording is too short to compare with its twins."
    unlike = ", ".join(main[main > POOR].sort_values(ascending=False).index[:3])
    detail = f" They differ most in: {unlike}." if unlike else ""
    if score > POOR:
        return score, "poor", f"These twins do not swim like the recorded fish, so do not rely on them.{detail}"
    if score > GOOD:
        return score, "fair", f"These twins swim roughly like the recorded fish.{detail}"
    return score, "good", f"These twins swim like the recorded fish.{detail}"


def _curves(values: Mapping[str, Values]) -> pd.DataFrame:
    """The quantiles of each main observable, by source."""
    shares = np.linspace(0.005, 0.995, 100)
    rows = [
        (source, OBSERVABLES[name].label, share, quantile)
        for source, found in values.items()
        for name, each in found.items()
        if max(OBSERVABLES[name].pooled, OBSERVABLES[name].each_fish) >= MAIN and np.isfinite(each).sum() >= FEWEST
        for share, quantile in zip(shares, np.nanquantile(each, shares), strict=True)
    ]
    return typed_table(rows, {"source": "str", "observable": "str", "share": "float", "value": "float"})


def judge(name: str, recording: Tracks, twins: Mapping[str, Tracks | None]) -> Judgement:
    recorded = recorded_values(recording)
    first, second = ({key: np.array_split(values, 2)[half] for key, values in recorded.items()} for half in (0, 1))
    virtual = {method: twin_values(tracks, recording) for method, tracks in twins.items() if tracks}
    found = {"halves": distances(first, second)} | {key: distances(recorded, each) for key, each in virtual.items()}
    rows = [(method, *_verdict(found.get(method)), found["halves"]["distance"].iloc[0]) for method in twins]
    tables = (
        pd.concat(found, names=["source"]).reset_index("source"),
        typed_table(rows, {"method": "str", "score": "float", "verdict": "str", "note": "str", "halves": "float"}),
        _curves({"recorded": recorded, "first half": first, "second half": second} | virtual),
    )
    for table in tables:
        table.insert(0, "recording", name)
    return Judgement(*tables)

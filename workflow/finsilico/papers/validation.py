"""The first experiment of Mwaffo et al. 2017: virtual fish against recorded ones, measure by measure."""

import json
from collections.abc import Iterator

import pandas as pd

from finsilico.core.findings import Findings
from finsilico.core.measurements import TrialValues
from finsilico.errors import InputError
from finsilico.stats.compare import kruskal
from finsilico.virtual.notes import OfExperiment
from finsilico.virtual.results import ExperimentResults, OfScenario, VirtualTrials
from finsilico.virtual.tanks import values_of


class Agreement(OfScenario):
    """The Kruskal-Wallis test of the first repeat, beside the difference (virtual less recorded) and its interval.

    `unlike` has the ways in which the virtual trials were not like the recorded ones.
    """

    method: str
    reading: str
    metric: str
    virtual: float
    least_over_repeats: float
    greatest_over_repeats: float
    recorded: float
    n: int
    n_recorded: int
    difference: float
    low: float
    high: float
    statistic: float
    p: float
    findings: Findings
    unlike: Findings


def recordings_behind(results: ExperimentResults) -> list[str]:
    """Name the recordings from whose fits the virtual fish were drawn."""
    return list(dict.fromkeys(name for names in results.arms["recordings"] for name in json.loads(names)))


def _against(virtual: VirtualTrials, recorded: TrialValues) -> dict[str, object]:
    if recorded.empty:
        return {"n_recorded": 0}
    both = pd.concat([recorded.assign(source="recorded"), virtual.assign(source="virtual")])
    (test,) = kruskal(both, "source", ["recorded", "virtual"]).to_dict("records")
    return test | {"recorded": recorded["value"].mean(), "n_recorded": len(recorded)}


def _rows(results: ExperimentResults, recorded: TrialValues) -> Iterator[dict[str, object]]:
    for arm in results.arms.itertuples():
        scenario = results.where("scenario", arm.scenario)
        trials, notes = scenario.trials[scenario.trials["arm"] == arm.arm], scenario.notes["findings"]
        unlike = tuple(note for (note,) in notes if note.kind in (OfExperiment.TANK, OfExperiment.DURATION))
        for metric in trials["metric"].unique():
            virtual, own = values_of(trials, metric), values_of(recorded, metric)
            means, first = virtual.groupby("repeat")["value"].mean(), virtual[virtual["repeat"] == 0]
            yield _against(first, own[own["recording"].isin(json.loads(arm.recordings))].dropna(subset="value")) | {
                **{"scenario": arm.scenario, "method": arm.method, "reading": arm.scaling, "metric": metric},
                **{"virtual": means[0], "least_over_repeats": means.min(), "greatest_over_repeats": means.max()},
                **{"n": len(first), "unlike": unlike},
            }


def agreement(results: ExperimentResults, recorded: TrialValues) -> Agreement:
    """Compare each arm's virtual fish with the recorded ones behind them."""
    if results.arms["depth"].isna().any():
        raise InputError("`paper: validation` needs fish that swim in 3D.")
    return Agreement.of(_rows(results, recorded))

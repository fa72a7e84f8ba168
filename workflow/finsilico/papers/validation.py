"""The first experiment of Mwaffo et al. 2017: virtual fish against recorded ones, measure by measure."""

import json
from collections.abc import Iterator, Mapping

import pandas as pd

from finsilico.config.experiment import Swept
from finsilico.core.measurements import TrialValues
from finsilico.errors import InputError
from finsilico.report.text.findings import sentences
from finsilico.report.text.statistics import STATISTICS
from finsilico.stats.compare import kruskal
from finsilico.tables import read_table, typed_table
from finsilico.virtual.engine import attempt_scenarios
from finsilico.virtual.pilot import Source
from finsilico.virtual.results import ExperimentResults
from finsilico.virtual.tanks import values_of

FIGURE_TANKS = 10
COLUMNS = {
    **dict.fromkeys(["scenario", "method", "reading", "metric"], "str"),
    **dict.fromkeys(["virtual", "least_over_repeats", "greatest_over_repeats", "recorded"], "float64"),
    **dict.fromkeys(["n", "n_recorded"], "int64"),
    **dict.fromkeys(["difference", "low", "high", "statistic", "p"], "float64"),
    "note": "str",
}
NO_RECORDINGS = "There are no recorded fish to compare with."
NOT_AGREEMENT = "Finding no difference is not agreement: the true difference may lie anywhere in the interval."


def recordings_behind(results: ExperimentResults) -> list[str]:
    return list(dict.fromkeys(name for names in results.arms["recordings"] for name in json.loads(names)))


def _against(virtual: pd.DataFrame, recorded: pd.DataFrame) -> dict[str, object]:
    if recorded.empty:
        return {"n_recorded": 0, "note": NO_RECORDINGS}
    both = pd.concat([recorded.assign(source="recorded"), virtual.assign(source="virtual")])
    (test,) = kruskal(both, "source", ["recorded", "virtual"]).to_dict("records")
    found = {key: test[key] for key in ("difference", "low", "high", "statistic", "p")}
    note = sentences(test["findings"], STATISTICS) or (NOT_AGREEMENT if test["p"] >= 0.05 else "")
    return found | {"recorded": recorded["value"].mean(), "n_recorded": len(recorded), "note": note}


def _rows(results: ExperimentResults, recorded: pd.DataFrame) -> Iterator[dict[str, object]]:
    for arm in results.arms.itertuples():
        trials = results.trials[(results.trials["scenario"] == arm.scenario) & (results.trials["arm"] == arm.arm)]
        unlike = results.notes[
            (results.notes["scenario"] == arm.scenario) & results.notes["kind"].isin(["tank", "duration"])
        ]
        for metric in trials["metric"].unique():
            virtual = values_of(trials, metric)
            means, first = virtual.groupby("repeat")["value"].mean(), virtual[virtual["repeat"] == 0]
            own = values_of(recorded, metric)
            row = _against(first, own[own["recording"].isin(json.loads(arm.recordings))].dropna(subset="value"))
            yield row | {
                **{"scenario": arm.scenario, "method": arm.method, "reading": arm.scaling, "metric": metric},
                **{"virtual": means[0], "least_over_repeats": means.min(), "greatest_over_repeats": means.max()},
                **{"n": len(first), "note": " ".join(filter(None, [str(row["note"]), *unlike["note"]]))},
            }


def validate(
    scenarios: Mapping[int, Swept], source: Source, seed: int
) -> tuple[ExperimentResults, pd.DataFrame, pd.DataFrame]:
    """The virtual trials with tracks for the figures, the recorded measures, and their comparison.

    That is the Kruskal-Wallis test of the first repeat, beside the difference (virtual less recorded) and its interval.
    """
    filmed = {
        number: swept.model_copy(update={"scenario": swept.scenario.model_copy(update={"keep_tracks": FIGURE_TANKS})})
        for number, swept in scenarios.items()
    }
    results = attempt_scenarios(filmed, source, seed)
    if any(tracks.scene.dimensions != 3 for tracks in results.tracks.values()):
        raise InputError("`paper: validation` needs fish that swim in 3D.")
    recorded = read_table(source.recorded) if source.recorded else TrialValues.of()
    return results, recorded, typed_table(list(_rows(results, recorded)), COLUMNS)

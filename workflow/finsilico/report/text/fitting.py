"""The fits in words: why a fish is left out of the parameters' tests, and how good its twins are."""

import pandas as pd

from finsilico.fitting.published.exclusions import OfFit
from finsilico.fitting.refined.likeness import TwinVerdicts
from finsilico.models.parameters import PARAMETERS
from finsilico.papers.parameters import ParameterStatistics
from finsilico.report.text.findings import Wording, worded
from finsilico.report.text.statistics import STATISTICS

LEAST_ALIKE = 3  # recordings that are drawn beside their twins, besides the median one
EXCLUSIONS: Wording = {
    OfFit.SET_ASIDE: "The recording was set aside.",
    OfFit.COPY: "It has the same tracks as another recording.",
    OfFit.FROZEN: "Fish {fish} was frozen for {share:.0%} of the time, more than {most:.0%}.",
    OfFit.LITTLE_SWIMMING: "Fish {fish} swam for {seconds:.1f} s, less than {least:g} s.",
    OfFit.LITTLE_OPEN_WATER: "Fish {fish} swam for {seconds:.1f} s clear of the walls, less than {least:g} s.",
    OfFit.FAILED: "Fish {fish} could not be fitted.",
    OfFit.AT_A_BOUND: lambda fish, parameters, **_: f"Fish {fish} has {' and '.join(parameters)} at a bound.",
}
LIKENESS = {
    "failed": "The fit failed, so there are no twins.",
    "not judged": "The recording is too short to compare with its twins.",
    "poor": "These twins do not swim like the recorded fish, so do not rely on them.",
    "fair": "These twins swim roughly like the recorded fish.",
    "good": "These twins swim like the recorded fish.",
}


def worded_verdicts(verdicts: TwinVerdicts) -> pd.DataFrame:
    """Return twin-verdicts.parquet, which has a `note` in the place of `unlike`."""
    notes = [
        LIKENESS[row.verdict] + f" They differ most in: {', '.join(row.unlike)}." * bool(row.unlike)
        for row in verdicts.itertuples()
    ]
    return verdicts.assign(unlike=pd.array(notes, dtype="str")).rename(columns={"unlike": "note"})


def featured(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Return the verdicts on the refined twins if there are any, or else on the published; the least alike first."""
    refined = verdicts[verdicts["method"] == "refined"]
    rows = refined if len(refined) else verdicts
    ranks = rows["score"].mask(rows["verdict"] == "failed", float("inf"))
    return rows.loc[ranks.sort_values(ascending=False, kind="stable").index]


def typical_and_worst(verdicts: pd.DataFrame) -> list[str]:
    """Return the recording whose featured twins have the median score, and then the few that are least alike."""
    scored = list(featured(verdicts).dropna(subset="score")["recording"])
    return list(dict.fromkeys(scored[(len(scored) - 1) // 2 :][:1] + scored))[: 1 + LEAST_ALIKE]


def described(summary: pd.DataFrame) -> pd.DataFrame:
    """Add each parameter's symbol, unit and meaning to a table."""
    declared = [PARAMETERS[name] for name in summary["parameter"]]
    columns = {key: pd.array([getattr(one, key) for one in declared], "str") for key in ("symbol", "unit", "meaning")}
    return summary.assign(**columns)


def parameter_tables(found: ParameterStatistics) -> dict[str, pd.DataFrame]:
    """Return the tables of the published parameters' statistics as users get them, by name."""
    return {
        "exclusions": worded(found.exclusions, EXCLUSIONS, "reason"),
        "trials": found.trials,
        "summary": described(found.summary),
        "anova": worded(found.anova, STATISTICS),
        "tukey": worded(found.tukey, STATISTICS),
    }

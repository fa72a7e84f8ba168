"""The verdicts on the papers' claims in words."""

import pandas as pd

from finsilico.papers.verdicts import OfClaim, Verdicts
from finsilico.report.text.findings import Wording, sentence, worded

SHORTFALLS: Wording = {
    OfClaim.FEW_TRIALS: "This study holds only {used} of the {public} public trials.",
    OfClaim.CUT_TRIALS: "This study uses only part of each trial.",
    OfClaim.CHANGED: "This run changed the paper's experiment.",
}
REASONS: Wording = {
    **SHORTFALLS,
    OfClaim.LACKING: lambda what, **_: f"Lacking: {what or 'the experiment, which was not run.'}",
    OfClaim.TOO_LITTLE: "With less data than the paper had, this result says nothing either way.",
    OfClaim.UNSUPPORTED: "These data cannot support the test.",
}


def worded_claims(claims: Verdicts) -> pd.DataFrame:
    """Return claims.parquet, in which each claim names its reading."""
    texts = claims["claim"].mask(claims["reading"] != "", claims["claim"] + " (" + claims["reading"] + ")")
    return worded(claims.assign(claim=texts), REASONS, "reason")


def shortfalls(claims: Verdicts) -> list[str]:
    """Say how the data behind our values fall short of the papers'."""
    found = (one for findings in claims.loc[claims["seeds"] > 0, "findings"] for one in findings)
    return list(dict.fromkeys(sentence(one, SHORTFALLS) for one in found if one.kind in SHORTFALLS))

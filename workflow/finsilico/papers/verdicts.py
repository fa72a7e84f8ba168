"""The rule that gives each claim its verdict. It is the same for all claims; docs/claims.md states it in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, BeforeValidator

from finsilico.tables import typed_table

ALPHA = 0.05  # as in the papers
TOLERANCE = 0.10  # of the published number

Verdict = Literal["reproduced", "same direction", "differs", "not testable"]
COLUMNS = {
    **dict.fromkeys(["paper", "place", "claim", "reading", "about", "quantity"], "str"),
    "published": "float",
    "published_p": "str",
    **dict.fromkeys(["ours", "low", "high", "p"], "float"),
    "seeds": "int64",
    **dict.fromkeys(["verdict", "reason", "remark"], "str"),
}
UNSUPPORTED = "These data cannot support the test."
TOO_LITTLE = "With less data than the paper had, this result says nothing either way."


class Claim(BaseModel):
    """A row of resources/claims.tsv. `key` names the findings that test it, and `lacking` what it takes to get them."""

    paper: str
    place: str
    about: Literal["fish", "model", "table"]
    claim: str
    expect: Literal["value", "count", "rise", "fall", "effect", "no effect"]
    quantity: str = ""
    published: Annotated[float, BeforeValidator(lambda cell: cell or nan)] = nan
    published_p: str = ""
    key: str = ""
    lacking: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Replication:
    """Our value for one seed, with the p-value of its test if it has one.

    `sign` is that of the effect, where `value` has none of its own. A `reading` is one of several ways to read the
    paper. `partial` says how the data fall short of the paper's, and `simulated` that no real fish is behind them.
    """

    key: str
    value: float
    p: float = nan
    sign: float = 1.0
    reading: str = ""
    partial: str = ""
    simulated: bool = True


def read_claims(path: Path) -> list[Claim]:
    rows = pd.read_csv(path, sep="\t", comment="#", dtype=str, keep_default_na=False)
    return [Claim.model_validate(row) for row in rows.to_dict("records")]


def _most(conditions: Iterable[bool]) -> bool:
    held = list(conditions)
    return sum(held) > len(held) / 2


def _matches(claim: Claim, values: Sequence[float]) -> bool:
    if claim.expect == "count":
        return median(values) == claim.published
    near = abs(median(values) - claim.published) <= TOLERANCE * abs(claim.published)
    return near or min(values) <= claim.published <= max(values)  # the paper's number is one seed's too


def _agrees(claim: Claim, finding: Replication) -> bool:
    """Whether one seed leads to the paper's conclusion."""
    found, signed = isnan(finding.p) or finding.p < ALPHA, finding.value * finding.sign
    conclusions = {"effect": found, "no effect": not found, "rise": found and signed > 0, "fall": found and signed < 0}
    return conclusions[claim.expect]


def verdict(claim: Claim, findings: Sequence[Replication]) -> Verdict:
    if not findings:
        return "not testable"
    partial, matches = bool(findings[0].partial), _matches(claim, [finding.value for finding in findings])
    if claim.expect in ("value", "count"):
        return "not testable" if partial else "reproduced" if matches else "differs"
    if partial and not _most(finding.p < ALPHA for finding in findings):
        return "not testable"
    if not _most(_agrees(claim, finding) for finding in findings):
        return "differs"
    return "reproduced" if not partial and (matches or isnan(claim.published)) else "same direction"


def _row(claim: Claim, reading: str, findings: Sequence[Replication]) -> dict[str, object]:
    valued = [finding for finding in findings if not isnan(finding.value)]
    found, values = verdict(claim, valued), pd.Series([finding.value for finding in valued], dtype=float)
    reason = findings[0].partial if findings else f"Lacking: {claim.lacking or 'the experiment, which was not run.'}"
    if findings and found == "not testable":
        reason = f"{reason} {TOO_LITTLE if valued else UNSUPPORTED}".strip()
    spread = {"low": values.min(), "high": values.max()} if len(values) > 1 else {}
    ours = {"ours": values.median(), "p": median([one.p for one in valued] or [nan]), "seeds": len(values)} | spread
    text = f"{claim.claim} ({reading})" if reading else claim.claim
    return claim.model_dump() | ours | {"claim": text, "reading": reading, "verdict": found, "reason": reason}


def judge(claims: Iterable[Claim], findings: Sequence[Replication]) -> pd.DataFrame:
    """A row for each claim and reading. Simulated findings never bear on a claim about real fish."""
    rows = []
    for claim in claims:
        own = [one for one in findings if one.key == claim.key and not (one.simulated and claim.about == "fish")]
        for reading in dict.fromkeys(one.reading for one in own) or [""]:
            rows.append(_row(claim, reading, [one for one in own if one.reading == reading]))
    return typed_table(rows, COLUMNS)

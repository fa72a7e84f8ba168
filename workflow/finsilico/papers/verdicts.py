"""The rule that gives each claim its verdict. It is the same for all claims; docs/claims.md states it in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import auto
from math import isnan, nan
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, BeforeValidator

from finsilico.core.findings import Findings, Kind
from finsilico.tables import Table

ALPHA = 0.05  # as in the papers
TOLERANCE = 0.10  # of the published number

Verdict = Literal["reproduced", "same direction", "differs", "not testable"]


class OfClaim(Kind):
    """How our data fall short of the paper's, and why a claim cannot be tested."""

    FEW_TRIALS = auto()
    CUT_TRIALS = auto()
    CHANGED = auto()
    LACKING = auto()
    TOO_LITTLE = auto()
    UNSUPPORTED = auto()


class Verdicts(Table):
    """A row for each claim and reading. `ours` is the median over the seeds, and `low` and `high` their range."""

    paper: str
    place: str
    claim: str
    reading: str
    about: str
    quantity: str
    published: float
    published_p: str
    ours: float
    low: float
    high: float
    p: float
    seeds: int
    verdict: Verdict
    findings: Findings
    remark: str


class Claim(BaseModel):
    """A row of resources/claims.tsv. `key` names the replications that test it, and `lacking` what they take."""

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
    paper. `shortfall` says how the data fall short of the paper's, and `simulated` that no real fish is behind them.
    """

    key: str
    value: float
    p: float = nan
    sign: float = 1.0
    reading: str = ""
    shortfall: Findings = ()
    simulated: bool = True


def read_claims(path: Path) -> list[Claim]:
    """Read resources/claims.tsv."""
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


def _agrees(claim: Claim, one: Replication) -> bool:
    """Say whether one seed leads to the paper's conclusion."""
    found, signed = isnan(one.p) or one.p < ALPHA, one.value * one.sign
    conclusions = {"effect": found, "no effect": not found, "rise": found and signed > 0, "fall": found and signed < 0}
    return conclusions[claim.expect]


def verdict(claim: Claim, seeds: Sequence[Replication]) -> Verdict:
    """Judge one reading of a claim by our value at each seed."""
    if not seeds:
        return "not testable"
    partial, matches = bool(seeds[0].shortfall), _matches(claim, [one.value for one in seeds])
    if claim.expect in ("value", "count"):
        return "not testable" if partial else "reproduced" if matches else "differs"
    if partial and not _most(one.p < ALPHA for one in seeds):
        return "not testable"
    if not _most(_agrees(claim, one) for one in seeds):
        return "differs"
    return "reproduced" if not partial and (matches or isnan(claim.published)) else "same direction"


def _row(claim: Claim, reading: str, seeds: Sequence[Replication]) -> dict[str, object]:
    valued = [one for one in seeds if not isnan(one.value)]
    found, values = verdict(claim, valued), pd.Series([one.value for one in valued], dtype=float)
    findings = seeds[0].shortfall if seeds else (OfClaim.LACKING.finding(what=claim.lacking),)
    if seeds and found == "not testable":
        findings += ((OfClaim.TOO_LITTLE if valued else OfClaim.UNSUPPORTED).finding(),)
    spread = {"low": values.min(), "high": values.max()} if len(values) > 1 else {}
    ours = {"ours": values.median(), "p": median([one.p for one in valued] or [nan]), "seeds": len(values)} | spread
    return claim.model_dump() | ours | {"reading": reading, "verdict": found, "findings": findings}


def judge_claims(claims: Iterable[Claim], replications: Sequence[Replication]) -> Verdicts:
    """Judge each claim under each reading. Simulated replications never bear on a claim about real fish."""
    rows = []
    for claim in claims:
        own = [one for one in replications if one.key == claim.key and not (one.simulated and claim.about == "fish")]
        for reading in dict.fromkeys(one.reading for one in own) or [""]:
            rows.append(_row(claim, reading, [one for one in own if one.reading == reading]))
    return Verdicts.of(rows)

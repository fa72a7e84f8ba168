"""The papers' claims beside our values."""

from collections.abc import Iterator
from typing import Any, get_args

import pandas as pd

from finsilico.papers.verdicts import ALPHA, TOLERANCE, Verdict, Verdicts
from finsilico.report.pages.page import Badge, Element, Fold, HtmlTable, Mood, Paragraph, Section, Subheading, table
from finsilico.report.text.claims import REASONS, shortfalls
from finsilico.report.text.findings import worded
from finsilico.report.text.phrases import counted, listed, number, p_text, when, with_span

MOODS: dict[str, Mood] = dict(zip(get_args(Verdict), ("good", "fair", "bad", "neutral"), strict=True))
PAPERS = {
    "Mwaffo 2017": "Mwaffo, Butail and Porfiri 2017: one fish in 3D",
    "Tuqan 2021": "Tuqan and Porfiri 2021: groups under caffeine",
    "Gao 2016": "Gao et al. 2016: larval strains",
}
RULE = (
    f"One rule gives every verdict. A number is reproduced if ours is within {TOLERANCE:.0%} of it, or if it lies "
    f"within our range over seeds; a count must be exact. A test has the same direction if most of our seeds reach the "
    f"paper's conclusion at α = {ALPHA}, and is reproduced if its statistic, where one is printed, matches too. "
    "Simulated recordings never test a claim about real fish."
)


def tally(claims: Verdicts) -> str:
    """Count the verdicts, as in "3 checks: 2 reproduced and 1 different"."""
    counts = claims["verdict"].value_counts()
    words = {"same direction": "in the same direction", "differs": "different"}
    found = listed(f"{counts[one]} {words.get(one, one)}" for one in MOODS if one in counts)
    return f"{counted(len(claims), 'check')}: {found}"


def _with_p(value: str, p: str) -> str:
    return ", ".join(filter(None, [value, p.replace(" ", "\N{NO-BREAK SPACE}")]))


def _published(row: Any) -> str:
    value, p = when(pd.notna(row.published), f"{row.published:g}".replace("-", "−")), row.published_p
    return _with_p(value, when(p, f"p {p}" if p.startswith("<") else f"p = {p}"))


def _ours(row: Any) -> str:
    return when(row.seeds, _with_p(with_span(row.ours, row.low, row.high), when(pd.notna(row.p), p_text(row.p, ".3f"))))


def _claims(rows: Verdicts) -> HtmlTable:
    columns = {
        "Claim": [f"{row.claim} ({row.place})" for row in rows.itertuples()],
        "Verdict": [Badge(one, MOODS[one]) if one != "not testable" else "" for one in rows["verdict"]],
        "Quantity": rows["quantity"],
        "Paper": map(_published, rows.itertuples()),
        "Ours": map(_ours, rows.itertuples()),
    }
    spread = f"Ours is the median, with the range, over {number(rows['seeds'].max())} seeds where it is random."
    return table(when(rows["low"].notna().any(), spread), columns, rows["remark"])


def _of_paper(rows: Verdicts) -> Iterator[Element]:
    """Tabulate a paper's claims. Each reading has its own table, so that no one picks the better verdict of two."""
    tested, untested = rows[rows["verdict"] != "not testable"], rows[rows["verdict"] == "not testable"]
    plain, read = tested[tested["reading"] == ""], tested[tested["reading"] != ""]
    yield _claims(plain)
    if len(read):
        yield Paragraph("The other claims depend on how an ambiguous equation is read, so each is checked twice.")
    for reading, alike in read.groupby("reading", sort=False):
        yield Fold(f"With the {reading}, {tally(alike)}", [_claims(alike)])
    for reason, alike in worded(untested, REASONS, "reason").groupby("reason", sort=False):
        yield Fold(f"{len(alike)} not testable. {reason}", [_claims(alike)])


def claims_section(claims: Verdicts) -> Section:
    """Make the section that sets each paper's claims beside our values."""
    elements: list[Element] = [Paragraph(RULE, "aside")]
    for reason in shortfalls(claims):
        elements.append(Paragraph(f"{reason} No claim that rests on it can count as reproduced.", "caution"))
    for paper, rows in claims.groupby("paper", sort=False):
        elements += [Subheading(PAPERS[str(paper)]), Paragraph(f"{tally(rows)}."), *_of_paper(rows)]
    return Section("Published claims", elements)

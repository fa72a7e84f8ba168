"""The front page of the default job: its reports, and how much of the papers it reproduces."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from finsilico import __version__
from finsilico.report.pages.claims import PAPERS, claims_section, tally
from finsilico.report.pages.page import Block, Bullets, Cards, Fold, Link, Page, Section, Text
from finsilico.report.text.phrases import table

DESCRIPTION = "From tracked zebrafish to calibrated virtual fish, and experiments on them."
EXAMPLES = "The example studies are simulated. They are no evidence about real fish."


def _card(report: Path) -> tuple[Link, str]:
    (description,) = re.findall('<meta name="description" content="(.*)">', report.read_text(encoding="utf-8"))
    return Link(report.parent.name, f"{report.parent.name}/{report.name}"), html.unescape(description)


def _counterparts(rows: pd.DataFrame) -> list[Block]:
    counts = rows["status"].value_counts()
    missing = f" This run did not make the other {counts['missing']}." if "missing" in counts else ""
    blocks: list[Block] = [
        Text(
            f"Of the papers' {len(rows)} numbered figures and tables, {counts.get('generated', 0)} have a counterpart "
            f"here, and {counts.get('impossible', 0)} cannot have one, for the reason given.{missing}"
        )
    ]
    for paper, own in rows.groupby("paper", sort=False):
        files = [Link(Path(row.file).name, row.file) if row.file else "none" for row in own.itertuples()]
        columns = {"In the paper": own["item"], "Shows": own["shows"], "Ours": files}
        blocks.append(Fold(PAPERS[str(paper)], [table("", columns, own["note"])]))
    return blocks


def front_page(reports: Sequence[Path], claims: pd.DataFrame, counterparts: pd.DataFrame, seed: int) -> Page:
    by_paper = [f"{PAPERS[str(paper)]} ({tally(rows)})" for paper, rows in claims.groupby("paper", sort=False)]
    first: list[Block] = [
        Text("Open a report to see what finsilico makes of a study or an experiment.", "lead"),
        Cards(list(map(_card, reports))),
        Text("This run also checked the quantitative claims of the three papers on which finsilico is built:"),
        Bullets(by_paper),
        Text("Where a claim cannot be tested, the tables below say which data it lacks."),
    ]
    files = [
        (Link("claims.parquet", "claims.parquet"), "Each claim with our value and its verdict."),
        (Link("counterparts.parquet", "counterparts.parquet"), "Each figure and table of the papers with ours."),
    ]
    sections = [
        Section("Start here", first),
        claims_section(claims),
        Section("Figures and tables", _counterparts(counterparts)),
        Section("Provenance", [Text(f"Made by finsilico {__version__} with seed {seed}."), Cards(files)]),
    ]
    return Page("The default job", "finsilico", DESCRIPTION, EXAMPLES, sections)

"""The front page of the default job: its reports, and how much of the papers it reproduces."""

from collections.abc import Mapping
from pathlib import Path

from finsilico import __version__
from finsilico.papers.verdicts import Verdicts
from finsilico.report.captions import Counterparts
from finsilico.report.pages.claims import PAPERS, claims_section, tally
from finsilico.report.pages.page import Bullets, Cards, Element, Fold, Link, Page, Paragraph, Section, table

DESCRIPTION = "From tracked zebrafish to calibrated virtual fish, and experiments on them."
EXAMPLES = "The example studies are simulated. They are no evidence about real fish."


def _counterparts(rows: Counterparts) -> list[Element]:
    counts = rows["status"].value_counts()
    missing = f" This run did not make the other {counts['missing']}." if "missing" in counts else ""
    found = f"{counts.get('generated', 0)} have a counterpart here, and {counts.get('impossible', 0)} cannot have one"
    text = f"Of the papers' {len(rows)} numbered figures and tables, {found}, for the reason given.{missing}"
    elements: list[Element] = [Paragraph(text)]
    for paper, own in rows.groupby("paper", sort=False):
        files = [Link(Path(row.file).name, row.file) if row.file else "none" for row in own.itertuples()]
        columns = {"In the paper": own["item"], "Shows": own["shows"], "Ours": files}
        elements.append(Fold(PAPERS[str(paper)], [table("", columns, own["note"])]))
    return elements


def front_page(reports: Mapping[str, str], claims: Verdicts, counterparts: Counterparts, seed: int) -> Page:
    """Make the page that leads to the `reports`, each given by its name with a line about it."""
    by_paper = [f"{PAPERS[str(paper)]} ({tally(rows)})" for paper, rows in claims.groupby("paper", sort=False)]
    first: list[Element] = [
        Paragraph("Open a report to see what finsilico makes of a study or an experiment.", "lead"),
        Cards([(Link(name, f"{name}/report.html"), about) for name, about in reports.items()]),
        Paragraph("This run also checked the quantitative claims of the three papers on which finsilico is built:"),
        Bullets(by_paper),
        Paragraph("Where a claim cannot be tested, the tables below say which data it lacks."),
    ]
    files = [
        (Link("claims.parquet", "claims.parquet"), "Each claim with our value and its verdict."),
        (Link("counterparts.parquet", "counterparts.parquet"), "Each figure and table of the papers with ours."),
    ]
    sections = [
        Section("Start here", first),
        claims_section(claims),
        Section("Figures and tables", _counterparts(counterparts)),
        Section("Provenance", [Paragraph(f"Made by finsilico {__version__} with seed {seed}."), Cards(files)]),
    ]
    return Page("The default job", "finsilico", DESCRIPTION, EXAMPLES, sections)

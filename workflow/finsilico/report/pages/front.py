"""The front page of the default job: one study from answer to next experiment, then the papers' results."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from finsilico import __version__
from finsilico.config.study import SwimmingStudy
from finsilico.papers.verdicts import Verdicts
from finsilico.report.captions import Counterparts
from finsilico.report.pages import sample_size, twins
from finsilico.report.pages.answer import answer
from finsilico.report.pages.claims import PAPERS, claims_section, tally
from finsilico.report.pages.page import (
    Bullets,
    Cards,
    Element,
    Fold,
    Link,
    Page,
    Paragraph,
    Picture,
    Section,
    Subheading,
    table,
)
from finsilico.report.pages.results import Results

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


def _figure(results: Results, topic: str, pattern: str) -> list[Picture]:
    """Embed the first such figure of a report, with its links leading from the front page."""
    pictures = map(results.picture, results.figure_files(topic, pattern)[:1])
    return [
        replace(one, files=[Link(file.text, f"{results.folder.name}/{file.path}") for file in one.files])
        for one in pictures
    ]


def lead_sections(folder: Path, study: SwimmingStudy, plan: str | None) -> list[Section]:
    """Give a study's answer, its twins and the sample size of the experiment `plan`, in words and then in figures."""
    found = Results(folder / study.name, [])
    headline, *sentences = answer(found, study.analysis.alpha)
    recordings = f"{len(study.recordings)} {'simulated ' * study.simulated}recordings"
    words: list[Element] = [
        Subheading(f"What did the study of {recordings} find?"),
        headline,
        Fold("Each comparison in words", sentences),
        Subheading("Do its virtual fish swim like the recorded ones?"),
        twins.summary(found.table("statistics/twin-verdicts")),
    ]
    links = [(Link("The study's report", f"{study.name}/report.html"), "Statistics, quality checks and virtual fish.")]
    figures = [*_figure(found, "assay", "primary"), *_figure(found, "likeness", "twins-*")]
    if plan:
        planned = Results(folder / plan, [])
        words += [Subheading("How many animals does the next experiment need?"), *sample_size.answer(planned)]
        links.append((Link("The plan's report", f"{plan}/report.html"), "Power at each size, and its assumptions."))
        figures += _figure(planned, "power", "*")
    return [Section("Start here", [*words, Cards(links)]), Section("In figures", figures)]


def front_page(
    lead: list[Section], reports: Mapping[str, str], claims: Verdicts, counterparts: Counterparts, seed: int
) -> Page:
    """Make the page that opens with `lead`, and links to the `reports`, given by name with a line about each."""
    by_paper = [f"{PAPERS[str(paper)]} ({tally(rows)})" for paper, rows in claims.groupby("paper", sort=False)]
    others: list[Element] = [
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
        *lead,
        Section("All reports", others),
        claims_section(claims),
        Section("Figures and tables", _counterparts(counterparts)),
        Section("Provenance", [Paragraph(f"Made by finsilico {__version__} with seed {seed}."), Cards(files)]),
    ]
    return Page("The default job", "finsilico", DESCRIPTION, EXAMPLES, sections)

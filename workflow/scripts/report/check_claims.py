"""Sets the papers' claims beside the default job's results, and writes its front page."""

from pathlib import Path

from finsilico.config.study import SwimmingStudy
from finsilico.papers.replications import OF_EXPERIMENTS, of_models, of_printed_accuracies
from finsilico.papers.verdicts import OfClaim, judge_claims, read_claims
from finsilico.report.captions import counterparts
from finsilico.report.pages.front import front_page, lead_sections
from finsilico.report.pages.page import write_page
from finsilico.report.text.claims import worded_claims
from finsilico.tables import write_table


def main(
    published: Path,
    listing: Path,
    accuracies: Path,
    experiments: list[Path],
    parameters: list[Path],
    descriptions: list[Path],
    templates: list[Path],
    study: SwimmingStudy | None,
    plan: str | None,
    overridden: list[str],
    seed: int,
    claims: Path,
    drawn: Path,
    page: Path,
) -> None:
    found = [*of_models(parameters), *of_printed_accuracies(accuracies)]
    for folder in (trials.parent for trials in experiments):
        found += OF_EXPERIMENTS[folder.name](folder, (OfClaim.CHANGED.finding(),) * (folder.name in overridden))
    reports = {path.parents[1].name: path.read_text("utf-8") for path in descriptions}
    examples = sorted(reports, key=lambda name: bool(study and name == study.name))  # the others are like the papers'
    folders = [*(trials.parent for trials in experiments), *(page.parent / name for name in examples)]
    verdicts, answered = judge_claims(read_claims(published), found), counterparts(listing, page.parent, folders)
    write_table(worded_claims(verdicts), claims)
    write_table(answered, drawn)
    lead = lead_sections(page.parent, study, plan) if study else []
    write_page(front_page(lead, reports, verdicts, answered, seed), page)

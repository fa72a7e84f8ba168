"""Judge the papers' claims by the default job's results, and write its front page."""

from pathlib import Path

from finsilico.papers import replications as findings
from finsilico.papers.counterparts import counterparts
from finsilico.papers.verdicts import judge, read_claims
from finsilico.pipeline.jobs import run
from finsilico.report.pages.front import front_page
from finsilico.report.pages.page import write_page
from finsilico.tables import write_table


def main(
    published: Path, listing: Path, accuracies: Path, experiments: list[Path], parameters: list[Path],
    reports: list[Path], templates: list[Path], overridden: list[str], seed: int,
    claims: Path, drawn: Path, page: Path,
) -> None:  # fmt: skip
    found = [*findings.of_models(parameters), *findings.of_printed_accuracies(accuracies)]
    for folder in (trials.parent for trials in experiments):
        found += findings.OF_EXPERIMENTS[folder.name](folder, findings.CHANGED if folder.name in overridden else "")
    folders = [*(trials.parent for trials in experiments), *(report.parent for report in reports)]
    verdicts, answered = judge(read_claims(published), found), counterparts(listing, page.parent, folders)
    write_table(verdicts, claims)
    write_table(answered, drawn)
    write_page(front_page(reports, verdicts, answered, seed), page)


if __name__ == "__main__":
    run(main)

"""Writes the report of one study."""

from pathlib import Path

from finsilico.config.study import Study
from finsilico.pipeline.jobs import run
from finsilico.report.pages.page import write_page
from finsilico.report.pages.results import Results
from finsilico.report.pages.study import study_page


def main(results: list[Path], templates: list[Path], study: Study, seed: int, page: Path, description: Path) -> None:
    write_page(study_page(Results(page.parent, results), study, seed), page, description)


if __name__ == "__main__":
    run(main)

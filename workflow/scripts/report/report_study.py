"""Writes the report of one study."""

from pathlib import Path

from finsilico.config.study import Study, SwimmingStudy
from finsilico.report.pages.page import write_page
from finsilico.report.pages.results import Results
from finsilico.report.pages.study import study_page


def main(results: list[Path], templates: list[Path], study: Study, seed: int, page: Path, description: Path) -> None:
    found = Results(page.parent, results)
    write_page(study_page(found, study, seed), page, description)
    if isinstance(study, SwimmingStudy) and not found.has("parameters.parquet"):
        print(f"The assay's report is ready: {page.resolve()}")

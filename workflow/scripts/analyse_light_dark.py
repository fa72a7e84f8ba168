"""Compares the groups of a larval study in the light-dark assay, and writes its workbook."""

from pathlib import Path

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.figures import FigureSettings
from finsilico.pipeline.jobs import run
from finsilico.report.figures.larval_assay import light_dark_plots
from finsilico.report.figures.style import save
from finsilico.report.text.classification import with_classification
from finsilico.report.workbook.larvae import measure_sheets
from finsilico.report.workbook.writing import write_workbook
from finsilico.stats.cohort import read_cohort
from finsilico.stats.light_dark import assays, joined, quantities
from finsilico.tables import read_table, write_table


def main(
    larvae: Path,
    metrics: Path,
    settings: AnalysisSettings,
    style: FigureSettings,
    simulated: bool,
    workbook: Path,
    figures: Path,
    **paths: Path,
) -> None:
    """`paths` holds the tables of statistics to write, and further tables to copy into the workbook."""
    cohort, values = read_cohort(larvae), read_table(metrics)
    found = list(assays(cohort, values, settings))
    tables = joined(found)
    copied = {name: read_table(path) for name, path in paths.items() if name not in tables}
    if cohort.classify:
        tables["summary"] = with_classification(tables["summary"], copied["intervals"])
    for name, table in tables.items():
        write_table(table, paths[name], alpha=settings.alpha, simulated=simulated)
    sheets = measure_sheets(cohort, values, found) | tables | copied
    write_workbook(workbook, sheets, quantities(cohort).values(), simulated=simulated)
    save((plot for one in found for plot in light_dark_plots(one, settings)), figures, style, simulated=simulated)


if __name__ == "__main__":
    run(main)

"""Compares the recorded groups, and writes the workbook."""

from pathlib import Path

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.design import design_of
from finsilico.core.design import Labels
from finsilico.measures.catalog import catalog
from finsilico.pipeline.jobs import run
from finsilico.report.workbook.sheets import measure_sheets, primary_sheet
from finsilico.report.workbook.writing import write_workbook
from finsilico.stats.assay import analyse
from finsilico.stats.outcomes import outcomes
from finsilico.tables import read_notes, read_table, write_table


def main(
    fish: Path, tanks: Path, quality: Path, sheet: Labels, settings: AnalysisSettings, workbook: Path, **tables: Path
) -> None:
    plan, values, notes = design_of(sheet, settings), read_table(tanks), read_notes(tanks)
    statistics = vars(analyse(values, plan, settings))
    for name, table in statistics.items():
        write_table(table, tables[name], alpha=settings.alpha, simulated=notes["simulated"])
    sheets = measure_sheets(read_table(fish), values, read_table(quality), notes["treated"], sheet, settings)
    sheets["Primary"] = primary_sheet(outcomes(values, plan, settings)[0])
    write_workbook(workbook, sheets | statistics, catalog(settings).values(), simulated=notes["simulated"])


if __name__ == "__main__":
    run(main)

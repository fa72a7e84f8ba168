from collections.abc import Sequence
from pathlib import Path

from finsilico.config.analysis import ComparisonSettings
from finsilico.config.design import design_of
from finsilico.config.fitting import CalibrationSettings
from finsilico.fitting.catalogue import gather
from finsilico.fitting.published.exclusions import exclusions_of
from finsilico.papers.parameters import parameter_statistics, trial_values
from finsilico.pipeline.jobs import run
from finsilico.quality.study import Quality, copies
from finsilico.tables import write_table


def main(
    published: Sequence[Path],
    quality: Path,
    sheet: dict[str, dict[str, str]],
    comparing: ComparisonSettings,
    calibration: CalibrationSettings,
    exclusions: Path,
    **tables: Path,
) -> None:
    design, excluded = design_of(sheet, comparing), exclusions_of(published, calibration, copies(Quality.read(quality)))
    values = trial_values(*gather(published, [], sheet, simulated=False), excluded, design)
    write_table(excluded, exclusions)
    for name, table in parameter_statistics(values, design, comparing.alpha)._asdict().items():
        write_table(table, tables[name], factor=design.factor)


if __name__ == "__main__":
    run(main)

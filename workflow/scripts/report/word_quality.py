"""Writes a study's checks with their reasons in words."""

from pathlib import Path

from finsilico.quality.study import Quality
from finsilico.report.text.quality import worded_quality
from finsilico.tables import write_table


def main(checks: Path, quality: Path) -> None:
    write_table(worded_quality(Quality.read(checks)), quality)

"""Measures every recorded fish and tank, or every usable well."""

from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import read_activity
from finsilico.core.tracks import read_tracks
from finsilico.measures.study import measure_study, write_measurements
from finsilico.pipeline.jobs import run
from finsilico.quality.study import Quality


def main(
    recorded: list[Path],
    quality: Path,
    settings: MeasureSettings,
    schedules: dict[str, LarvalSettings],
    simulated: bool,
    fish: Path,
    trials: Path,
) -> None:
    recordings = ((path.stem, one) for path in recorded if (one := (read_activity if schedules else read_tracks)(path)))
    write_measurements(measure_study(recordings, Quality.read(quality), settings, schedules, simulated), fish, trials)


if __name__ == "__main__":
    run(main)

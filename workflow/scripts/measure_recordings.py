"""Measures every recorded fish and tank, or every usable well."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import read_activity
from finsilico.core.tracks import read_tracks
from finsilico.measures.study import measure_plates, measure_tanks, write_measurements
from finsilico.pipeline.jobs import run
from finsilico.quality.study import Quality, copies, usable


def main(
    quality: Path,
    settings: MeasureSettings,
    schedules: dict[str, LarvalSettings],
    simulated: bool,
    fish: Path,
    trials: Path,
    tracks: Sequence[Path] = (),
    activities: Sequence[Path] = (),
) -> None:
    checks = Quality.read(quality)
    if activities:
        plates = ((path.stem, read) for path in activities if (read := read_activity(path)))
        wells = set(usable(checks)[["recording", "fish"]].itertuples(index=False, name=None))
        measured = measure_plates(plates, {name: one.timeline for name, one in schedules.items()}, wells)
    else:
        tanks = ((path.stem, one) for path in tracks if (one := read_tracks(path)))
        measured = measure_tanks(tanks, settings, copies=copies(checks))
    write_measurements(replace(measured, simulated=simulated), fish, trials)


if __name__ == "__main__":
    run(main)

"""Writes an example study's recordings, which are simulated."""

from collections import Counter
from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.virtual.engine import run_scenarios
from finsilico.virtual.export import SIMULATED, write_csv
from finsilico.virtual.pilot import Pilot, Source


def main(
    scenarios: dict[int, Swept], pilot: Pilot, seed: int, arms: list[str], parameters: Path, recordings: list[Path]
) -> None:
    """Each of the `recordings` is the next tank of its arm."""
    results = run_scenarios(scenarios, Source(pilot, parameters), seed)
    tracks, used = {arm.arm: results.tracks[arm.tracks] for arm in results.arms.itertuples()}, Counter[str]()
    for arm, path in zip(arms, recordings, strict=True):
        write_csv(tracks[arm], used[arm], path, SIMULATED)
        used[arm] += 1

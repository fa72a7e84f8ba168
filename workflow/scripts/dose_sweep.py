from dataclasses import replace
from pathlib import Path

import numpy as np

from finsilico.config.experiment import Swept
from finsilico.core.tracks import Tracks, write_tracks
from finsilico.pipeline.jobs import run
from finsilico.tables import write_table
from finsilico.virtual.engine import attempt_scenarios
from finsilico.virtual.pilot import Source
from finsilico.virtual.pilot import Pilot
from finsilico.virtual.results import ExperimentResults


def first_tanks(results: ExperimentResults) -> Tracks | None:
    """One tank of each dose, by the last method that was run."""
    if not results.tracks:
        return None
    last = results.arms[results.arms["scenario"] == results.arms["scenario"].iloc[-1]]
    films = [results.tracks[name] for name in last["tracks"]]
    return replace(films[0], positions=np.array([film.positions[0] for film in films]))


def main(
    scenarios: dict[int, Swept], pilot: Pilot, seed: int, trials: Path, tracks: Path, notes: Path, **files: Path
) -> None:
    results = attempt_scenarios(scenarios, Source(pilot, **files), seed)
    table = results.trials.merge(results.arms[["scenario", "arm", "method"]])
    table = table.rename(columns={"arm": "level", "method": "source"}).drop(columns=["scenario", "repeat"])
    write_table(table, trials, simulated=True, refusal=results.refusal)
    write_tracks(first_tanks(results), tracks, replicates=True)
    results.write(notes=notes)


if __name__ == "__main__":
    run(main)

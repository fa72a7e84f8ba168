"""Judge the claims of Tuqan and Porfiri 2021 by a study of that paper's trials."""

from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.config.study import SwimmingStudy
from finsilico.papers.caffeine import CaffeineTables, of_caffeine, virtual_trials
from finsilico.papers.replications import of_models
from finsilico.papers.verdicts import judge, read_claims
from finsilico.pipeline.jobs import run
from finsilico.tables import read_table, write_table
from finsilico.virtual.pilot import Source
from finsilico.virtual.pilot import Pilot


def main(
    published: Path, parameters: Path, study: SwimmingStudy, sweep: dict[int, Swept], pilot: Pilot, seed: int,
    claims: Path, **tables: Path,
) -> None:  # fmt: skip
    sweeps = virtual_trials(sweep, Source(pilot, parameters), seed)
    evidence = CaffeineTables(**{name: read_table(path) for name, path in tables.items()}, sweeps=sweeps)
    own = [claim for claim in read_claims(published) if claim.paper == "Tuqan 2021"]
    write_table(judge(own, [*of_models([parameters]), *of_caffeine(study, evidence)]), claims)


if __name__ == "__main__":
    run(main)

"""Judges the claims of Tuqan and Porfiri 2021 by a study of that paper's trials."""

from pathlib import Path

from finsilico.config.experiment import Swept
from finsilico.config.study import SwimmingStudy
from finsilico.core.measurements import TrialValues
from finsilico.papers.caffeine import CaffeineTables, of_caffeine, virtual_trials
from finsilico.papers.parameters import ParameterStatistics
from finsilico.papers.replications import of_models
from finsilico.papers.verdicts import judge_claims, read_claims
from finsilico.tables import write_table
from finsilico.virtual.pilot import Pilot, Source


def main(
    published: Path,
    parameters: Path,
    statistics: Path,
    tanks: Path,
    design: Path,
    study: SwimmingStudy,
    sweep: dict[int, Swept],
    pilot: Pilot,
    seed: int,
    claims: Path,
) -> None:
    sweeps = virtual_trials(sweep, Source(pilot, parameters, design=design), seed)
    tables = CaffeineTables(ParameterStatistics.read(statistics), TrialValues.read(tanks), sweeps)
    own = [claim for claim in read_claims(published) if claim.paper == "Tuqan 2021"]
    write_table(judge_claims(own, [*of_models([parameters]), *of_caffeine(study, tables)]), claims)

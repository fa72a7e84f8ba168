"""Classifies the larvae of a study, at each age."""

from pathlib import Path

from finsilico.classify.accuracy import classify
from finsilico.classify.cohort import read_cohort
from finsilico.classify.problems import problems
from finsilico.config.larvae import CrossValidationSettings
from finsilico.papers.gao import like_the_paper
from finsilico.pipeline.jobs import run
from finsilico.tables import read_table, write_table


def main(
    larvae: Path,
    features: Path,
    windows: tuple[float, ...],
    settings: CrossValidationSettings,
    simulated: bool,
    seed: int,
    threads: int,
    **tables: Path,
) -> None:
    cohort = read_cohort(larvae)
    found = classify(problems(cohort, read_table(features), windows), cohort.factor or "", settings, seed, threads)
    for name, table in (vars(found) | {"table": like_the_paper(found.accuracy)}).items():
        if simulated and "note" in table:
            table = table.assign(note=("Simulated larvae, not a reproduction. " + table["note"]).str.strip())
        write_table(table, tables[name], simulated=simulated)


if __name__ == "__main__":
    run(main)

"""Finds the number of larvae that an experiment needs."""

from pathlib import Path

import pandas as pd

from finsilico.config.figures import FigureSettings
from finsilico.config.scenario import Scenario
from finsilico.pipeline.jobs import run
from finsilico.power.larvae import LarvalPilot, plan_larvae
from finsilico.report.figures.power import detectable_plot, power_plot
from finsilico.report.figures.style import save
from finsilico.stats.cohort import read_cohort
from finsilico.tables import read_table, write_table, writing


def main(
    larvae: Path,
    metrics: Path,
    quality: Path,
    name: str,
    simulated: bool,
    scenarios: dict[str, Scenario],
    style: FigureSettings,
    seed: int,
    answer: Path,
    figures: Path,
    **paths: Path,
) -> None:
    cohort = read_cohort(larvae)
    pilot = LarvalPilot(name, simulated, cohort, cohort.measured(read_table(metrics)), read_table(quality))
    answers = [plan_larvae(pilot, label, scenario, seed) for label, scenario in scenarios.items()]
    tables = {table: pd.concat([getattr(one, table) for one in answers], ignore_index=True) for table in paths}
    for table, path in paths.items():
        write_table(tables[table], path, simulated=simulated)
    plots = [power_plot(tables["power"], "wells")]
    if len(detectable := tables["detectable"].dropna(subset="detectable")):
        plots.append(detectable_plot(detectable, "wells"))
    save(plots, figures, style, simulated=simulated)
    text = "\n".join(line for one in answers for line in one.in_words())
    with writing(answer) as partial:
        partial.write_text(text + "\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    run(main)

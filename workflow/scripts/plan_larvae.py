"""Finds the number of larvae that an experiment needs."""

from pathlib import Path

import pandas as pd

from finsilico.classify.cohort import read_cohort
from finsilico.config.figures import FigureSettings
from finsilico.config.scenario import Scenario
from finsilico.core.design import Design
from finsilico.pipeline.jobs import run
from finsilico.power.larvae import LarvalPilot, plan_larvae
from finsilico.quality.study import Quality
from finsilico.report.figures.power import detectable_plot, power_plot
from finsilico.report.figures.style import save, styled
from finsilico.tables import read_table, write_table, writing


@styled()
def main(
    larvae: Path,
    design: Path,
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
    values, same = read_table(metrics), ["age", "larva", "metric"]
    rows = cohort.larvae.merge(values.loc[values["bin"].isna(), ["recording", "fish", "metric", "value"]])
    rows = rows.assign(value=rows.groupby(same, dropna=False)["value"].transform("mean")).drop_duplicates(same)
    pilot = LarvalPilot(name, simulated, cohort, Design.read(design), rows, Quality.read(quality))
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

"""The figures of the adult assays, for the light-dark assay at one age."""

from collections.abc import Iterator
from dataclasses import replace

from finsilico.config.analysis import AnalysisSettings
from finsilico.report.figures.assay import assay_plots
from finsilico.report.figures.style import Plot
from finsilico.report.text.ages import age_suffix, at_age
from finsilico.stats.light_dark import Assay


def light_dark_plots(assay: Assay, settings: AnalysisSettings) -> Iterator[Plot]:
    tables, title = assay.statistics, f"Light-dark assay{at_age(assay.age)}"
    for plot in assay_plots(assay.outcomes, tables.comparisons, tables.design, assay.plan, settings, title):
        yield replace(plot, name=plot.name + age_suffix(assay.age))

STATISTICS = {
    table: f"results/{{study}}/statistics/{table}.parquet"
    for table in ("summary", "design", "groups", "comparisons", "trends", "anova", "tukey", "time")
}


rule analyse_assay:
    """Compare the recorded groups, with the tank as the unit, and write the workbook."""
    input:
        fish=rules.measure_recordings.output.fish,
        tanks=rules.measure_recordings.output.tanks,
        quality="results/{study}/quality.parquet",
    output:
        **STATISTICS,
        workbook="results/{study}/assay.xlsx",
    log:
        "results/{study}/logs/analyse_assay.log",
    wildcard_constraints:
        study=one_of(SWIMMING),
    priority: 10
    conda:
        ENVIRONMENT
    params:
        **job("analyse_assay", sheet=lambda w: SWIMMING[w.study].labels, settings=lambda w: SWIMMING[w.study].analysis),
    shell:
        RUN


rule analyse_light_dark:
    """Compare the groups' activity in each phase and their response to each switch, and write the workbook."""
    input:
        unpack(
            lambda w: (
                {
                    "accuracy": f"results/{w.study}/classification/table.parquet",
                    "intervals": f"results/{w.study}/accuracy.parquet",
                    "predictions": f"results/{w.study}/classification/predictions.parquet",
                }
                if w.study in CLASSIFIED
                else {}
            )
        ),
        larvae="results/{study}/larvae.parquet",
        metrics=rules.gather_plates.output.metrics,
        wells="results/{study}/quality.parquet",
    output:
        **STATISTICS,
        workbook="results/{study}/assay.xlsx",
        figures=report(
            directory("results/{study}/figures/assay"),
            patterns=["{name}.png"],
            caption="../report/light-dark.rst",
            category="Larvae",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/analyse_light_dark.log",
    wildcard_constraints:
        study=one_of(LARVAL),
    conda:
        ENVIRONMENT
    params:
        **job(
            "analyse_light_dark",
            settings=lambda w: LARVAL[w.study].analysis,
            style=CONFIG.figures,
            simulated=lambda w: LARVAL[w.study].simulated,
        ),
    shell:
        RUN


rule plot_assay:
    """Draw each tank's values by group, the effects, time courses, latencies, tracks and occupancy maps."""
    input:
        tracks=each_recording("results/{study}/tracks/{recording}.parquet"),
        tanks=rules.measure_recordings.output.tanks,
        comparisons=rules.analyse_assay.output.comparisons,
        design=rules.analyse_assay.output.design,
    output:
        figures=report(
            directory("results/{study}/figures/assay"),
            patterns=["{name}.png"],
            caption="../report/assay.rst",
            category="Assay",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/plot_assay.log",
    wildcard_constraints:
        study=one_of(SWIMMING),
    conda:
        ENVIRONMENT
    params:
        **job(
            "plot_assay",
            sheet=lambda w: SWIMMING[w.study].labels,
            settings=lambda w: SWIMMING[w.study].analysis,
            style=CONFIG.figures,
        ),
    shell:
        RUN


rule compare_sweep:
    """Set the recorded groups beside the dose sweep: an ANOVA of dose by data type, Tukey's test and the figures."""
    input:
        tanks=rules.measure_recordings.output.tanks,
        sweep="results/{study}/dose-sweep/trials.parquet",
        tracks="results/{study}/dose-sweep/tracks.parquet",
    output:
        anova="results/{study}/statistics/sweep-anova.parquet",
        tukey="results/{study}/statistics/sweep-tukey.parquet",
        figures=report(
            directory("results/{study}/figures/social"),
            patterns=["{name}.png"],
            caption="../report/social.rst",
            category="Virtual fish",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/compare_sweep.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "compare_sweep",
            sheet=lambda w: SWIMMING[w.study].labels,
            settings=lambda w: SWIMMING[w.study].analysis,
            style=CONFIG.figures,
        ),
    shell:
        RUN


rule assay:
    """The measures, statistics, workbook and figures of the recorded fish or larvae. It fits no virtual fish."""
    input:
        expand(rules.analyse_assay.output, study=STUDIES),
        expand(rules.plot_assay.output, study=SWIMMING),


rule analyse:
    """The assay, and the comparison with the dose sweep where a study has one."""
    input:
        rules.assay.input,
        expand(rules.compare_sweep.output, study=DOSE_SWEEPS),


TARGETS += rules.analyse.input

STATISTICS = {
    table: f"results/{{study}}/statistics/{table}.parquet"
    for table in ("summary", "design", "groups", "comparisons", "trends", "anova", "tukey", "time")
}


rule settle_design:
    """Work out what is compared with what, which rows are one animal, and the role of every column."""
    input:
        unpack(
            lambda w: (
                {
                    "quality": f"results/{w.study}/stages/quality.parquet",
                    "levels": each_recording(rules.read_plate.output.details)(w),
                }
                if w.study in LARVAL
                else {}
            )
        ),
    output:
        design="results/{study}/stages/design.json",
    log:
        "results/{study}/logs/settle_design.log",
    priority: 20
    conda:
        ENVIRONMENT
    params:
        **job(
            "settle_design",
            sheet=lambda w: STUDIES[w.study].labels,
            roles=lambda w: STUDIES[w.study].roles,
            settings=lambda w: STUDIES[w.study].analysis.comparing,
            classify=lambda w: LARVAL[w.study].classify if w.study in LARVAL else None,
        ),
    shell:
        RUN


rule analyse_assay:
    """Compare the recorded groups as the design requires, and list every subject's values."""
    input:
        **rules.measure_recordings.output,
        design=rules.settle_design.output.design,
    output:
        statistics=directory("results/{study}/stages/statistics"),
        measurements="results/{study}/measurements.parquet",
    log:
        "results/{study}/logs/analyse_assay.log",
    priority: 10
    conda:
        ENVIRONMENT
    params:
        **job("analyse_assay", settings=lambda w: STUDIES[w.study].analysis.comparing),
    shell:
        RUN


rule word_assay:
    """Write the tables of statistics with their notes, the summary in sentences, and the workbook."""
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
        **rules.measure_recordings.output,
        settled=rules.settle_design.output.design,
        statistics=rules.analyse_assay.output.statistics,
        quality="results/{study}/stages/quality.parquet",
    output:
        **STATISTICS,
        workbook="results/{study}/assay.xlsx",
    log:
        "results/{study}/logs/word_assay.log",
    priority: 10
    conda:
        ENVIRONMENT
    params:
        **job("report/word_assay", settings=lambda w: STUDIES[w.study].analysis.comparing),
    shell:
        RUN


rule plot_assay:
    """Draw each subject's values by group, the effects, time courses and latencies, and where the fish swam."""
    input:
        tracks=lambda w: each_recording(rules.read_recording.output.recorded)(w) * (w.study in SWIMMING),
        trials=rules.measure_recordings.output.trials,
        design=rules.settle_design.output.design,
        statistics=rules.analyse_assay.output.statistics,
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
    conda:
        ENVIRONMENT
    params:
        **job("report/plot_assay", settings=lambda w: STUDIES[w.study].analysis, style=CONFIG.figures),
    shell:
        RUN


rule assay:
    """The measures, statistics, workbook and figures of the recorded fish or larvae. It fits no virtual fish."""
    input:
        expand(rules.word_quality.output, study=STUDIES),
        expand(rules.analyse_assay.output, study=STUDIES),
        expand(rules.word_assay.output, study=STUDIES),
        expand(rules.plot_assay.output, study=STUDIES),


rule analyse:
    """The assay, and the comparison with the dose sweep where a study has one."""
    input:
        rules.assay.input,
        expand("results/{study}/statistics/sweep-anova.parquet", study=DOSE_SWEEPS),


TARGETS += rules.analyse.input

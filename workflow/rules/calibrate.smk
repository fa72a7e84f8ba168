rule calibrate_recording:
    """Fit the published model to each fish of one recording: an estimate, interval and status for each parameter."""
    input:
        kinematics="results/{study}/kinematics/{recording}.parquet",
    output:
        parameters="results/{study}/stages/published/{recording}.parquet",
    log:
        "results/{study}/logs/calibrate/{recording}.log",
    conda:
        ENVIRONMENT
    params:
        **job("calibrate", settings=lambda w: STUDIES[w.study].calibration, seed=SEED),
    shell:
        RUN


rule gather_parameters:
    """Put the published and refined fits of all recordings in the one table that is worth keeping."""
    input:
        published=each_recording("results/{study}/stages/published/{recording}.parquet"),
        refined=lambda w: [f"results/{w.study}/stages/refined/{name}.parquet" for name in STUDIES[w.study].refined],
    output:
        parameters="results/{study}/parameters.parquet",
    log:
        "results/{study}/logs/gather_parameters.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "gather_parameters",
            design=lambda w: STUDIES[w.study].labels,
            simulated=lambda w: STUDIES[w.study].simulated,
        ),
    shell:
        RUN


rule compare_parameters:
    """Apply the papers' exclusion rules and compare the published parameters between groups, trial by trial."""
    input:
        quality="results/{study}/stages/quality.parquet",
        published=each_recording("results/{study}/stages/published/{recording}.parquet"),
    output:
        exclusions="results/{study}/statistics/parameter-exclusions.parquet",
        trials="results/{study}/statistics/parameter-trials.parquet",
        summary="results/{study}/statistics/parameter-summary.parquet",
        anova="results/{study}/statistics/parameter-anova.parquet",
        tukey="results/{study}/statistics/parameter-tukey.parquet",
    log:
        "results/{study}/logs/compare_parameters.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "compare_parameters",
            sheet=lambda w: STUDIES[w.study].labels,
            comparing=lambda w: STUDIES[w.study].analysis.comparing,
            calibration=lambda w: STUDIES[w.study].calibration,
        ),
    shell:
        RUN


rule plot_parameters:
    """Draw the published parameters by group and, in 3D, one fish's pitch rate and speed beside its twin's."""
    input:
        published=each_recording("results/{study}/stages/published/{recording}.parquet"),
        trials=rules.compare_parameters.output.trials,
        summary=rules.compare_parameters.output.summary,
        anova=rules.compare_parameters.output.anova,
        tukey=rules.compare_parameters.output.tukey,
        kinematics=branch(
            lambda w: STUDIES[w.study].model == "3d",
            each_recording("results/{study}/kinematics/{recording}.parquet"),
        ),
        twins=branch(
            lambda w: STUDIES[w.study].model == "3d",
            each_recording("results/{study}/twins/published/{recording}.parquet"),
        ),
    output:
        figures=report(
            directory("results/{study}/figures/parameters"),
            patterns=["{name}.png"],
            caption="../report/parameters.rst",
            category="Parameters",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/plot_parameters.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "plot_parameters",
            sheet=lambda w: STUDIES[w.study].labels,
            comparing=lambda w: STUDIES[w.study].analysis.comparing,
            filtering=lambda w: STUDIES[w.study].kinematics,
            simulated=lambda w: STUDIES[w.study].simulated,
            style=CONFIG.figures,
        ),
    shell:
        RUN


rule calibrate:
    """The fitted parameters of every study, with their statistics and figures."""
    input:
        expand("results/{study}/parameters.parquet", study=SWIMMING),
        expand(rules.compare_parameters.output, study=SWIMMING),
        expand(rules.plot_parameters.output, study=SWIMMING),


TARGETS += rules.calibrate.input

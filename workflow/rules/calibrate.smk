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
            sheet=lambda w: STUDIES[w.study].labels,
            analysis=lambda w: STUDIES[w.study].analysis.comparing,
            simulated=lambda w: STUDIES[w.study].simulated,
        ),
    shell:
        RUN


rule compare_parameters:
    """Apply the papers' exclusion rules and compare the published parameters between groups, trial by trial."""
    input:
        quality="results/{study}/stages/quality.parquet",
        design="results/{study}/stages/design.json",
        published=each_recording("results/{study}/stages/published/{recording}.parquet"),
    output:
        statistics=directory("results/{study}/stages/parameter-statistics"),
    log:
        "results/{study}/logs/compare_parameters.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "compare_parameters",
            alpha=lambda w: STUDIES[w.study].analysis.alpha,
            calibration=lambda w: STUDIES[w.study].calibration,
        ),
    shell:
        RUN


rule plot_parameters:
    """Tabulate and draw the published parameters and, in 3D, one fish's pitch rate and speed beside its twin's."""
    input:
        published=each_recording("results/{study}/stages/published/{recording}.parquet"),
        statistics=rules.compare_parameters.output.statistics,
        design="results/{study}/stages/design.json",
        kinematics=branch(
            lambda w: STUDIES[w.study].model == "3d",
            each_recording("results/{study}/kinematics/{recording}.parquet"),
        ),
        twins=branch(
            lambda w: STUDIES[w.study].model == "3d",
            each_recording("results/{study}/twins/published/{recording}.parquet"),
        ),
    output:
        **{
            table: f"results/{{study}}/statistics/parameter-{table}.parquet"
            for table in ("exclusions", "trials", "summary", "anova", "tukey")
        },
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
            "report/plot_parameters",
            alpha=lambda w: STUDIES[w.study].analysis.alpha,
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
        expand(rules.plot_parameters.output, study=SWIMMING),


TARGETS += rules.calibrate.input

rule measure_recordings:
    """Score every recorded fish and tank, or every usable well, over the whole trial and in each bin of time."""
    input:
        recorded=lambda w: each_recording(
            (rules.read_recording if w.study in SWIMMING else rules.read_plate).output.recorded
        )(w),
        quality="results/{study}/stages/quality.parquet",
    output:
        fish="results/{study}/stages/measures/recorded-fish.parquet",
        trials="results/{study}/stages/measures/recorded-tanks.parquet",
    log:
        "results/{study}/logs/measure_recordings.log",
    priority: 10  # results that need no fitting come first
    conda:
        ENVIRONMENT
    params:
        **job(
            "measure_recordings",
            settings=lambda w: STUDIES[w.study].analysis.measuring,
            schedules=SCOPE.light_schedules,
            simulated=lambda w: STUDIES[w.study].simulated,
        ),
    shell:
        RUN


FITTED = lambda w, which: getattr(SWIMMING.get(w.study), which, ())


rule measure_twins:
    """Score any virtual fish by the same code, and put them in one table with the recorded ones."""
    input:
        recorded=rules.measure_recordings.output.fish,
        published=lambda w: [f"results/{w.study}/twins/published/{name}.parquet" for name in FITTED(w, "recordings")],
        refined=lambda w: [f"results/{w.study}/twins/refined/{name}.parquet" for name in FITTED(w, "refined")],
    output:
        metrics="results/{study}/metrics.parquet",
    log:
        "results/{study}/logs/measure_twins.log",
    conda:
        ENVIRONMENT
    params:
        **job("measure_twins", settings=lambda w: STUDIES[w.study].analysis.measuring),
    shell:
        RUN


rule plot_virtual_measures:
    """Draw each measure of the recorded fish beside that of their twins."""
    input:
        metrics=rules.measure_twins.output.metrics,
    output:
        figures=report(
            directory("results/{study}/figures/virtual-measures"),
            patterns=["{name}.png"],
            caption="../report/virtual-measures.rst",
            category="Virtual fish",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/plot_virtual_measures.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "report/plot_virtual_measures",
            settings=lambda w: SWIMMING[w.study].analysis.measuring,
            style=CONFIG.figures,
        ),
    shell:
        RUN


rule measure:
    """The measures of recorded and virtual fish."""
    input:
        expand(rules.measure_twins.output, study=SWIMMING),
        expand(rules.plot_virtual_measures.output, study=SWIMMING),


TARGETS += rules.measure.input

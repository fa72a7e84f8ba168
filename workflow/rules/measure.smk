rule measure_recordings:
    """Score every recorded fish and tank, over the whole trial and in each time bin. The table of tanks lists no tracks twice."""
    input:
        quality="results/{study}/quality.parquet",
        tracks=each_recording("results/{study}/tracks/{recording}.parquet"),
    output:
        fish="results/{study}/stages/measures/recorded-fish.parquet",
        tanks="results/{study}/stages/measures/recorded-tanks.parquet",
    log:
        "results/{study}/logs/measure_recordings.log",
    wildcard_constraints:
        study=one_of(SWIMMING),
    priority: 10  # results that need no fitting come first
    conda:
        ENVIRONMENT
    params:
        **job(
            "measure_recordings",
            settings=lambda w: SWIMMING[w.study].analysis.measuring,
            simulated=lambda w: SWIMMING[w.study].simulated,
        ),
    shell:
        RUN


rule gather_plates:
    """List every well with its status, and every usable larva with its groups, features and light-dark measures."""
    input:
        qualities=each_recording(rules.read_plate.output.quality),
        levels=each_recording(rules.read_plate.output.levels),
        well_features=each_recording(rules.read_plate.output.well_features),
        well_measures=each_recording(rules.read_plate.output.well_measures),
    output:
        quality="results/{study}/quality.parquet",
        larvae="results/{study}/larvae.parquet",
        features="results/{study}/features.parquet",
        metrics="results/{study}/metrics.parquet",
    log:
        "results/{study}/logs/gather_plates.log",
    wildcard_constraints:
        study=one_of(LARVAL),
    conda:
        ENVIRONMENT
    params:
        **job(
            "gather_plates",
            design=lambda w: LARVAL[w.study].labels,
            classify=lambda w: LARVAL[w.study].classify,
            settings=lambda w: LARVAL[w.study].analysis.comparing,
        ),
    shell:
        RUN


rule measure_twins:
    """Score the virtual fish by the same code, and put them in one table with the recorded ones."""
    input:
        recorded=rules.measure_recordings.output.fish,
        published=each_recording("results/{study}/twins/published/{recording}.parquet"),
        refined=lambda w: [f"results/{w.study}/twins/refined/{name}.parquet" for name in SWIMMING[w.study].refined],
    output:
        metrics="results/{study}/metrics.parquet",
    log:
        "results/{study}/logs/measure_twins.log",
    wildcard_constraints:
        study=one_of(SWIMMING),
    conda:
        ENVIRONMENT
    params:
        **job("measure_twins", settings=lambda w: SWIMMING[w.study].analysis.measuring),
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
        **job("plot_virtual_measures", settings=lambda w: SWIMMING[w.study].analysis.measuring, style=CONFIG.figures),
    shell:
        RUN


rule measure:
    """The measures of recorded and virtual fish."""
    input:
        expand(rules.measure_twins.output, study=SWIMMING),
        expand(rules.plot_virtual_measures.output, study=SWIMMING),


TARGETS += rules.measure.input

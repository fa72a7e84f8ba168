# Larvae in multiwell plates: the classification of Gao et al. 2016.


FEATURES = Stage(
    "features",
    {name: ALL_RECORDINGS[name] for name in CLASSIFIED},
    reads={"activity": READING["recorded"]},
    writes={"well_features": "stages/features/{recording}.parquet"},
)


rule plate_features:
    """Compute what the classifiers see of each well of each recording."""
    input:
        FEATURES.inputs,
    output:
        FEATURES.receipt,
    log:
        FEATURES.log,
    conda:
        ENVIRONMENT
    params:
        **job.each(
            "plate_features",
            FEATURES,
            settings=lambda w: LARVAL[w.study]
            .recordings[w.recording]
            .model_dump(include={"lights_on", "lights_off", "windows", "active_above"}),
        ),
    shell:
        RUN


rule gather_larvae:
    """List every usable larva with its groups and, for a classifier, its features."""
    input:
        FEATURES.receipts,
        quality="results/{study}/stages/quality.parquet",
        design=rules.settle_design.output.design,
    output:
        larvae="results/{study}/larvae.parquet",
        features="results/{study}/features.parquet",
    log:
        "results/{study}/logs/gather_larvae.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "gather_larvae", well_features=FEATURES["well_features"].paths, classify=lambda w: LARVAL[w.study].classify
        ),
    shell:
        RUN


rule classify_larvae:
    """Measure how well five classifiers tell the groups apart at each age, and predict the unlabelled wells."""
    input:
        larvae=rules.gather_larvae.output.larvae,
        features=rules.gather_larvae.output.features,
    output:
        classification=directory("results/{study}/stages/classification"),
    log:
        "results/{study}/logs/classify_larvae.log",
    wildcard_constraints:
        study=one_of(CLASSIFIED),
    conda:
        ENVIRONMENT
    threads: lambda w: 1 if LARVAL[w.study].generator else 8
    params:
        **job(
            "classify_larvae",
            threaded=True,
            windows=lambda w: LARVAL[w.study].windows,
            settings=lambda w: LARVAL[w.study].cross_validation,
            seed=SEED,
        ),
    shell:
        RUN


rule word_classification:
    """Write the accuracies and predictions with their notes."""
    input:
        classification=rules.classify_larvae.output.classification,
    output:
        **{
            table: f"results/{{study}}/classification/{table}.parquet"
            for table in ("table", "confusion", "importance", "learning", "predictions")
        },
        accuracy="results/{study}/accuracy.parquet",
    log:
        "results/{study}/logs/word_classification.log",
    conda:
        ENVIRONMENT
    params:
        **job("report/word_classification", simulated=lambda w: LARVAL[w.study].simulated),
    shell:
        RUN


rule plot_classification:
    """Draw the accuracies, the confusion matrices, the telling features and the learning curves."""
    input:
        classification=rules.classify_larvae.output.classification,
        published=ROOT / "resources" / "gao2016-accuracies.tsv",
    output:
        figures=report(
            directory("results/{study}/figures/classification"),
            patterns=["{name}.png"],
            caption="../report/classification.rst",
            category="Larvae",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/plot_classification.log",
    wildcard_constraints:
        study=one_of(CLASSIFIED),
    conda:
        ENVIRONMENT
    params:
        **job("report/plot_classification", settings=CONFIG.figures, simulated=lambda w: LARVAL[w.study].simulated),
    shell:
        RUN


rule larvae:
    """Everything for the larval studies, and the sample sizes that rest on them."""
    input:
        expand([*rules.word_quality.output, *rules.gather_larvae.output, *rules.plot_plates.output], study=LARVAL),
        expand([*rules.word_classification.output, *rules.plot_classification.output], study=CLASSIFIED),
        expand([*rules.analyse_assay.output, *rules.word_assay.output, *rules.plot_assay.output], study=LARVAL),
        expand(rules.gather_metrics.output, study=LARVAL),
        expand("results/{experiment}/power.parquet", experiment=IN_WELLS),


TARGETS += rules.larvae.input

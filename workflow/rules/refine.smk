REFINING = Stage(
    "refine",
    {name: study.refined for name, study in SWIMMING.items()},
    reads={"tracks": READING["recorded"], "published": CALIBRATING["parameters"]},
    writes={"parameters": "stages/refined/{recording}.parquet"},
    largest=1,
)


rule refine_recording:
    """Starting from the published fit, adjust virtual fish until they swim like those of one recording."""
    input:
        REFINING.inputs,
    output:
        REFINING.receipt,
    log:
        REFINING.log,
    priority: 2
    conda:
        ENVIRONMENT
    params:
        **job.each("refine", REFINING, effort=lambda w: STUDIES[w.study].twins.effort, seed=SEED),
    shell:
        RUN


rule refine:
    """The refined fit of every recording."""
    input:
        REFINING.targets,


TARGETS += rules.refine.input

FILTERING = Stage(
    "kinematics",
    SWIMMERS,
    reads={"tracks": READING["recorded"]},
    writes={"kinematics": "kinematics/{recording}.parquet"},
)


rule filter_recording:
    """Filter each recording's tracks, and work out each fish's speed, turn and pitch rates and freezing."""
    input:
        FILTERING.inputs,
    output:
        FILTERING.receipt,
    log:
        FILTERING.log,
    conda:
        ENVIRONMENT
    params:
        **job.each("kinematics", FILTERING, settings=lambda w: STUDIES[w.study].kinematics),
    shell:
        RUN


rule kinematics:
    """Speed, turn and pitch rates and freezing for every recording."""
    input:
        FILTERING.targets,


TARGETS += rules.kinematics.input

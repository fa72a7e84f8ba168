CALIBRATING = Stage(
    "calibrate",
    SWIMMERS,
    reads={"kinematics": FILTERING["kinematics"]},
    writes={"parameters": "stages/published/{recording}.parquet"},
)


rule calibrate_recording:
    """Fit the published model to each fish of each recording: an estimate, interval and status for each parameter."""
    input:
        CALIBRATING.inputs,
    output:
        CALIBRATING.receipt,
    log:
        CALIBRATING.log,
    priority: 1  # the later stages of a batch go first, so that each is timed early for the progress bar
    conda:
        ENVIRONMENT
    params:
        **job.each("calibrate", CALIBRATING, settings=lambda w: STUDIES[w.study].calibration, seed=SEED),
    shell:
        RUN

TWINS = {
    method: Stage(
        f"{method}-twins",
        fitting.recordings,
        reads={"tracks": READING["recorded"], "parameters": fitting["parameters"]},
        writes={"twins": f"twins/{method}/{{recording}}.parquet"},
    )
    for method, fitting in {"published": CALIBRATING, "refined": REFINING}.items()
}
EACH_METHOD = {method: stage["twins"] for method, stage in TWINS.items()}
JUDGING = Stage(
    "likeness",
    SWIMMERS,
    reads={"tracks": READING["recorded"], **EACH_METHOD},
    writes={"likeness": "stages/judged/{recording}"},
)


rule simulate_twins:
    """Simulate copies of each recording from its published fit, at the same frame rate and length."""
    input:
        TWINS["published"].inputs,
    output:
        TWINS["published"].receipt,
    log:
        TWINS["published"].log,
    priority: 3
    conda:
        ENVIRONMENT
    params:
        **job.each("twins", TWINS["published"], count=lambda w: STUDIES[w.study].twins.count, seed=SEED),
    shell:
        RUN


rule simulate_refined_twins:
    """Do the same from the refined fit."""
    input:
        TWINS["refined"].inputs,
    output:
        TWINS["refined"].receipt,
    log:
        TWINS["refined"].log,
    priority: 3
    conda:
        ENVIRONMENT
    params:
        **job.each("twins", TWINS["refined"], count=lambda w: STUDIES[w.study].twins.count, seed=SEED),
    shell:
        RUN


rule judge_twins:
    """Say how like each recording its twins are, with the recording's own two halves as the yardstick."""
    input:
        JUDGING.inputs,
    output:
        JUDGING.receipt,
    log:
        JUDGING.log,
    priority: 3
    conda:
        ENVIRONMENT
    params:
        **job.each("likeness", JUDGING),
    shell:
        RUN


rule gather_likeness:
    """Join those scores for the whole study."""
    input:
        JUDGING.receipts,
    output:
        likeness=directory("results/{study}/stages/likeness"),
    log:
        "results/{study}/logs/gather_likeness.log",
    conda:
        ENVIRONMENT
    params:
        **job("gather_likeness", judged=JUDGING["likeness"].paths),
    shell:
        RUN


rule plot_twins:
    """Write the scores with their verdicts in words, and draw some recordings beside their twins."""
    input:
        JUDGING.receipts,
        judged=rules.gather_likeness.output.likeness,
    output:
        likeness="results/{study}/likeness.parquet",
        verdicts="results/{study}/statistics/twin-verdicts.parquet",
        figures=report(
            directory("results/{study}/figures/likeness"),
            patterns=["{name}.png"],
            caption="../report/likeness.rst",
            category="Virtual fish",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/plot_twins.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "report/plot_twins",
            tracks=READING["recorded"].paths,
            **{method: twins.paths for method, twins in EACH_METHOD.items()},
            simulated=lambda w: STUDIES[w.study].simulated,
            style=CONFIG.figures,
        ),
    shell:
        RUN


rule twins:
    """The twins of every recording, and how good they are."""
    input:
        expand(rules.plot_twins.output, study=SWIMMING),


TARGETS += rules.twins.input

rule simulate_twins:
    """Simulate copies of one recording from its fitted parameters, at the same frame rate and length."""
    input:
        tracks="results/{study}/tracks/{recording}.parquet",
        parameters="results/{study}/stages/{method}/{recording}.parquet",
    output:
        twins="results/{study}/twins/{method}/{recording}.parquet",
    log:
        "results/{study}/logs/twins/{method}/{recording}.log",
    conda:
        ENVIRONMENT
    params:
        **job("twins", count=lambda w: STUDIES[w.study].twins.count, seed=SEED),
    shell:
        RUN


rule judge_twins:
    """Say how like each recording its twins are, with the recording's own two halves as the yardstick."""
    input:
        tracks=each_recording("results/{study}/tracks/{recording}.parquet"),
        published=each_recording("results/{study}/twins/published/{recording}.parquet"),
        refined=lambda w: [f"results/{w.study}/twins/refined/{name}.parquet" for name in STUDIES[w.study].refined],
    output:
        likeness=directory("results/{study}/stages/likeness"),
    log:
        "results/{study}/logs/judge_twins.log",
    conda:
        ENVIRONMENT
    params:
        **job("likeness"),
    shell:
        RUN


rule plot_twins:
    """Write the scores with their verdicts in words, and draw each recording beside its twins."""
    input:
        tracks=each_recording("results/{study}/tracks/{recording}.parquet"),
        published=each_recording("results/{study}/twins/published/{recording}.parquet"),
        refined=lambda w: [f"results/{w.study}/twins/refined/{name}.parquet" for name in STUDIES[w.study].refined],
        judged=rules.judge_twins.output.likeness,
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
        **job("report/plot_twins", simulated=lambda w: STUDIES[w.study].simulated, style=CONFIG.figures),
    shell:
        RUN


rule twins:
    """The twins of every recording, and how good they are."""
    input:
        expand(rules.plot_twins.output, study=SWIMMING),


TARGETS += rules.twins.input

# The benchmark of docs/speed.md. It is no part of the default job, and its code lies with the tests.

import shlex

from finsilico.core.fingerprint import fingerprint

BENCHMARK = (
    "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 "
    f"PYTHONPATH={shlex.quote(str(ROOT))}:{shlex.quote(str(ROOT/ 'workflow'))} "
    f"{shlex.quote(job.python)} -P -m tests.benchmarks.throughput"
)
TIMED_CODE = sorted([*ROOT.glob("tests/benchmarks/throughput/*.py"), *ROOT.glob("workflow/scripts/**/*.py")])
NO_BENCHMARK = f"\n{STOPPED}The target `throughput` needs a checkout of finsilico, which holds the benchmark's code."


rule measure_throughput:
    """Time the simulator beside three rivals (rates), or the workflow on ever larger jobs (growth)."""
    output:
        "results/throughput/{figures}.parquet",
    log:
        "results/throughput/logs/{figures}.log",
    wildcard_constraints:
        figures="rates|growth",
    conda:
        ENVIRONMENT
    threads: lambda w: workflow.cores  # so that nothing else runs meanwhile
    params:
        code=lambda w: list(map(fingerprint, TIMED_CODE)) if (ROOT / "tests").is_dir() else sys.exit(NO_BENCHMARK),
        command=BENCHMARK,
        cores=lambda wildcards, threads: min(threads, 2),
    shell:
        "{params.command} --cores {params.cores} {wildcards.figures} {output:q} 2> {log:q}"


rule throughput:
    """Print the benchmark's rates, ratios, times and memory."""
    input:
        expand(rules.measure_throughput.output, figures=["rates", "growth"]),
    log:
        "results/throughput/logs/throughput.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=BENCHMARK,
    shell:
        "{params.command} show {input:q} 2> {log:q}"

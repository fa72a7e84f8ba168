# Experiments on virtual fish: sweeps, sample sizes, and the experiments of the two papers.

from finsilico.power.experiment import larval_scenarios

KINDS = {
    kind: [name for name, scheduled in SCHEDULED.items() if scheduled.experiment.kind == kind]
    for kind in ("plain", "sample-size", "tank-sweep", "validation")
}
FILMED = [name for name, scheduled in SCHEDULED.items() if scheduled.experiment.keeps_tracks]
BLOCKS = lambda w: [f"results/{w.experiment}/stages/blocks/{block}" for block in SCHEDULED[w.experiment].blocks]
EXPERIMENT_TABLES = {name: f"results/{{experiment}}/{name}.parquet" for name in ("trials", "arms", "notes")}


rule run_experiment:
    """Draw virtual fish for a block of an experiment's scenarios, run their tanks, and keep the measures."""
    input:
        unpack(lambda w: SCHEDULED[w.experiment].files),
    output:
        block=directory("results/{experiment}/stages/blocks/{block}"),
    log:
        "results/{experiment}/logs/run/{block}.log",
    wildcard_constraints:
        block=r"\d+",
    conda:
        ENVIRONMENT
    threads: 4
    params:
        **job(
            "run_experiment",
            threaded=True,
            name=lambda w: SCHEDULED[w.experiment].experiment.path.name,
            scenarios=lambda w: SCHEDULED[w.experiment].block(w.block),
            pilot=lambda w: SCHEDULED[w.experiment].pilot,
            seed=SEED,
        ),
    shell:
        RUN


rule summarise_experiment:
    """Gather the measures of every virtual tank, with notes on where they go beyond the pilot, and draw them."""
    input:
        blocks=BLOCKS,
    output:
        **EXPERIMENT_TABLES,
        figures=report(
            directory("results/{experiment}/figures/experiment"),
            patterns=["{name}.png"],
            caption="../report/experiment.rst",
            category="Experiments",
            subcategory="{experiment}",
        ),
    log:
        "results/{experiment}/logs/summarise.log",
    wildcard_constraints:
        experiment=one_of(KINDS["plain"]),
    conda:
        ENVIRONMENT
    params:
        **job("summarise_experiment", style=CONFIG.figures),
    shell:
        RUN


rule sample_size:
    """Say how many animals the experiment needs, with power curves and a paragraph for an ethics application."""
    input:
        blocks=BLOCKS,
    output:
        **EXPERIMENT_TABLES,
        answer="results/{experiment}/answer.txt",
        power="results/{experiment}/power.parquet",
        sample_size="results/{experiment}/sample-size.parquet",
        detectable="results/{experiment}/detectable.parquet",
        measures="results/{experiment}/measures.parquet",
        ethics="results/{experiment}/ethics.parquet",
        figures=report(
            directory("results/{experiment}/figures/power"),
            patterns=["{name}.png"],
            caption="../report/power.rst",
            category="Experiments",
            subcategory="{experiment}",
        ),
    log:
        "results/{experiment}/logs/sample_size.log",
    wildcard_constraints:
        experiment=one_of(KINDS["sample-size"]),
    conda:
        ENVIRONMENT
    params:
        **job("summarise_experiment", style=CONFIG.figures),
    shell:
        RUN


rule save_trials:
    """Save virtual trials as CSV files, with an animation of each arm."""
    input:
        blocks=BLOCKS,
    output:
        tracks=directory("results/{experiment}/virtual-tracks"),
    log:
        "results/{experiment}/logs/save_trials.log",
    conda:
        ENVIRONMENT
    params:
        **job("save_trials"),
    shell:
        RUN


rule tank_sweep:
    """Regress speed on the size of the tank, in virtual fish and in the literature (Mwaffo et al. 2017)."""
    input:
        blocks=BLOCKS,
    output:
        **EXPERIMENT_TABLES,
        speeds="results/{experiment}/speeds.parquet",
        regressions="results/{experiment}/regressions.parquet",
        figures=report(
            directory("results/{experiment}/figures/tank-sweep"),
            patterns=["{name}.png"],
            caption="../report/tank-sweep.rst",
            category="Experiments",
            subcategory="{experiment}",
        ),
    log:
        "results/{experiment}/logs/tank_sweep.log",
    wildcard_constraints:
        experiment=one_of(KINDS["tank-sweep"]),
    conda:
        ENVIRONMENT
    params:
        **job("tank_sweep", style=CONFIG.figures),
    shell:
        RUN


rule validation:
    """Run ten virtual fish in 3D and compare them with the recorded ones, if there are any (Mwaffo et al. 2017)."""
    input:
        unpack(lambda w: SCHEDULED[w.experiment].files),
        tracks=lambda w: SCHEDULED[w.experiment].recorded_tracks,
    output:
        **EXPERIMENT_TABLES,
        comparison="results/{experiment}/comparison.parquet",
        figures=report(
            directory("results/{experiment}/figures/validation"),
            patterns=["{name}.png"],
            caption="../report/validation.rst",
            category="Experiments",
            subcategory="{experiment}",
        ),
    log:
        "results/{experiment}/logs/validation.log",
    wildcard_constraints:
        experiment=one_of(KINDS["validation"]),
    conda:
        ENVIRONMENT
    params:
        **job(
            "validation",
            scenarios=lambda w: SCHEDULED[w.experiment].scenarios,
            pilot=lambda w: SCHEDULED[w.experiment].pilot,
            optional=False,
            style=CONFIG.figures,
            seed=SEED,
        ),
    shell:
        RUN


rule validate_study:
    """Run that same comparison on a 3D study's own calibration, in its own tank."""
    input:
        unpack(lambda w: VALIDATIONS[w.study].files),
        tracks=lambda w: VALIDATIONS[w.study].recorded_tracks,
    output:
        trials="results/{study}/validation/trials.parquet",
        arms="results/{study}/validation/arms.parquet",
        notes="results/{study}/validation/notes.parquet",
        comparison="results/{study}/validation/comparison.parquet",
        figures=report(
            directory("results/{study}/figures/validation"),
            patterns=["{name}.png"],
            caption="../report/validation.rst",
            category="Virtual fish",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/validation.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "validation",
            scenarios=lambda w: VALIDATIONS[w.study].scenarios,
            pilot=lambda w: VALIDATIONS[w.study].pilot,
            optional=True,
            style=CONFIG.figures,
            seed=SEED,
        ),
    shell:
        RUN


rule dose_sweep:
    """Run ten virtual trials at each dose of a study with treated fish (Tuqan and Porfiri 2021)."""
    input:
        parameters="results/{study}/parameters.parquet",
    output:
        trials="results/{study}/dose-sweep/trials.parquet",
        tracks="results/{study}/dose-sweep/tracks.parquet",
        notes="results/{study}/dose-sweep/notes.parquet",
    log:
        "results/{study}/logs/dose_sweep.log",
    conda:
        ENVIRONMENT
    params:
        **job(
            "dose_sweep",
            scenarios=lambda w: DOSE_SWEEPS[w.study].scenarios,
            pilot=lambda w: DOSE_SWEEPS[w.study].pilot,
            seed=SEED,
        ),
    shell:
        RUN


PILOT_OF = lambda w: LARVAL[SCOPE.pilots[w.experiment]]

try:
    LARVAL_SCENARIOS = {
        name: larval_scenarios(one, LARVAL[SCOPE.pilots[name]]) for name, one in LARVAL_EXPERIMENTS.items()
    }
except InputError as error:
    sys.exit(f"\n{STOPPED}{error}")


rule plan_larvae:
    """Say how many larvae an experiment needs, by resampling the wells of its pilot within plates."""
    input:
        larvae=lambda w: f"results/{PILOT_OF(w).name}/larvae.parquet",
        design=lambda w: f"results/{PILOT_OF(w).name}/stages/design.json",
        metrics=lambda w: f"results/{PILOT_OF(w).name}/stages/measures/recorded-fish.parquet",
        quality=lambda w: f"results/{PILOT_OF(w).name}/stages/quality.parquet",
    output:
        answer="results/{experiment}/answer.txt",
        power="results/{experiment}/power.parquet",
        sample_size="results/{experiment}/sample-size.parquet",
        detectable="results/{experiment}/detectable.parquet",
        notes="results/{experiment}/notes.parquet",
        ethics="results/{experiment}/ethics.parquet",
        figures=report(
            directory("results/{experiment}/figures/power"),
            patterns=["{name}.png"],
            caption="../report/power.rst",
            category="Experiments",
            subcategory="{experiment}",
        ),
    log:
        "results/{experiment}/logs/plan_larvae.log",
    wildcard_constraints:
        experiment=one_of(LARVAL_EXPERIMENTS),
    conda:
        ENVIRONMENT
    params:
        **job(
            "plan_larvae",
            name=lambda w: PILOT_OF(w).name,
            simulated=lambda w: PILOT_OF(w).simulated,
            scenarios=lambda w: LARVAL_SCENARIOS[w.experiment],
            style=CONFIG.figures,
            seed=SEED,
        ),
    shell:
        RUN


rule experiments:
    """Every experiment of the run, and those that its studies run by themselves."""
    input:
        expand(EXPERIMENT_TABLES["trials"], experiment=SCHEDULED),
        expand(rules.sample_size.output.power, experiment=KINDS["sample-size"]),
        expand(rules.tank_sweep.output.speeds, experiment=KINDS["tank-sweep"]),
        expand(rules.save_trials.output, experiment=FILMED),
        expand(rules.validate_study.output.comparison, study=VALIDATIONS),
        expand(rules.dose_sweep.output.trials, study=DOSE_SWEEPS),


TARGETS += rules.experiments.input

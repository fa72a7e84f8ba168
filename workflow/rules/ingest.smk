# From a tracker's files to tracks in arena coordinates, and the quality checks.

# Only files that are absent are outputs, so Snakemake never deletes or replaces one that is there.
for number, wanted in enumerate(SCOPE.downloads, start=1):

    rule:
        """Download one recording, and check it against the sheet's checksum."""
        name:
            f"download_into_folder_{number}"
        output:
            file=str(wanted.folder / "{file}"),
        log:
            f"results/{wanted.study}/logs/download/{{file}}.log",
        wildcard_constraints:
            file=one_of(wanted.rows),
        priority: 20
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **job(
                "download",
                url=lambda w, rows=wanted.rows: rows[w.file].url,
                checksum=lambda w, rows=wanted.rows: rows[w.file].checksum,
                sheet=STUDIES[wanted.study].sheet,
            ),
        shell:
            RUN


rule download:
    """Fetch every file that has a `url` and is not there yet."""
    input:
        [str(wanted.folder / name) for wanted in SCOPE.downloads for name in wanted.rows],


READING = job(
    "read_recording",
    settings=lambda w: STUDIES[w.study].recordings[w.recording].reading,
    simulated=lambda w: STUDIES[w.study].simulated,
)


rule read_recording:
    """Read one recording into cm and seconds, and check it. One that cannot be used gets empty tracks."""
    input:
        unpack(SCOPE.recording_files),
    output:
        recorded="results/{study}/tracks/{recording}.parquet",
        checks="results/{study}/stages/checks/{recording}.parquet",
        details="results/{study}/stages/traces/{recording}.parquet",
    log:
        "results/{study}/logs/ingest/{recording}.log",
    wildcard_constraints:
        study=one_of(SWIMMING),
    priority: 20  # a mistake in a study should stop the run before any fitting starts
    conda:
        ENVIRONMENT
    params:
        **READING,
        stamps=SCOPE.file_stamps,
    shell:
        RUN


rule gather_quality:
    """List each fish's checks and status. A study with nothing usable stops here."""
    input:
        checks=each_recording("results/{study}/stages/checks/{recording}.parquet"),
    output:
        quality="results/{study}/stages/quality.parquet",
    log:
        "results/{study}/logs/quality.log",
    priority: 20
    conda:
        ENVIRONMENT
    params:
        **job("gather_quality", study=lambda w: w.study),
    shell:
        RUN


rule word_quality:
    """Write the checks with their reasons in words."""
    input:
        checks=rules.gather_quality.output.quality,
    output:
        quality="results/{study}/quality.parquet",
    log:
        "results/{study}/logs/word_quality.log",
    conda:
        ENVIRONMENT
    params:
        **job("report/word_quality"),
    shell:
        RUN


rule draw_quality:
    """Draw the checks, and every recording's tracks with their faults."""
    input:
        quality="results/{study}/stages/quality.parquet",
        traces=each_recording("results/{study}/stages/traces/{recording}.parquet"),
    output:
        figures=report(
            directory("results/{study}/figures/quality"),
            patterns=["{name}.png"],
            caption="../report/quality.rst",
            category="Data quality",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/draw_quality.log",
    wildcard_constraints:
        study=one_of(SWIMMING),
    conda:
        ENVIRONMENT
    params:
        **job("report/draw_quality", settings=CONFIG.figures, simulated=lambda w: SWIMMING[w.study].simulated),
    shell:
        RUN


rule read_plate:
    """Read one recording and its plate map, and find empty wells, dead larvae and missing bins."""
    input:
        unpack(SCOPE.recording_files),
    output:
        recorded="results/{study}/activity/{recording}.parquet",
        checks="results/{study}/stages/checks/{recording}.parquet",
        details="results/{study}/stages/levels/{recording}.parquet",
    log:
        "results/{study}/logs/read_plate/{recording}.log",
    wildcard_constraints:
        study=one_of(LARVAL),
    conda:
        ENVIRONMENT
    params:
        **READING,
        stamps=SCOPE.file_stamps,
    shell:
        RUN


rule plot_plates:
    """Draw a heat map of each plate, and each group's mean activity over time."""
    input:
        activities=each_recording(rules.read_plate.output.recorded),
        quality="results/{study}/stages/quality.parquet",
        larvae="results/{study}/larvae.parquet",
    output:
        plates=report(
            directory("results/{study}/figures/quality"),
            patterns=["{name}.png"],
            caption="../report/plates.rst",
            category="Larvae",
            subcategory="{study}",
        ),
        figures=report(
            directory("results/{study}/figures/activity"),
            patterns=["{name}.png"],
            caption="../report/activity.rst",
            category="Larvae",
            subcategory="{study}",
        ),
    log:
        "results/{study}/logs/plot_plates.log",
    wildcard_constraints:
        study=one_of(LARVAL),
    conda:
        ENVIRONMENT
    params:
        **job(
            "report/plot_plates",
            schedules=SCOPE.light_schedules,
            settings=CONFIG.figures,
            simulated=lambda w: LARVAL[w.study].simulated,
        ),
    shell:
        RUN


rule ingest:
    """Read and check every recording."""
    input:
        [f"results/{name}/tracks/{each}.parquet" for name, study in SWIMMING.items() for each in study.recordings],
        expand(rules.word_quality.output, study=STUDIES),
        expand("results/{study}/figures/quality", study=SWIMMING),


TARGETS += rules.ingest.input

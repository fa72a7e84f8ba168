# snakemake --profile profiles/slurm --config study=my-study.yaml
# docs/cluster.md has the measurements behind these figures, and says what to change for your cluster.
executor: slurm
jobs: 100 # at once
cores: 4 # at most, for one job
latency-wait: 60 # s for a shared file system to show a job's outputs
retries: 2 # each attempt asks for more memory and time

# For every rule that is not named below: tables, statistics, figures and reports. Time is in minutes.
default-resources:
  mem_mb: 1000 * attempt
  runtime: 10 * attempt
  disk_mb: 0
  # slurm_account: my-account
  # slurm_partition: my-partition

# Snakemake sizes a group before it starts, and leaves out any figure that depends on a file not yet made. So the first
# rule of a group asks for enough to cover the others.
set-resources:
  read_recording:
    mem_mb: (1000 + 50 * input.size_mb) * attempt
    runtime: (10 + 0.2 * input.size_mb) * attempt
  filter_recording: &by_size
    mem_mb: (1000 + 100 * input.size_mb) * attempt
    runtime: (10 + 0.2 * input.size_mb) * attempt
  calibrate_recording: *by_size
  refine_recording:
    runtime: 30 * attempt
  simulate_twins: *by_size
  measure_recordings: &over_recordings
    mem_mb: (1000 + min(60 * input.size_mb, 7000)) * attempt
    runtime: (10 + 0.1 * input.size_mb) * attempt
  judge_twins: *over_recordings
  read_plate: *by_size
  classify_larvae:
    runtime: 60 * attempt
  run_experiment: &many_tanks
    mem_mb: 2000 * attempt
    runtime: 60 * attempt
  summarise_experiment: *over_recordings
  sample_size: *over_recordings
  validate_study: *many_tanks
  plan_experiment: *many_tanks

# Rules of one group that feed each other run as one Slurm job, so a recording takes one job from its file to its twins.
groups:
  read_recording: recording
  filter_recording: recording
  calibrate_recording: recording
  refine_recording: recording
  simulate_twins: recording
  gather_quality: quality
  word_quality: quality
  draw_quality: quality
  gather_parameters: parameters
  compare_parameters: parameters
  plot_parameters: parameters
  measure_recordings: measures
  analyse_assay: measures
  word_assay: measures
  plot_assay: measures
  measure_twins: measures
  plot_virtual_measures: measures
  judge_twins: likeness
  plot_twins: likeness
  dose_sweep: doses
  compare_sweep: doses
  validate_study: validation
  compare_validation: validation
  read_plate: plates
  plate_features: plates
  gather_larvae: larvae
  plot_plates: larvae
  classify_larvae: classification
  word_classification: classification
  plot_classification: classification

# How many sets of jobs that do not feed each other may share one Slurm job.
group-components:
  parameters: 2
  plates: 4

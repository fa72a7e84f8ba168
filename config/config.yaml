# Any key can be overridden on the command line, as in `--config study=my-study.yaml seed=2`. See README.md here.
seed: 1
figures:
  dpi: 130
  vector: pdf

# The default job, which runs when neither `study` nor `experiment` is given. The first study is reported first, and
# leads the front page together with the sample size of which it is the pilot.
studies:
  - config/studies/example-novel-tank.yaml
  - config/studies/example-groups.yaml
  - config/studies/example-3d.yaml
  - config/studies/example-larvae.yaml
experiments:
  - config/experiments/next-experiment.yaml
  - config/experiments/validation.yaml
  - config/experiments/tank-sweep.yaml

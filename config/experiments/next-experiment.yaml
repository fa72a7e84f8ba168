# The default job's plan. With the SIMULATED novel-tank study as the pilot, how many fish would show that another drug
# does what its middle dose was made to do? Copy this file, and put your own study file in `population`.
name: next-experiment
population: ../studies/example-novel-tank.yaml
arms:
  control:
  drug: {change: 50% more time at the top}
measure: top_time
exclusions: 10%

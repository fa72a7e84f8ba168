# A SIMULATED novel-tank test: four doses of a made-up drug, twelve fish each, filmed from the side for six minutes.
# config/examples/novel-tank.yaml holds the effect that was planted. The target `assay` analyses it and fits nothing.
name: example-novel-tank
model: 2d
view: side
simulated: true
generator: novel-tank
recordings: example-novel-tank.tsv
arena: {shape: polygon, corners: [[2.5, 0], [25.5, 0], [28, 15], [0, 15]]}
analysis:
  control: 0
  primary: top_time
twins:
  refine: [dose0-01, dose0-02, dose0-03] # a few controls only, with less effort and fewer twins, to keep the example quick
  effort: 0.3
  count: 5

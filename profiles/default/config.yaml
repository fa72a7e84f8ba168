# Snakemake reads these flags by itself. Any of them can be given again on the command line.
rerun-incomplete: true
quiet: [rules, host]
scheduler: greedy
nolock: true # finsilico locks each folder of results, in a way that does not outlive a killed run

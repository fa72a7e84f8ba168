"""The benchmark's tables, in the Markdown of docs/speed.md."""

RIVALS = ["numba-scalar", "numpy", "jax"]
INSTALL = "JAX is not installed. In the checkout, `pip install -e '.[benchmark]'` adds it; then rerun with --forceall."


def markdown(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def rates_table(rates):
    millions = rates.set_index(["model", "cores", "implementation"])["fish_steps_per_s"] / 1e6
    rows = []
    for (model, cores), group in millions.groupby(["model", "cores"], sort=False):
        found = group.droplevel(["model", "cores"])
        ours = found["finsilico"]
        cells = [f"{rate:.1f} ({ours / rate:.1f}×)" if rate > 0 else "not measured" for rate in found[RIVALS]]
        rows.append([model, cores, f"{ours:.0f}", *cells, f"{ours / millions[model, 1, 'finsilico']:.2f}"])
    table = markdown(["Model", "Cores", "finsilico", *RIVALS, "finsilico against one core"], rows)
    heading = "Million fish-steps a second (and how many times as fast finsilico is):"
    return "\n\n".join([heading, table, *([INSTALL] if millions.isna().any() else [])])


def growth_table(jobs):
    rows = []
    for case, run in jobs.groupby("case", sort=False):
        rows.append([case, len(run), f"{run['run_seconds'].iloc[0]:.1f}", f"{run['peak_mb'].max():.0f}"])
    return markdown(["Run", "Jobs", "Time (s)", "Peak memory of a job (MB)"], rows)


def scripts_table(jobs):
    worst = jobs.groupby("script").agg({"seconds": "size", "cpu_seconds": "max", "peak_mb": "max"})
    rows = [[name, count, f"{cpu:.1f}", f"{peak:.0f}"] for name, count, cpu, peak in worst.itertuples()]
    return markdown(["Script", "Jobs", "Most CPU time (s)", "Peak memory (MB)"], rows)

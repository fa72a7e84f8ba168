"""The figures of docs/speed.md and docs/cluster.md. The target `throughput` runs all but `scripts`."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from finsilico.tables import Simulated, read_table, write_table
from tests.benchmarks.throughput import summary
from tests.benchmarks.throughput.growth import measure_growth, run_workflow
from tests.benchmarks.throughput.rates import measure_rates

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--cores", type=int, default=min(2, os.cpu_count()))
actions = parser.add_subparsers(dest="action", required=True)
for action in ("rates", "growth"):
    actions.add_parser(action, help=f"measure the {action}").add_argument("table", type=Path)
actions.add_parser("show", help="print the rates and the growth").add_argument("tables", type=Path, nargs=2)
scripts = actions.add_parser("scripts", help="print the time and memory of each script, in a new run of the workflow")
scripts.add_argument("config", nargs="*", help="such as study=/absolute/path.yaml; without any, the default job")

options = parser.parse_args()
if options.action == "show":
    rates, growth = map(read_table, options.tables)
    print(f"\n{summary.rates_table(rates)}\n\n{summary.growth_table(growth)}\n")
elif options.action == "scripts":
    with TemporaryDirectory() as folder:
        print(summary.scripts_table(run_workflow(Path(folder), options.cores, "--config", *options.config)[1]))
else:
    measure = measure_rates if options.action == "rates" else measure_growth
    write_table(measure(options.cores), options.table, Simulated(simulated=True))

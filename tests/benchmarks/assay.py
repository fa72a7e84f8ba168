"""Wall time of a lab's whole assay, beside that of the plain script that the lab would write. Use an idle machine.

python -m tests.benchmarks.assay SCRIPT SHEET [--tenfold]

`python SCRIPT SHEET` is the yardstick. The study is the study.yaml beside SHEET, whose files are Parquet tables of
positions. Nothing is written outside a temporary folder.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import yaml

CORES = 2
EXAMPLE = Path(__file__).parents[2] / "config" / "studies" / "example-novel-tank.yaml"
FINSILICO = [sys.executable, "-m", "finsilico"]
RENAMED = ("recording", "subject", "run")  # a copy holds other fish, filmed in other runs


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def peak_of_descendants(root):
    """Jobs fork from a server that never waits for them, so their memory is missing from `wait4`. Linux only."""
    peak, pending = 0, [root]
    while pending:
        process = Path("/proc", str(pending.pop()))
        try:
            lines = (process / "status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
            pending += [child for file in process.glob("task/*/children") for child in file.read_text().split()]
        except OSError:  # it has just ended
            continue
    return peak * 1024 / 1e6


def cost(command, folder, memory=False):
    with (folder / "benchmark.log").open("w") as log:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        while memory and process.poll() is None:
            peak = max(peak, peak_of_descendants(process.pid))
            time.sleep(0.1)
        if process.wait():
            sys.exit(f"{command} failed:\n{Path(log.name).read_text()[-3000:]}")
    return Cost(time.perf_counter() - start, peak)


def run(study, folder, *extra, memory=False):
    return cost([*FINSILICO, "run", study, *(extra or ["assay"]), "--cores", str(CORES)], folder, memory)


def write_copies(rows, number, folder):
    """Write each recording as that of other fish: shifted by `number` units, and starting at another moment."""
    import pandas as pd

    copies = []
    for row in rows:
        copy = row | {name: f"{row[name]}-copy{number}" for name in RENAMED if name in row}
        copy["file"] = str(folder / f"{copy['recording']}.parquet")
        positions = pd.read_parquet(row["file"])
        (positions.iloc[10 * number :] + number).to_parquet(copy["file"], index=False)
        copies.append(copy)
    return copies


def copies_of(rows, numbers, folder):
    with ProcessPoolExecutor(CORES) as pool:
        parts = [pool.submit(write_copies, rows, number, folder) for number in numbers]
    return [row for part in parts for row in part.result()]


def write_study(original, rows, folder):
    with (folder / "sheet.tsv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    (folder / "study.yaml").write_text(
        yaml.safe_dump(yaml.safe_load(original.read_text()) | {"recordings": "sheet.tsv"})
    )
    return folder / "study.yaml"


def read_rows(sheet):
    with sheet.open(newline="") as file:
        return [row | {"file": str(sheet.parent / row["file"])} for row in csv.DictReader(file, delimiter="\t")]


def measure(script, sheet, tenfold, scratch):
    rows, original = read_rows(sheet), sheet.with_name("study.yaml")
    warm, lab, example, large = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(4))
    run(write_study(original, rows[:4], warm), warm)  # compiles
    plain = min(cost([sys.executable, script, sheet], warm).seconds for _ in range(2))  # the first fills the disk cache

    def show(name, spent):
        memory = f", largest process {spent.megabytes:.0f} MB" if spent.megabytes else ""
        print(f"{name:32}{spent.seconds:7.1f} s{spent.seconds / plain:7.1f} times the script{memory}", flush=True)

    show("the plain script", Cost(plain, 0))
    show(f"assay of {len(rows)} recordings", run(write_study(original, rows, lab), lab))
    show("one recording added", run(write_study(original, rows + copies_of(rows[-1:], [1], lab), lab), lab))
    show(f"check of {len(rows)} recordings", cost([*FINSILICO, "check", write_study(original, rows, lab)], lab))
    run(EXAMPLE, example, "assay", "--omit-from", "read_recording")
    assert list(example.glob("results/*/simulated/*")) and not list(example.glob("results/*/tracks/*"))
    show("assay of 48 simulated fish", run(EXAMPLE, example))
    if tenfold:
        study = write_study(original, rows + copies_of(rows, range(1, 10), large), large)
        show(f"assay of {10 * len(rows)} recordings", run(study, large, memory=True))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--tenfold", action="store_true", help="also run the study with nine altered copies of it")
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # `finsilico check` takes every core that it may
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.script.resolve(), arguments.sheet.resolve(), arguments.tenfold, Path(scratch))

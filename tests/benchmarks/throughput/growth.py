"""How time and memory grow with the size of a sweep or a study, measured on the workflow as a user runs it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml

from finsilico.core.shipped import ROOT
from finsilico.models.parameters import school
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate
from tests.models.fish import FULL_PLANAR, SHOAL

FPS = 30


def run_workflow(folder, cores, *arguments):
    """Wall seconds of the whole run, and what each job took."""
    costs = folder / "costs.txt"
    probe = {"PYTHONPATH": str(Path(__file__).with_name("probe")), "FINSILICO_JOB_COSTS": str(costs)}
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-d", folder, "--cores", str(cores)]
    start = time.perf_counter()
    run = subprocess.run([*command, *arguments], env=os.environ | probe, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stdout + run.stderr)
    seconds = time.perf_counter() - start
    return seconds, pd.read_csv(costs, sep=" ", names=["script", "seconds", "cpu_seconds", "peak_mb"])


def sweep(folder, times):
    """The sweep of Mwaffo et al. 2017, with `times` its 10 fish in each of 60 tanks, through to its figures."""
    experiment = yaml.safe_load((ROOT / "config/experiments/tank-sweep.yaml").read_text(encoding="utf-8"))
    experiment |= {"name": "sweep", "scaling": "normalised", "repeats": 1, "tanks": 10 * times}
    (folder / "sweep.yaml").write_text(yaml.safe_dump(experiment))
    return "--config", f"experiment={folder / 'sweep.yaml'}"


def study(folder, recordings, duration):
    """Groups of five, from their files to the published fit, its twins and the measures of both."""
    tracks = simulate(Trial(SHOAL, duration, FPS), school(5, **FULL_PLANAR), tank_keys(recordings, 1))
    for number, positions in enumerate(tracks.positions):
        fish = [pd.DataFrame({"time": tracks.times, "x": x, "y": y}) for x, y in positions.transpose(0, 2, 1)]
        table = pd.concat(fish, keys=SHOAL.fish, names=["fish"]).reset_index("fish")
        table.astype({"x": float, "y": float}).round(4).to_csv(folder / f"{number}.csv", index=False)
    (folder / "sheet.csv").write_text("recording,file\n" + "".join(f"r{n},{n}.csv\n" for n in range(recordings)))
    settings = {"name": "study", "model": "2d", "simulated": True, "recordings": "sheet.csv", "px_per_cm": 1}
    arena = {"shape": "circle", "diameter": SHOAL.arena.diameter, "center": [0, 0]}
    (folder / "study.yaml").write_text(yaml.safe_dump(settings | {"arena": arena}))
    targets = [f"results/study/{table}.parquet" for table in ("parameters", "metrics")]
    return *targets, "--config", f"study={folder / 'study.yaml'}", "method=published"


CASES = {
    "the paper's sweep": (sweep, 1),
    "10 times the sweep": (sweep, 10),
    "100 times the sweep": (sweep, 100),
    "1 recording of 300 s": (study, 1, 300),
    "10 recordings of 300 s": (study, 10, 300),
    "1 recording of 3,000 s": (study, 1, 3000),
}
WARM_UP = (study, 1, 30)  # compiles all that the cases use


def run_case(cores, prepare, *size):
    with TemporaryDirectory() as name:
        return run_workflow(Path(name), cores, *prepare(Path(name), *size))


def measure_growth(cores):
    """A row for each job, with the wall seconds of its whole run."""
    run_case(cores, *WARM_UP)
    runs = {case: run_case(cores, *recipe) for case, recipe in CASES.items()}
    return pd.concat(jobs.assign(case=case, cores=cores, run_seconds=seconds) for case, (seconds, jobs) in runs.items())

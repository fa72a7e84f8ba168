"""Times a larval study of the size of Gao et al. 2016: seven ages, three strains and 96 larvae of each.

python tests/benchmarks/larvae.py [CORES]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from finsilico.config.larvae import LarvalSettings
from finsilico.core.shipped import ROOT
from finsilico.virtual.larvae import STRAINS, simulate_plate, write_plate

SCHEDULE = {"lights_on": [60, 3660, 7260], "lights_off": [1860, 5460, 9060]}  # three trials of 30 min each
SECONDS = 10_860


def write_study(folder):
    random, rows = np.random.default_rng(1), []
    for age in range(3, 10):
        for plate in range(3):
            name, labels = f"plate{plate}-{age}dpf", random.permutation(np.repeat(list(STRAINS), 32))
            activity = simulate_plate([STRAINS[each] for each in labels], LarvalSettings(**SCHEDULE), SECONDS, random)
            write_plate(activity, labels, folder / f"{name}.csv", folder / f"{name}-map.csv")
            rows.append({"recording": name, "file": f"{name}.csv", "plate_map": f"{name}-map.csv", "age": age})
    pd.DataFrame(rows).to_csv(folder / "plates.csv", index=False)
    study = {"name": "seven-ages", "model": "larvae", "simulated": True, "recordings": "plates.csv"}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | SCHEDULE | {"classify": "strain"}))


if __name__ == "__main__":
    cores = sys.argv[1] if len(sys.argv) > 1 else "2"
    folder = Path(tempfile.mkdtemp(prefix="finsilico-larvae-"))
    write_study(folder)
    start = time.perf_counter()
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-d", folder, "--cores", cores]
    subprocess.run([*command, "--config", f"study={folder / 'study.yaml'}"], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{time.perf_counter() - start:.0f} s on {cores} cores, {used.ru_utime + used.ru_stime:.0f} CPU-seconds")
    print(f"The results are in {folder}")

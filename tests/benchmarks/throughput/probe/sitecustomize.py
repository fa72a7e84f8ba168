"""With this folder on PYTHONPATH, each of the workflow's scripts adds a line to the file `FINSILICO_JOB_COSTS`."""

import atexit
import os
import resource
import sys
import time
from pathlib import Path

STARTED = [time.perf_counter()]
os.register_at_fork(after_in_child=lambda: STARTED.append(time.perf_counter()))


@atexit.register
def report():
    script = Path(sys.argv[0])
    if "scripts" in script.parts[-3:-1]:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        with Path(os.environ["FINSILICO_JOB_COSTS"]).open("a") as file:
            print(script.stem, time.perf_counter() - STARTED[-1], time.process_time(), peak, file=file)

"""Peak memory and CPU time of ingesting and filtering an hour of ten fish at 60 fps.

python -m tests.benchmarks.long_recording [table] [deeplabcut]
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

FISH, FPS, SECONDS = 10, 60, 3600
LIMIT = 2000  # MB
STUDY = """{{name: hour, model: 2d, recordings: sheet.csv, format: {format}, fps: {fps}, px_per_cm: 10,
arena: {{shape: box, size: [60, 60]}}}}"""


def write_tracks(format, file):
    """Runs in a process of its own, because a child's peak memory includes that of its parent."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    from tests.io.exports import deeplabcut_table, long_table

    random = np.random.default_rng(0)
    heading = random.normal(0, 0.1, (FISH, FPS * SECONDS)).cumsum(axis=1)
    free = np.stack([np.cos(heading), np.sin(heading)], axis=-1).cumsum(axis=1) * 80 / FPS
    pixels = np.abs(free % 1200 - 600)
    pixels[random.random(heading.shape) < 0.01] = np.nan
    if format == "table":
        csv.write_csv(pa.Table.from_pandas(long_table(pixels, FPS).round(3)), file)
    else:
        deeplabcut_table(pixels, [f"fish{number}" for number in range(FISH)]).round(3).to_csv(file)


def measure(format, folder):
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_tracks, format, folder / "hour.csv").result()
    (folder / "sheet.csv").write_text("recording,file\nhour,hour.csv\n")
    (folder / "study.yaml").write_text(STUDY.format(format=format, fps=FPS))
    command = [sys.executable, "-m", "finsilico", "run", "study.yaml", "kinematics", "--cores", "1", "--quiet", "all"]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
    filtered = list(folder.glob("results/hour/**/kinematics/hour.parquet"))
    assert status == 0 and filtered[0].stat().st_size > FISH * SECONDS * 100, "the recording was not filtered"
    peak, size = usage.ru_maxrss * 1024 / 1e6, (folder / "hour.csv").stat().st_size / 1e6  # Linux counts in KiB
    print(f"{format}: file {size:.0f} MB, largest process {peak:.0f} MB, {usage.ru_utime + usage.ru_stime:.0f} CPU s")
    return peak


if __name__ == "__main__":
    peaks = []
    for name in sys.argv[1:] or ["table", "deeplabcut"]:
        with tempfile.TemporaryDirectory() as scratch:
            peaks.append(measure(name, Path(scratch)))
    sys.exit(max(peaks) > LIMIT)

"""The published calibration's figures in docs/calibration.md. Run as `python -m tests.benchmarks.calibration`."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from finsilico.config.fitting import CalibrationSettings
from finsilico.fitting.kinematics import kinematics_of
from finsilico.fitting.published.fit import calibrate, fit_published
from finsilico.models.parameters import school
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate
from tests.fitting.truth import GROUP, PLANAR, SPATIAL, TANK, true_states


def simulated(scene, duration, fps, tanks=1):
    values = SPATIAL if scene.dimensions == 3 else PLANAR | {"turn_spread": 1.2}
    return simulate(Trial(scene, duration, fps), school(len(scene.fish), **values), tank_keys(tanks, 1))


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def speed():
    for name, tracks in {"five fish, 300 s": simulated(GROUP, 300, 40), "3D, 600 s": simulated(TANK, 600, 25)}.items():
        times = [cpu_seconds(lambda tracks=tracks: fit_published(tracks)) for _ in range(4)]
        print(f"{name}: filtered and fitted in {np.median(times[1:]):.2f} s of CPU")


def recovery(title, fits, truth):
    table = pd.DataFrame([row for fit in fits for row in fit]).query("status != 'fixed'")
    true = table["parameter"].map(truth)
    table = table.assign(ratio=table["estimate"] / true, covered=true.between(table["low"], table["high"]))
    table = table[true.notna() & (table["parameter"] != "speed_scaling")]  # the default reading has no use for A
    print(f"\n{title}: 90% intervals cover {table['covered'].mean():.1%} of {len(table)}")
    print(table.groupby("parameter", sort=False).agg({"ratio": "median", "covered": "mean"}).round(2))


def accuracy():
    for scene, truth, duration, tanks in ((GROUP, PLANAR, 300, 20), (TANK, SPATIAL, 600, 40)):
        states, name = true_states(scene, truth, duration, tanks), f"{scene.dimensions}D"
        for margin in (0, 2):
            fits = [calibrate(tank, CalibrationSettings(wall_margin=margin, starts=1)).estimates for tank in states]
            recovery(f"{name}, true states, wall_margin {margin}", fits, truth)
        tracks = simulated(scene, duration, 40, 10)
        fits = [calibrate(kinematics_of(tracks, tank=tank)).estimates for tank in range(10)]
        recovery(f"{name}, filtered positions", fits, truth)


if __name__ == "__main__":
    with threadpool_limits(1):
        speed()
        accuracy()

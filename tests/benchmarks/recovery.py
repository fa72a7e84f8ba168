"""Films virtual fish with known parameters through a noisy tracker, refits them, and compares.

    python tests/benchmarks/recovery.py [POPULATION.parquet ...] [--noise CM] [--repeats N]

The known fish are those of each recording in the populations, by default the examples.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico import api
from finsilico.core.shipped import ROOT
from finsilico.fitting.stored import read_parameters
from finsilico.models.estimates import school_of
from finsilico.models.seeds import tank_keys
from finsilico.models.simulate import Trial, simulate


def refit(fish, entry, seed):
    """The free parameters' rows, each with its `truth`."""
    tracks = simulate(Trial(entry.scene, entry.duration, entry.fps), fish, tank_keys(1, seed, "recovery"))
    found = api.fit(tracks, seed=seed).parameters.query("status != 'fixed'")
    places = [0 if pd.isna(name) else entry.scene.fish.index(name) for name in found["fish"]]
    return found.assign(truth=[fish[name][place] for name, place in zip(found["parameter"], places, strict=True)])


def summary(rows):
    unflagged = rows[rows["status"] == "ok"]
    errors = (unflagged["estimate"] / unflagged["truth"] - 1).abs()
    return pd.Series(
        {
            "parameters": len(rows),
            "unflagged": len(unflagged) / len(rows),
            "median error": errors.median() if len(errors) else np.nan,
            "coverage": unflagged["truth"].between(unflagged["low"], unflagged["high"]).mean(),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("populations", nargs="*", type=Path)
    parser.add_argument("--noise", type=float, default=0.05)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--rows", type=Path, help="a CSV file for every estimate and its truth")
    arguments = parser.parse_args()
    found = []
    for path in arguments.populations or sorted((ROOT / "resources" / "populations").glob("*.parquet")):
        estimates, study = read_parameters(path)
        estimates = estimates.query("method == 'refined'")
        for name, entry in study.recordings.items():
            fish = school_of(estimates[estimates["recording"] == name], entry.scene.fish)
            fish["tracking_noise"] = arguments.noise
            for _ in range(arguments.repeats):
                found.append(refit(fish, entry, len(found)).assign(population=path.stem, recording=name))
                print(path.stem, name, summary(found[-1]).round(2).to_dict(), flush=True)
    rows = pd.concat(found, ignore_index=True)
    if arguments.rows:
        rows.to_csv(arguments.rows, index=False)
    for groups in (rows["parameter"], rows["population"], lambda _: "all"):
        print(rows.groupby(groups, sort=False).apply(summary).round(2).to_string())


if __name__ == "__main__":
    main()

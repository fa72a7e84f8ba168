"""Whether each treated fish's frozen share and distance to the others lie within the range of 100 fresh twins.

python tests/benchmarks/drug_shows.py results/STUDY
"""

import sys
from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.core.fit import Estimates
from finsilico.core.tracks import read_tracks
from finsilico.fitting.twins import twins_of
from finsilico.measures.scores import by_fish, score

MEASURES = ["freezing_share", "treated_distance"]


def of_treated(tracks):
    table = by_fish(score(tracks, MeasureSettings(), MEASURES, bins=False))
    return table[table["fish"].isna() | table["fish"].isin(tracks.scene.treated)].groupby("metric")["value"]


def main(results):
    estimates = Estimates.read(results / "parameters.parquet").query("method == 'refined'")
    for name, fit in estimates.groupby("recording"):
        recording = read_tracks(results / "tracks" / f"{name}.parquet")
        table = of_treated(twins_of(recording, fit, 100, seed=2)).agg(["min", "median", "max"])
        table["recorded"] = of_treated(recording).mean()
        table["within"] = table["recorded"].between(table["min"], table["max"])
        print(name, table.round(3), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

from pathlib import Path

import pandas as pd

from finsilico.fitting.refined.likeness import judge
from finsilico.fitting.twins import read_with_twins
from finsilico.pipeline.jobs import run
from finsilico.tables import write_table


def main(
    tracks: list[Path], published: list[Path], refined: list[Path], likeness: Path, verdicts: Path, curves: Path
) -> None:
    judged = [judge(*each) for each in read_with_twins(tracks, {"published": published, "refined": refined})]
    write_table(pd.concat(each.distances for each in judged), likeness)
    write_table(pd.concat(each.verdicts for each in judged), verdicts)
    write_table(pd.concat(each.curves for each in judged), curves)


if __name__ == "__main__":
    run(main)

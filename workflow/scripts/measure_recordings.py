from pathlib import Path

from finsilico.config.analysis import MeasureSettings
from finsilico.core.tracks import read_scene
from finsilico.measures.study import measure_files
from finsilico.pipeline.jobs import run
from finsilico.quality.study import copies
from finsilico.tables import read_table, write_table


def main(
    tracks: list[Path], quality: Path, settings: MeasureSettings, simulated: bool, fish: Path, tanks: Path
) -> None:
    treated = {path.stem: scene.treated for path in tracks if (scene := read_scene(path))}
    by_fish, by_tank = measure_files(tracks, "recorded", settings)
    repeated = by_tank["recording"].isin(list(copies(read_table(quality))))
    for table, path in ((by_fish, fish), (by_tank[~repeated], tanks)):
        write_table(table, path, bin_length=settings.bin, simulated=simulated, treated=treated)


if __name__ == "__main__":
    run(main)

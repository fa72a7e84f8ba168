from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.papers import tank_sweep
from finsilico.pipeline.jobs import run
from finsilico.report.figures.style import save, styled
from finsilico.report.figures.tank_sweep import by_surface, by_width
from finsilico.tables import write_table
from finsilico.virtual.results import read_blocks


@styled()
def main(
    blocks: list[Path], style: FigureSettings, speeds: Path, regressions: Path, figures: Path, **tables: Path
) -> None:
    results = read_blocks(blocks)
    results.write(**tables)
    every_repeat = tank_sweep.speeds_of(results.trials, results.arms)
    means = tank_sweep.tank_means(every_repeat)
    fits = tank_sweep.regressions(means)
    first, first_means, first_fits = (table[table["repeat"] == 0] for table in (every_repeat, means, fits))
    write_table(first.drop(columns="repeat"), speeds, simulated=True)
    write_table(fits, regressions)
    save(
        [by_width(first_means, first_fits), by_surface(first_means, first_fits, tank_sweep.literature())],
        figures,
        style,
    )


if __name__ == "__main__":
    run(main)

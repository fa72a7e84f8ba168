from pathlib import Path

from finsilico.config.figures import FigureSettings
from finsilico.pipeline.jobs import run
from finsilico.report.figures.experiment import arms_plot
from finsilico.report.figures.power import power_plots
from finsilico.report.figures.style import save, styled
from finsilico.report.text.answer import summary
from finsilico.tables import writing
from finsilico.virtual.results import read_blocks


@styled()
def main(blocks: list[Path], style: FigureSettings, figures: Path, answer: Path | None = None, **tables: Path) -> None:
    results = read_blocks(blocks)
    results.write(**tables)
    save([*(power_plots(results) if answer else ()), arms_plot(results)], figures, style, simulated=True)
    if answer:
        text = summary(results)
        with writing(answer) as partial:
            partial.write_text(text + "\n", encoding="utf-8")
        print(f"\n{text}\n")


if __name__ == "__main__":
    run(main)

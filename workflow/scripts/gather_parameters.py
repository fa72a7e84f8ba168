from collections.abc import Sequence
from pathlib import Path

from finsilico.fitting.catalogue import gather, write_parameters
from finsilico.pipeline.jobs import run


def main(
    published: Sequence[Path],
    design: dict[str, dict[str, str]],
    simulated: bool,
    parameters: Path,
    refined: Sequence[Path] = (),
) -> None:
    write_parameters(*gather(published, refined, design, simulated), parameters)


if __name__ == "__main__":
    run(main)

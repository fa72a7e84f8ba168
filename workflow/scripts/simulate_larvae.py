"""Writes the simulated plates of the larval example."""

from pathlib import Path

import numpy as np

from finsilico.config.larvae import LarvalSettings
from finsilico.virtual.larvae import write_example


def main(settings: LarvalSettings, seed: int, files: list[Path], plate_maps: list[Path]) -> None:
    for plate, (file, plate_map) in enumerate(zip(files, plate_maps, strict=True)):
        write_example(file, plate_map, 48, settings, np.random.default_rng([seed, plate]))

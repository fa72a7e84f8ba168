"""Reads a larval study as a run would, and lists what is wrong with it."""

import pandas as pd

from finsilico.classify.cohort import cohort_of
from finsilico.config.study import LarvalStudy
from finsilico.errors import InputError
from finsilico.io.cells import key
from finsilico.io.registry import matching_files
from finsilico.measures.activity import light_dark
from finsilico.quality.plates import read_recording
from finsilico.quality.wells import check_comparable
from finsilico.stats.wells import design_of_wells


def check_plates(study: LarvalStudy) -> tuple[pd.DataFrame, list[str]]:
    """The study's quality table, and the problems that would stop its run."""
    checked = [
        read_recording(row.name, matching_files(row.file) or [row.file], row.plate_map, row.larvae)
        for row in study.recordings.values()
    ]
    quality = pd.concat([recording.quality for recording in checked], ignore_index=True)
    levels = pd.concat([recording.levels for recording in checked], ignore_index=True)
    try:
        check_comparable(quality)
        design = design_of_wells(quality, levels, study.labels, study.roles, study.classify, study.analysis.comparing)
        cohort_of(quality, design, study.classify)
    except InputError as error:
        return quality, [str(error)]
    if (primary := study.analysis.primary) and key(primary) not in light_dark():
        return quality, [f"{study.path}: `analysis.primary` is `{primary}`. Choose from: {', '.join(light_dark())}."]
    return quality, []

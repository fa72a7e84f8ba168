"""One recording as the rest of a study sees it: read and checked, or set aside with its reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from finsilico.config.larvae import LarvalSettings
from finsilico.core.activity import Activity
from finsilico.errors import UnusableRecording
from finsilico.io.plates.reading import read_plates
from finsilico.quality.wells import assess, set_aside
from finsilico.tables import typed_table

LEVEL_COLUMNS = dict.fromkeys(("recording", "fish", "factor", "level"), "str")


@dataclass(frozen=True)
class CheckedRecording:
    """`activity` is None if the recording was set aside."""

    activity: Activity | None
    quality: pd.DataFrame
    levels: pd.DataFrame


def read_recording(
    recording: str, files: Sequence[Path], plate_map: Path | None, settings: LarvalSettings
) -> CheckedRecording:
    try:
        plates = read_plates(recording, files, plate_map, settings)
        quality = assess(recording, plates, settings)
    except UnusableRecording as error:
        return CheckedRecording(None, set_aside(recording, str(error)), typed_table([], LEVEL_COLUMNS))
    levels = [(recording, fish, factor, level) for (fish, factor), level in plates.levels.stack().items()]
    return CheckedRecording(plates.activity, quality, typed_table(levels, LEVEL_COLUMNS))

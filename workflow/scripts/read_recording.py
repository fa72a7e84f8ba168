"""Reads and checks one recording, of a tank or of a plate."""

from pathlib import Path

from finsilico.config.larvae import LarvalSettings
from finsilico.config.recording import FootageSettings
from finsilico.core.activity import write_activity
from finsilico.core.tracks import SceneOf, write_tracks
from finsilico.io.study import RecordingFiles
from finsilico.quality.recording import read_recording
from finsilico.tables import write_table


def main(
    settings: FootageSettings | LarvalSettings,
    simulated: bool,
    recorded: Path,
    checks: Path,
    details: Path,
    **files: list[Path],
) -> None:
    checked = read_recording(recorded.stem, RecordingFiles(**files), settings, simulated)
    write_table(checked.quality, checks)
    if isinstance(settings, LarvalSettings):
        write_activity(checked.activity, recorded)
        write_table(checked.levels, details)
    else:
        write_tracks(checked.tracks, recorded)
        write_table(checked.trace, details, SceneOf(scene=checked.scene))

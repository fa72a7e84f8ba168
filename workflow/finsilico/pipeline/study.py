"""A whole study read in one process, for `finsilico check` and for notebooks."""

from dataclasses import dataclass, field, replace

from finsilico.config.document import problems_of
from finsilico.config.study import LarvalStudy, Study
from finsilico.core.activity import Activity
from finsilico.core.design import Design
from finsilico.core.tracks import Scene, Tracks
from finsilico.errors import InputError
from finsilico.io.plates import WellLevels
from finsilico.io.study import recording_files
from finsilico.quality.recording import read_recording
from finsilico.quality.study import Quality, gather
from finsilico.stats.wells import design_of_wells


@dataclass
class ReadStudy:
    """`problems` would stop a run. `pending` names the recordings that are yet to be downloaded or simulated."""

    study: Study
    recordings: dict[str, Tracks | Activity] = field(default_factory=dict)
    scenes: set[Scene] = field(default_factory=set)
    quality: Quality = field(default_factory=Quality.of)
    levels: WellLevels = field(default_factory=WellLevels.of)
    problems: list[str] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)

    def design(self) -> Design:
        """Work out the design, which for larvae takes their plate maps."""
        study = self.study
        if not isinstance(study, LarvalStudy):
            return study.design
        settings = study.analysis.comparing
        return design_of_wells(self.quality, self.levels, study.labels, study.roles, study.classify, settings)


def read_study(study: Study, *, keep: bool = True) -> ReadStudy:
    """Read and check every recording that is at hand, and `keep` the usable ones in memory."""
    found, tables, levels = ReadStudy(study), [], []
    for name, row in study.recordings.items():
        if not (files := recording_files(row)).files[0].is_file():
            found.pending.append(name)
            continue
        try:
            checked = read_recording(name, files, row.reading, study.simulated)
        except InputError as error:
            found.problems += problems_of(error)
            continue
        tables.append(checked.quality)
        levels.append(checked.levels)
        found.scenes |= {checked.tracks.scene} if checked.tracks else set()
        if keep and (recorded := checked.tracks or checked.activity):
            found.recordings[name] = recorded
    return replace(found, quality=gather(tables), levels=WellLevels.joined(levels))

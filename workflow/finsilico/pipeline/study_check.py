"""Reads and checks a whole study without Snakemake, and writes nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.analysis import AnalysisSettings
from finsilico.config.document import problems_of
from finsilico.config.study import Study, SwimmingStudy
from finsilico.core.shipped import ROOT
from finsilico.core.tracks import Scene
from finsilico.errors import InputError
from finsilico.io.registry import matching_files
from finsilico.io.study import survey_study
from finsilico.measures.catalog import catalog, find_measure
from finsilico.measures.zones import zone_depth
from finsilico.pipeline.names import name_problems
from finsilico.pipeline.scope import default_job_files, design_problems
from finsilico.quality.study import gather, nothing_usable, set_aside
from finsilico.quality.tracks import COLUMNS, ingest
from finsilico.tables import typed_table

_BETWEEN_FINDINGS = re.compile(r"(?<=[.?]) (?=[A-Z])")


@dataclass(frozen=True)
class StudyCheck:
    """`problems` would stop a run. `pending` names the recordings that are yet to be downloaded or simulated."""

    study: Study | None
    problems: list[str]
    quality: pd.DataFrame = field(default_factory=lambda: typed_table([], COLUMNS))
    pending: tuple[str, ...] = ()

    def summary(self) -> str:
        """One line for each recording, and one for each of its findings."""
        lines, excluded = [], set_aside(self.quality)
        for name, rows in self.quality.groupby("recording", sort=False):
            first = rows.iloc[0]
            status = "set aside" if name in excluded else "ok" if (rows["status"] == "ok").all() else "kept, flagged"
            size = f" ({len(rows)} fish, {first.duration:.0f} s at {first.fps:.4g} fps)" if pd.notna(first.fps) else ""
            findings = dict.fromkeys(part for reason in rows["reason"] for part in _BETWEEN_FINDINGS.split(reason))
            lines += [f"{name}: {status}{size}", *(f"    {finding}" for finding in findings if finding)]
        return "\n".join([*lines, *(f"{name}: not read, as a run first fetches or makes it" for name in self.pending)])


def _analysis_problems(settings: AnalysisSettings, scenes: Sequence[Scene]) -> list[str]:
    """Zones that lie outside a tank, and a primary measure that no recording has."""
    try:
        for scene, zone in product(scenes, settings.zones):
            zone_depth(zone, np.zeros((1, scene.dimensions)), scene, settings)
        if settings.primary:
            primary = find_measure(settings.primary, catalog(settings))
            if scenes and not (primary.test and any(map(primary.applies, scenes))):
                return [f"`analysis.primary` is `{primary.name}`, which cannot be tested in these recordings."]
    except InputError as error:
        return [str(error)]
    return []


def check_study(path: Path) -> StudyCheck:
    """The plates of a larval study are not read here."""
    study, problems = survey_study(path)
    if study is not None:
        problems = problems or design_problems(study)
        problems += name_problems(study.name, study.path, default_job_files(ROOT))
    if not isinstance(study, SwimmingStudy):
        return StudyCheck(study, problems)
    tables, scenes, pending = [], [], []
    for name, row in study.recordings.items():
        files, side_files = matching_files(row.file), matching_files(row.side_file) if row.side_file else []
        try:
            if files:
                read = ingest(name, files, side_files, row.tracking, row.treated)
                tables.append(read.quality)
                scenes += [read.tracks.scene] if read.tracks else []
            else:
                pending.append(name)
        except InputError as error:
            problems += problems_of(error)
    quality = gather(tables or [typed_table([], COLUMNS)])
    if not problems and not pending and (problem := nothing_usable(study.name, quality)):
        problems.append(problem)
    problems += [f"{study.path}: {problem}" for problem in _analysis_problems(study.analysis, scenes)]
    return StudyCheck(study, problems, quality, tuple(pending))

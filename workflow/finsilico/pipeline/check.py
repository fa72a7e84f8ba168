"""`finsilico check`: everything that a run would read, with nothing fitted or written."""

import shlex
from pathlib import Path

from finsilico.config.document import problems_of
from finsilico.config.study import LarvalStudy
from finsilico.core.shipped import ROOT
from finsilico.errors import InputError
from finsilico.pipeline import schedule
from finsilico.pipeline.run import is_experiment
from finsilico.pipeline.scope import load_run
from finsilico.pipeline.study_check import check_study
from finsilico.power.larval_experiment import larval_scenarios
from finsilico.quality.study import set_aside


def _study(path: Path) -> tuple[list[str], list[str]]:
    """What was found, and the problems that would stop a run."""
    checked = check_study(path)
    study, quality, problems, summary = checked.study, checked.quality, checked.problems, checked.summary()
    if isinstance(study, LarvalStudy):
        from finsilico.pipeline.plate_check import check_plates
        from finsilico.quality.wells import summary as plates_summary

        if study.generator or not study.recordings:
            return [], problems
        quality, own = check_plates(study)
        problems, summary = problems + own, plates_summary(quality)
    lines = [summary]
    if excluded := set_aside(quality):
        lines.append(f"A run would set aside {len(excluded)} of {quality['recording'].nunique()} recordings.")
    return lines, problems


def _experiment(path: Path) -> tuple[list[str], list[str]]:
    try:
        scope = load_run({"experiment": path}, ROOT)
        (experiment,) = scope.experiments.values()
        pilot = scope.pilots.get(experiment.name, "")
        if pilot in scope.larval:
            larval_scenarios(experiment, scope.larval[pilot])
        else:
            schedule.checked(experiment, scope.swimming.get(pilot))
    except InputError as error:
        return [], problems_of(error)
    return _study(scope.files[pilot]) if pilot else ([], [])


def check(path: Path) -> tuple[str, bool]:
    """The report for the screen, and whether a run could start."""
    lines, problems = _experiment(path) if is_experiment(path) else _study(path)
    if problems := list(dict.fromkeys(problems)):
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        lines.append("\n".join([f"{count} would stop a run:", *(f"  - {problem}" for problem in problems)]))
    else:
        lines.append(f"Nothing would stop a run. Next: finsilico run {shlex.quote(str(path))}")
    return "\n\n".join(filter(None, lines)), not problems

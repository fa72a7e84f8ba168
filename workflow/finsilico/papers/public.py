"""Tells whether a study's recordings are the public caffeine trials of Tuqan and Porfiri 2021."""

from functools import cache
from pathlib import PurePosixPath

from finsilico.config.levels import amounts
from finsilico.config.study import SwimmingStudy
from finsilico.core.shipped import ROOT
from finsilico.io.sheet import SheetRow, read_sheet

SHEET = ROOT / "config" / "studies" / "caffeine.tsv"


@cache
def public_trials() -> dict[str, SheetRow]:
    """Read the sheet of the public trials, by the name of each one's file."""
    rows = read_sheet(SHEET, ["recording", "file", "treated", "url", "checksum"], ())
    return {PurePosixPath(row.keys["file"]).name: row for row in rows}


def public_checksums(study: SwimmingStudy) -> dict[str, str]:
    """Return each recording's due checksum if all are named, dosed and treated like distinct public trials; else {}."""
    files = {row.file.name for row in study.recordings.values()}
    if study.simulated or len(files) < len(study.recordings) or not files <= public_trials().keys():
        return {}
    design = study.design
    doses, found = amounts(design.levels.get(design.factor or "", ())) or {}, {}
    for name, row in study.recordings.items():
        trial, dose = public_trials()[row.file.name], doses.get(design.trials[name].get(design.factor or "", ""))
        if dose != float(trial.factors["dose"]) or row.treated != (trial.keys["treated"],):
            return {}
        found[name] = trial.keys["checksum"]
    return found

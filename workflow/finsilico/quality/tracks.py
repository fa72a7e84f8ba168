"""Reads and checks one recording, and gathers the checks of a study into its quality table."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd

from finsilico.config.recording import TrackingSettings
from finsilico.core.tracks import AXES, Scene, Tracks
from finsilico.errors import UnusableRecording
from finsilico.io.footage import Footage, read_footage, treated_fish
from finsilico.quality.inspection import Figures, Inspection, inspect
from finsilico.quality.verdicts import Finding, fish_findings, recording_findings
from finsilico.tables import typed_table

COLUMNS = dict.fromkeys(["recording", "fish", "status", "reason"], "str")
COLUMNS |= {field.name: "float" for field in fields(Figures)} | {"notes": "str", "digest": "str"}
TRACE_POINTS = 1500  # per fish


@dataclass(frozen=True)
class Ingested:
    """`tracks` is None for a recording set aside. `trace` and `scene` are what its picture is drawn from."""

    tracks: Tracks | None
    quality: pd.DataFrame
    trace: pd.DataFrame
    scene: Scene | None = None


def _trace(footage: Footage, inspections: Sequence[Inspection]) -> pd.DataFrame:
    """A thinned copy of the tracks. Each row stands for a stretch of frames, and has all their faults."""
    tracks = footage.tracks
    starts = np.arange(0, tracks.frames, -(-tracks.frames // TRACE_POINTS))
    tables = []
    for number, inspection in enumerate(inspections):
        shown = starts.copy()
        faulty = np.flatnonzero(inspection.marks["jump"] | inspection.marks["outside"])
        shown[np.searchsorted(starts, faulty, side="right") - 1] = faulty
        table = {"fish": inspection.fish, "time": tracks.times[shown]}
        table |= dict(zip(AXES, tracks.positions[0, number, shown].T, strict=False))
        if footage.views is not None:
            table["side_x"] = footage.views[1, number, shown, 0]
        tables.append(
            pd.DataFrame(
                table | {name: np.logical_or.reduceat(mask, starts) for name, mask in inspection.marks.items()}
            )
        )
    return pd.concat(tables, ignore_index=True)


def _reasons(findings: Iterable[Finding]) -> str:
    return " ".join(dict.fromkeys(finding.reason for finding in findings))


def _digest(tracks: Tracks) -> str:
    """Equal for equal tracks, whatever their files' names and formats."""
    micrometres = np.rint(np.nan_to_num(tracks.positions.astype(float), nan=-1e6) * 1e4).clip(-1e15, 1e15)
    return hashlib.sha256(micrometres.astype(np.int64).tobytes()).hexdigest()[:16]


def ingest(
    name: str,
    files: Sequence[Path],
    side_files: Sequence[Path],
    settings: TrackingSettings,
    treated: Sequence[str] = (),
    simulated: bool = False,
) -> Ingested:
    """A fault of the files sets the recording aside. A fault of the study raises InputError."""
    try:
        footage = read_footage(files, side_files, settings, simulated)
    except UnusableRecording as error:
        row = {"recording": name, "status": "excluded", "reason": str(error), "notes": ""}
        return Ingested(None, typed_table([row], COLUMNS), typed_table([], {"fish": "str", "time": "float"}))
    inspections = inspect(footage)
    shared = list(recording_findings(footage, inspections, settings.end))
    findings = [[*shared, *fish_findings(footage, inspection)] for inspection in inspections]
    fatal = [finding for own in findings for finding in own if finding.status == "excluded"]
    notes = " ".join(dict.fromkeys(note for camera in footage.cameras for note in camera.raw.notes))
    rows, digest = [], _digest(footage.tracks)
    for inspection, own in zip(inspections, findings, strict=True):
        status = "excluded" if fatal else "flagged" if own else "ok"
        reason = _reasons([finding for finding in own if finding in fatal] or fatal[:1] or own)
        row = {"recording": name, "fish": inspection.fish, "status": status, "reason": reason, "notes": notes}
        rows.append(row | asdict(inspection.figures) | {"digest": digest})
    tracks, scene = None, footage.tracks.scene
    if not fatal:
        tracks = replace(footage.tracks, scene=scene.model_copy(update={"treated": treated_fish(treated, footage)}))
    return Ingested(tracks, typed_table(rows, COLUMNS), _trace(footage, inspections), scene)

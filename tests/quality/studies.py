"""Small made-up recordings, and the study files that list them."""

import numpy as np
import pandas as pd
import yaml

from finsilico.config.recording import FootageSettings
from finsilico.io.study import RecordingFiles
from finsilico.quality.recording import read_recording
from finsilico.report.text.quality import worded_quality

FPS = 25
SETTINGS = {"fps": FPS, "arena": {"shape": "circle", "diameter": 60}}


def swimming(fish=2, seconds=60, fps=FPS, axes=2, seed=1):
    """Smooth wandering at about 8 cm/s, within 16 cm of zero on each axis, as [fish, frame, axis]."""
    generator, sizes = np.random.default_rng(seed), np.array([10, 4, 1.5, 0.3])
    rates = generator.uniform(0.7, 1.3, (fish, 1, axes, 4)) * [0.5, 1.2, 2.9, 7]
    phases = generator.uniform(0, 2 * np.pi, rates.shape)
    return np.sin(np.arange(round(seconds * fps))[:, None, None] / fps * rates + phases) @ sizes


def long_table(positions):
    """One fish after another, numbered from 1."""
    fish, frames, axes = positions.shape
    table = pd.DataFrame(positions.reshape(-1, axes), columns=list("xyz"[:axes]))
    return table.assign(frame=np.tile(np.arange(frames), fish), fish=np.repeat(np.arange(fish) + 1, frames))


def write_recording(path, positions):
    path.parent.mkdir(parents=True, exist_ok=True)
    long_table(positions).to_csv(path, index=False, float_format="%.4f")
    return path


def read_files(files, side_files=(), **settings):
    return read_recording("trial", RecordingFiles(files, side_files), FootageSettings(**settings))


def reasons(quality):
    """Each row's findings, as the user reads them."""
    return worded_quality(quality)["reason"].tolist()


def ingested(folder, positions, side=None, **settings):
    side_files = [] if side is None else [write_recording(folder / "side.csv", side)]
    files = [write_recording(folder / "trial.csv", positions)]
    return read_files(files, side_files, **SETTINGS | settings)


def write_study(folder, rows, **keys):
    """`rows` are those of the sheet. A key given as None is left out."""
    folder.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(folder / "sheet.tsv", sep="\t", index=False)
    study = {"name": "tiny", "model": "2d", "recordings": "sheet.tsv", "simulated": True} | SETTINGS | keys
    text = yaml.safe_dump({key: value for key, value in study.items() if value is not None}, allow_unicode=True)
    (folder / "study.yaml").write_text(text, encoding="utf-8")
    return folder / "study.yaml"

"""Removes what the pipeline wrote and no longer stands. It goes by its own records, and touches no other file."""

import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from finsilico.config.names import RESULTS
from finsilico.pipeline.batches import Stage, stands

FIGURE_FILES = (".png", ".pdf", ".svg", ".parquet")


def forget_undone(studies: Iterable[str]) -> None:
    """Remove each receipt whose files were since deleted or made anew, so that Snakemake runs its job again."""
    for folder in (RESULTS / study for study in studies):
        for receipt in folder.glob("stages/batches/*/*.json"):
            if not all(stands(Path(file), key, outputs) for file, key, outputs in json.loads(receipt.read_text())):
                receipt.unlink()
        if not (folder / "report.html").is_file():
            (folder / "stages" / "assay-report.txt").unlink(missing_ok=True)


def _own_files(folder: Path) -> Iterator[Path]:
    """List the figures, each known by the table beside it, and the virtual trials in a folder."""
    yield from [table.with_suffix(suffix) for table in folder.glob("*.parquet") for suffix in FIGURE_FILES]
    if folder.name == "virtual-tracks":
        yield from [folder / "index.csv", *folder.glob("simulated-*")]


def _remove(path: Path) -> None:
    if not path.is_dir():
        path.unlink(missing_ok=True)
    elif path.parts[2] == "stages":
        shutil.rmtree(path)
    else:
        for file in (*_own_files(path), path / ".snakemake_timestamp"):
            file.unlink(missing_ok=True)
        with suppress(OSError):  # it still holds a user's file
            path.rmdir()


def remove_recordings(study: str, recordings: Collection[str], stages: Sequence[Stage]) -> None:
    """Remove the files of recordings that have left the sheet, and the twins of a fit that is no longer asked for.

    That fit itself is slow to make, and stays under `stages` for as long as its recording is on the sheet.
    """
    folder = RESULTS / study
    for name in sorted(path.stem for path in folder.glob("stages/checks/*.parquet")):
        for stage in (stage for stage in reversed(stages) if name not in stage.batch_of(study)):
            files = [Path(path) for path in stage.written(study, name).values()]
            if name not in recordings or any(path.parts[2] != "stages" for path in files):
                for path in (Path(stage.key_file(study, name)), *files):
                    _remove(path)
        for suffix in FIGURE_FILES if name not in recordings else ():
            _remove(folder / "figures" / "likeness" / f"twins-{name}{suffix}")


def remove_outputs(name: str, rules: Iterable[tuple[str, Sequence[str]]], wanted: Collection[str]) -> None:
    """Remove what no longer applies to a study or an experiment, such as a classification that is not asked for.

    `rules` has the patterns of each rule's log and outputs. Only the outputs of one that has left its log can go.
    """
    for patterns in rules:
        log, *outputs = (
            one.replace("{study}", name).replace("{experiment}", name) for one in (patterns[0], *patterns[1])
        )
        shown = [one for one in outputs if one.startswith(f"results/{name}/") and Path(one).parts[2] != "stages"]
        if Path(log).is_file() and (stale := [one for one in shown if one not in wanted]):
            for path in map(Path, [*stale, *[log] * (stale == shown)]):
                _remove(path)

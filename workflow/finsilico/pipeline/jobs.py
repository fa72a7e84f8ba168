"""Runs one workflow script: its rule's files and settings arrive as the typed arguments of its `main`."""

import gc
import hashlib
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import validate_call

from finsilico.errors import STOPPED, InputError
from finsilico.pipeline.launch import failure_file
from finsilico.tables import Provenance, current_provenance


def checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def checksums(inputs: Iterable[str]) -> dict[str, str]:
    """Hash these files, and those in these folders. Tables get shared, so no name says where a user's data lie."""
    files = [file for path in map(Path, inputs) for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    top = os.path.commonpath([file.parent for file in files if file.is_absolute()] or [Path("/")])
    return {str(file.relative_to(top) if file.is_absolute() else file): checksum(file) for file in files}


def run(main: Callable[..., None]) -> None:
    """Call `main` with the job on standard input, as `finsilico.pipeline.launch` wrote it."""
    gc.freeze()  # spares the collector the imported libraries, which is a tenth of a short job
    job, settings, log = json.loads(input()), json.loads(input()), Path(input())
    failure_file(log).unlink(missing_ok=True)
    current_provenance.set(Provenance(seed=settings.get("seed", job["seed"]), inputs=checksums(job["inputs"])))
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that partial files are removed
    try:
        validate_call(main)(**job["arguments"], **settings)
    except InputError as error:
        failure_file(log).write_text(str(error), "utf-8")
        sys.exit(f"{STOPPED}{error}")
    except Exception as error:
        fault = (
            f"The step {Path(sys.argv[0]).stem} failed with {error!r:.300}. Please report this, with {log.resolve()}."
        )
        failure_file(log).write_text(fault, "utf-8")
        raise

"""Runs one job: its rule's files and settings arrive as the typed arguments of a script's `main`."""

import hashlib
import importlib.util
import json
import os
import signal
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, validate_call

from finsilico.errors import STOPPED, InputError
from finsilico.io.checksums import checksum
from finsilico.pipeline.batches import stands
from finsilico.pipeline.launch import failure_file
from finsilico.tables import Provenance, current_provenance, writing


class Call(BaseModel):
    """One call of a script's `main`. That of a batch has a `key_file`, and is skipped if its key is the one there."""

    arguments: dict[str, Any]
    inputs: list[str]
    outputs: list[Path] = []
    key_file: Path | None = None


class Job(BaseModel):
    """What `finsilico.pipeline.launch` sends. `code` is the script's fingerprint, and a batch has a `receipt`."""

    calls: list[Call]
    code: str
    seed: int
    receipt: Path | None = None


@cache
def main_of(script: Path) -> Callable[..., None]:
    """Import a script, and return its `main`, which then checks and converts its arguments."""
    spec = importlib.util.spec_from_file_location(script.stem, script)
    assert spec and spec.loader
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return validate_call(module.main)


def checksums(inputs: Iterable[str]) -> dict[str, str]:
    """Hash these files, and those in these folders. Tables get shared, so no name says where a user's data lie."""
    files = [file for path in map(Path, inputs) for file in (sorted(path.rglob("*")) or [path]) if file.is_file()]
    top = os.path.commonpath([file.parent for file in files if file.is_absolute()] or [Path("/")])
    return {str(file.relative_to(top) if file.is_absolute() else file): checksum(file) for file in files}


def _call(script: Path, job: Job, call: Call, settings: dict[str, Any]) -> str:
    """Make one call unless its results stand already, and return their key."""
    inputs = checksums(call.inputs)
    key = hashlib.sha256(json.dumps([job.code, settings, list(call.arguments), inputs]).encode()).hexdigest()
    if call.key_file:
        if stands(call.key_file, key, call.outputs):
            return key
        call.key_file.unlink(missing_ok=True)
    current_provenance.set(Provenance(seed=settings.get("seed", job.seed), inputs=inputs))
    main_of(script)(**call.arguments, **settings)
    if call.key_file:
        call.key_file.parent.mkdir(parents=True, exist_ok=True)
        call.key_file.write_text(key)
    return key


def run(script: Path) -> int:
    """Run the job on standard input, and return its exit status. One that fails leaves its reason beside its log."""
    job, settings, log = Job.model_validate_json(input()), json.loads(input()), Path(input())
    failure_file(log).unlink(missing_ok=True)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that partial files are removed
    try:
        keys = [_call(script, job, call, own) for call, own in zip(job.calls, settings, strict=True)]
    except InputError as error:
        failure_file(log).write_text(str(error), "utf-8")
        print(f"{STOPPED}{error}", file=sys.stderr)
        return 1
    except Exception as error:
        fault = f"The step {script.stem} failed with {error!r:.300}. Please report this, with {log.resolve()}."
        failure_file(log).write_text(fault, "utf-8")
        raise
    if job.receipt:
        listed = [
            (str(call.key_file), key, list(map(str, call.outputs))) for call, key in zip(job.calls, keys, strict=True)
        ]
        with writing(job.receipt) as partial:
            partial.write_text(json.dumps(listed))
    return 0

"""How a rule starts its script. `finsilico.pipeline.jobs` is the other end."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic_core import to_json

from finsilico.core.fingerprint import fingerprint
from finsilico.pipeline.batches import Stage
from finsilico.pipeline.worker import command

# Snakemake's `script:` cannot start an interpreter whose path has a space, so every rule uses this shell command.
RUN = "printf '%s\\n' {params.job:q} {params.settings:q} {log:q} | {params.command} 2> {log:q}"


def failure_file(log: Path) -> Path:
    """Return where a job that fails leaves its reason."""
    return log.with_suffix(".failed")


@cache
def _code(script: Path) -> str:
    """Hash a script's code. Wording counts only for those in the folder `report`, whose outputs no other job reads."""
    return fingerprint(script, wording=script.parent.name == "report")


def _chosen(settings: Mapping[str, Any], wildcards: Any) -> dict[str, Any]:
    return {key: value(wildcards) if callable(value) else value for key, value in settings.items()}


@dataclass(frozen=True)
class Launcher:
    """Makes rules' `params`. `workflow` is the folder that holds the scripts and, in a checkout, the library.

    Snakemake reruns a job when `code` or `settings` changes. It does not track the params that are functions of the
    job's files.
    """

    python: str
    workflow: Path
    seed: int

    def _params(self, script: Path) -> dict[str, Any]:
        return {
            "code": lambda wildcards: _code(script),
            "command": lambda wildcards, output: command(self.python, self.workflow, script),
        }

    def __call__(self, name: str, /, *, threaded: bool = False, **settings: Any) -> dict[str, Any]:
        """Return the params of a rule that runs a script once.

        Its `main` receives the rule's named inputs and outputs, the `settings` (values, or functions of the wildcards)
        and, if `threaded`, the rule's `threads`.
        """
        script = self.workflow / "scripts" / f"{name}.py"

        def job(wildcards: Any, input: Mapping[str, Any], output: Mapping[str, Any], threads: int) -> str:
            arguments = dict(input.items()) | dict(output.items()) | ({"threads": threads} if threaded else {})
            calls = [{"arguments": arguments, "inputs": list(input)}]
            return json.dumps({"calls": calls, "code": _code(script), "seed": self.seed})

        return self._params(script) | {"job": job, "settings": lambda w: to_json([_chosen(settings, w)]).decode()}

    def each(self, name: str, stage: Stage, /, **settings: Any) -> dict[str, Any]:
        """Return the params of a rule that runs a script for each recording of a batch.

        Its `main` receives the files that the `stage` reads and writes, and the `settings`, whose functions also get
        the wildcard `recording`.
        """
        script = self.workflow / "scripts" / f"{name}.py"

        def call(study: str, recording: str) -> dict[str, Any]:
            read, written = stage.read(study, recording), stage.written(study, recording)
            inputs = [path for paths in read.values() for path in ([paths] if isinstance(paths, str) else paths)]
            files = {"inputs": inputs, "outputs": list(written.values()), "key_file": stage.key_file(study, recording)}
            return files | {"arguments": {**read, **written}}

        def job(wildcards: Any, output: list[str]) -> str:
            calls = [call(wildcards.study, recording) for recording in stage.members(wildcards)]
            return json.dumps({"calls": calls, "code": _code(script), "seed": self.seed, "receipt": output[0]})

        def chosen(wildcards: Any) -> str:
            each = (SimpleNamespace(study=wildcards.study, recording=one) for one in stage.members(wildcards))
            return to_json([_chosen(settings, one) for one in each]).decode()

        def contents(wildcards: Any) -> str:
            return json.dumps([(one, *stage.read(wildcards.study, one)) for one in stage.members(wildcards)])

        return self._params(script) | {"job": job, "settings": chosen, "recordings": contents}

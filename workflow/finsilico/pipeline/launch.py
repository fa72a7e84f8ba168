"""How a rule starts its script. `finsilico.pipeline.jobs` is the other end."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from finsilico.core.fingerprint import fingerprint

# Snakemake's `script:` cannot start an interpreter whose path has a space, so every rule uses this shell command.
# Linear algebra gets one thread, because its rounding depends on the number of threads.
RUN = (
    "printf '%s\\n' {params.files:q} {params.settings:q} {log:q} | "
    "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 {params.command} 2> {log:q}"
)


def failure_file(log: Path) -> Path:
    """Return where a job that fails leaves its reason."""
    return log.with_suffix(".failed")


@dataclass(frozen=True)
class Launcher:
    """`workflow` is the folder that holds the scripts and, in a checkout, the library."""

    python: str
    workflow: Path
    seed: int

    def __call__(self, script: str, *, threaded: bool = False, **settings: Any) -> dict[str, Any]:
        """Return the `params` of a rule that runs `script`.

        The script's `main` receives the rule's named inputs and outputs, the `settings` (values, or functions of the
        wildcards) and, if `threaded`, the rule's `threads`. Snakemake reruns a job when `code` or `settings` changes;
        it does not track the two params that are functions of the job's files. Wording counts as code only for the
        scripts in the folder `report`, whose outputs no computation reads.
        """
        path = self.workflow / "scripts" / f"{script}.py"

        def code(wildcards: Any) -> str:
            return fingerprint(path, wording=path.parent.name == "report")

        def chosen(wildcards: Any) -> str:
            return to_json(
                {key: value(wildcards) if callable(value) else value for key, value in settings.items()}
            ).decode()

        def files(wildcards: Any, input: Mapping[str, Any], output: Mapping[str, Any], threads: int) -> str:
            arguments = dict(input.items()) | dict(output.items()) | ({"threads": threads} if threaded else {})
            return json.dumps({"arguments": arguments, "inputs": list(input), "seed": self.seed})

        def command(wildcards: Any, output: Any) -> str:
            library = f"PYTHONPATH={shlex.quote(str(self.workflow))}${{PYTHONPATH:+:$PYTHONPATH}}"
            return f"{library} {shlex.join([self.python, '-P', str(path)])}"

        return {"code": code, "settings": chosen, "files": files, "command": command}

"""`finsilico run`: Snakemake, pointed at the workflow that came with the package."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from finsilico.config.document import read_document
from finsilico.core.shipped import ROOT

OWN_RESOURCES = ("--profile", "--executor", "-e", "--jobs", "-j")  # with these, "all cores" would cap a cluster


def is_experiment(path: Path) -> bool:
    """Tell an experiment file from a study file by its keys."""
    keys = set(read_document(path))
    return bool(keys & {"population", "arms"}) and "recordings" not in keys


def snakemake_arguments(path: Path, extra: Sequence[str]) -> list[str]:
    """Build Snakemake's command line. It keeps only the last `--config`, so the file joins the user's own."""
    # Snakemake strips a value's outer quotes and reads the rest as YAML; the spaces keep the quotes on.
    quoted = json.dumps(str(path.absolute()), ensure_ascii=False)
    setting = f"{'experiment' if is_experiment(path) else 'study'}= {quoted} "
    words = [part for word in extra for part in (word.split("=", 1) if word.startswith("--config=") else [word])]
    if configs := [place for place, word in enumerate(words) if word in ("--config", "-C")]:
        words.insert(configs[-1] + 1, setting)
    cores = [] if any(word.startswith(OWN_RESOURCES) for word in words) else ["--cores", "all"]
    shipped = ["--snakefile", str(ROOT / "Snakefile"), "--workflow-profile", str(ROOT / "profiles" / "default")]
    return ["--config", setting, *shipped, *cores, *words]


def run(path: Path, extra: Sequence[str]) -> NoReturn:
    """Hand this process over to Snakemake, and with it Ctrl-C and the exit status."""
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *snakemake_arguments(path, extra)])

"""Runs Snakemake as a user does, on a copy of the workflow that a test may edit."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from finsilico.core.shipped import ROOT

SHIPPED = ("workflow", "config", "resources", "envs", "profiles")


def copy_checkout(folder):
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


@dataclass(frozen=True)
class Project:
    """Commands are typed in the study's folder, with a relative path to it, and write under `folder`."""

    checkout: Path
    study: Path
    folder: Path

    @property
    def results(self):
        return self.folder / "results"

    def start(self, *arguments, config=(), cores=1):
        command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", self.checkout / "Snakefile"]
        command += ["--directory", self.folder, "--cores", str(cores), "--config", f"study={self.study.name}", *config]
        return subprocess.Popen(
            command,
            cwd=self.study.parent,
            env=os.environ | {"PWD": str(self.study.parent), "no_proxy": "127.0.0.1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def run(self, *arguments, fails=False, **options):
        """All that the run printed."""
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def stop(self, *arguments, **options):
        """The paragraph that ends a run that must fail."""
        output = self.run(*arguments, fails=True, **options)
        assert "Traceback" not in output
        assert output.count("finsilico stopped: ") == 1
        last = output.strip().splitlines()[-1]
        assert last.startswith("finsilico stopped: ")
        return last

    def plan(self, *arguments, **options):
        """How many jobs of each rule a run would start."""
        counts = re.findall(r"^(\w+) +(\d+)$", self.run(*arguments, "--dry-run", **options), re.MULTILINE)
        return {rule: int(count) for rule, count in counts if rule != "total"}


@contextmanager
def edited(path, old, new):
    """Until the block ends. The file keeps its date, as one that is copied in from elsewhere may."""
    original, dates = path.read_bytes(), (path.stat().st_atime_ns, path.stat().st_mtime_ns)
    assert old.encode() in original
    try:
        path.write_bytes(original.replace(old.encode(), new.encode(), 1))
        os.utime(path, ns=dates)
        yield
    finally:
        path.write_bytes(original)
        os.utime(path, ns=dates)

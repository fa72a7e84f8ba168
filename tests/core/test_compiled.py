"""Each test edits a small library of its own, which has the real `compiled` and `fingerprint`."""

import os
import shutil
import subprocess
import sys

import pytest

from finsilico.core.fingerprint import PACKAGE

MODULES = {
    "constant": "FACTOR = 2",
    "term": "from numba.extending import register_jitable\nfrom finsilico.constant import FACTOR\n"
    "@register_jitable\ndef scaled(x):\n    return FACTOR * x",
    "kernel": "from finsilico import term\nfrom finsilico.core.compiled import compiled\n"
    "@compiled\ndef run(x):\n    return term.scaled(x)",
}
JOB = """
from pathlib import Path
from numba.core import event
from finsilico.kernel import run
{meanwhile}
with event.install_recorder("numba:compile") as recorder:
    result = run(10) + run(0.0)
print(int(result), sum(e.is_start and e.data["dispatcher"].__name__ == "run" for _, e in recorder.buffer))
"""


class Library:
    def __init__(self, folder):
        self.package, self.cache = folder / "finsilico", folder / "cache"
        (self.package / "core").mkdir(parents=True)
        for name in ("__init__", "core/__init__", "core/compiled", "core/fingerprint"):
            shutil.copy(PACKAGE / f"{name}.py", self.package / f"{name}.py")
        for name, text in MODULES.items():
            (self.package / f"{name}.py").write_text(text)

    def start(self, meanwhile="", **environment):
        return subprocess.Popen(
            [sys.executable, "-B", "-c", JOB.format(meanwhile=meanwhile)],
            cwd=self.package.parent,
            env=os.environ | {"NUMBA_CACHE_DIR": str(self.cache)} | environment,
            stdout=subprocess.PIPE,
        )

    def run(self, meanwhile="", **environment):
        return finished(self.start(meanwhile, **environment))


def finished(job):
    """The job's result, and how many of its two sets of argument types it compiled for."""
    return tuple(map(int, job.communicate(timeout=80)[0].split()))


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


@pytest.mark.slow
def test_jobs_that_start_together_compile_once_and_later_jobs_never(library):
    results, compilations = zip(*map(finished, [library.start() for _ in range(3)]), strict=True)
    assert results == (20, 20, 20)
    assert sum(compilations) == 2
    assert library.run() == (20, 0)


def test_an_edit_two_imports_away_takes_effect_even_if_made_while_a_job_runs(library):
    assert library.run("Path('finsilico/constant.py').write_text('FACTOR = 3')") == (20, 2)
    assert library.run() == (30, 2)


@pytest.mark.slow
def test_another_copy_of_the_same_code_compiles_nothing(library, tmp_path):
    assert library.run() == (20, 2)
    assert Library(tmp_path / "copy").run(NUMBA_CACHE_DIR=str(library.cache)) == (20, 0)


@pytest.mark.slow
def test_unlike_processors_share_a_cache_but_no_file_in_it(library):
    assert library.run() == (20, 2)
    before = {path: path.read_bytes() for path in library.cache.rglob("*.nb?")}
    assert library.run(NUMBA_CPU_NAME="generic") == (20, 2)
    assert before and all(path.read_bytes() == content for path, content in before.items())


def test_a_job_runs_and_says_what_to_set_where_no_cache_can_be_written(library, capfd):
    library.cache.touch()
    assert library.run() == (20, 2)
    assert "NUMBA_CACHE_DIR" in capfd.readouterr().err

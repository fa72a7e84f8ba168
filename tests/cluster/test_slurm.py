"""The shipped profile, and a study run through the Slurm that slurm.sh starts. No other Slurm is ever used."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from finsilico.core.shipped import ROOT
from tests.quality.studies import swimming, write_recording, write_study
from tests.workflow.project import Project, copy_checkout

PROFILE = ROOT / "profiles" / "slurm"
CONFIG = Path("/etc/slurm/slurm.conf")
SET_UP = not os.environ.get("SLURM_CONF") and os.access(CONFIG, os.R_OK) and "=finsilico-test\n" in CONFIG.read_text()


def test_the_profile_names_only_rules_that_exist():
    profile = yaml.safe_load((PROFILE / "config.yaml").read_text(encoding="utf-8"))
    text = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/rules/*.smk"))
    assert {*profile["set-resources"], *profile["groups"]} <= set(re.findall(r"rule (\w+):", text))


def tables_and_pictures(project):
    files = [path for pattern in ("*.parquet", "*.png") for path in project.results.rglob(pattern)]
    return {str(path.relative_to(project.results)): path.read_bytes() for path in files}


def submitted():
    """The state of each job that the controller remembers."""
    listing = subprocess.check_output(["squeue", "--noheader", "--states=all", "--format=%i %T"], text=True)
    return dict(line.split() for line in listing.splitlines())


@pytest.mark.slow
@pytest.mark.skipif(not SET_UP, reason="tests/cluster/slurm.sh has not started its Slurm")
def test_a_study_gives_the_same_bytes_through_slurm_as_on_one_machine(tmp_path):
    for seed, name in enumerate("ab"):
        write_recording(tmp_path / f"{name}.csv", swimming(seed=seed))
    rows = [{"recording": name, "file": f"{name}.csv"} for name in "ab"]
    study = write_study(tmp_path, rows, twins={"refine": ["a"], "effort": 0.1, "count": 2})
    checkout = copy_checkout(tmp_path / "my finsilico")
    local, cluster = (Project(checkout, study, tmp_path / name) for name in ("local", "cluster"))
    targets = [f"results/tiny/{name}" for name in ("parameters.parquet", "metrics.parquet", "figures/quality")]

    local.run(*targets, cores=2)
    earlier = submitted()
    quickly = "--slurm-init-seconds-before-status-checks=5", "--seconds-between-status-checks=2"
    cluster.run(*targets, f"--profile={PROFILE}", "--slurm-status-command=squeue", *quickly, cores=4)

    states = [state for job, state in submitted().items() if job not in earlier]
    assert 6 <= len(states) <= 12, "the batches are not spread, or the small jobs are not grouped"
    assert set(states) == {"COMPLETED"}
    expected, found = tables_and_pictures(local), tables_and_pictures(cluster)
    assert "tiny/twins/refined/a.parquet" in expected
    assert [name for name in expected | found if found.get(name) != expected.get(name)] == []

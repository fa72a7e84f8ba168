"""The default job, and the six real caffeine trials."""

import re
import subprocess
import sys

import pytest

from finsilico.tables import read_table
from tests.workflow.project import Project, copy_checkout

pytestmark = pytest.mark.slow

# From unfiltered positions, in cm: the treated fish to the untreated ones, and among the untreated
DISTANCES = {
    "dose0-group5": (15.7, 12.4),
    "dose0-group7": (7.4, 4.7),
    "dose25-group3": (26.0, 6.5),
    "dose25-group4": (52.3, 39.9),
    "dose50-group3": (32.3, 8.8),
    "dose70-group3": (41.6, 5.2),
}


def test_the_default_job_needs_no_download_and_writes_only_under_results(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "--summary"]
    summary = subprocess.run(command, cwd=copy_checkout(tmp_path), capture_output=True, text=True, check=True).stdout
    outputs = [line.split("\t")[0] for line in summary.splitlines()[1:] if "\t" in line]
    assert {"results/tank-sweep/speeds.parquet", "results/claims.parquet"} <= set(outputs)
    assert all(output.startswith("results/") for output in outputs)


@pytest.mark.parametrize("setting", ["seed=1", "experiment=config/experiments/drug.yaml"])
def test_every_output_that_users_see_is_a_target_since_others_count_as_stale(checkout, tmp_path, setting):
    command = [sys.executable, "-m", "snakemake", "--workflow-profile=none", "-n", "-d", tmp_path, "--config", setting]
    plan = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True).stdout
    made = {path for line in re.findall("(?m)^ +output: (.*)", plan) for path in line.split(", ")}
    shown = {path for path in made if re.match("results/[^/]+/(?!stages/|simulated/)", path)}
    assert shown and shown <= set(re.search("rule all:\n +input: (.*)", plan)[1].split(", "))


def test_every_step_to_the_default_jobs_first_report_goes_ahead_of_all_others(checkout, tmp_path):
    def priorities(*targets):
        command = [sys.executable, "-m", "snakemake", *targets, "--workflow-profile=none", "-n", "-d", tmp_path]
        plan = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True).stdout
        jobs = (dict(re.findall(r"(?m)^ +(log|priority): (.*)", job)) for job in plan.split("\n\n"))
        return {job["log"]: int(job.get("priority", 0)) for job in jobs if "log" in job}

    first, every = priorities("results/example-novel-tank/stages/assay-report.txt"), priorities()
    assert min(first.values()) > max(every[log] for log in every.keys() - first.keys())


def test_the_recorded_distances_of_the_real_trials_are_right(checkout, real_data, tmp_path):
    project = Project(checkout, real_data / "caffeine" / "study.yaml", tmp_path)
    recorded = "results/caffeine-six/stages/measures/recorded-fish.parquet"
    project.run(recorded)
    whole = read_table(tmp_path / recorded).query("bin.isna() and fish.isna()").set_index(["recording", "metric"])
    for name, expected in DISTANCES.items():
        found = whole.loc[name].loc[["treated_distance", "untreated_distance"], "value"].tolist()
        assert found == pytest.approx(expected, rel=0.02)

"""finsilico as a user installs it: outside the checkout, in paths with spaces and accents."""

import os
import re
import subprocess
import sys
import sysconfig
import venv

import pandas as pd
import pytest

from finsilico.core.shipped import ROOT
from tests.io import exports

pytestmark = pytest.mark.slow


def succeeds(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def terminal(folder, source):
    """Installs `source` in a new environment that borrows the dependencies of this one, and returns its shell."""
    home, work = folder / "mon environnement à moi", folder / "données d'été"
    venv.create(home, with_pip=True)
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    succeeds([home / "bin" / "python", "-m", "pip", "install", *offline, source])
    work.mkdir()
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {"PATH": os.pathsep.join([str(home / "bin"), os.defpath]), "PWD": str(work)}

    def shell(line):
        return succeeds(line, shell=True, cwd=work, env=variables)

    assert shell("python -c 'from finsilico.core.shipped import ROOT; print(ROOT)'").startswith(str(home))
    return shell, work


def test_the_tutorial_goes_from_nothing_to_a_report_with_the_wheel(tmp_path):
    succeeds([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT)
    shell, work = terminal(tmp_path, *tmp_path.glob("*.whl"))
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    *first, in_full = re.findall(r"```bash\n(.*?)\n```", page, re.S)
    said = {line: shell(line) for line in first}
    with (work / "study.yaml").open("a") as study:  # the last step at a reduced size
        study.write("twins: {refine: [control-1], effort: 0.05}\n")
    said[in_full] = shell(in_full)

    report = work / re.search(r"`(results/\S+/report.html)`", page)[1]
    assert all(said[line].strip().endswith(str(report)) for line in (first[-1], in_full))
    assert "simulated" in report.read_text(encoding="utf-8").lower()
    assert said["finsilico example tracks"].rpartition("Next: ")[2].strip() in said
    metrics = pd.read_parquet(report.with_name("metrics.parquet"))
    assert set(metrics["source"]) == {"recorded", "published", "refined"}
    speeds = metrics.query("source == 'recorded' and metric == 'speed' and bin.isna()")
    assert speeds["value"].notna().sum() == 8


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_all_three_commands_work_when_installed_from_a_git_url(tmp_path):
    shell, work = terminal(tmp_path, f"git+{ROOT.as_uri()}")
    (work / "à lire").mkdir()
    exports.long_table(exports.swim(frames=200)).to_csv(work / "à lire" / "bac n°1.csv", index=False)
    shell("finsilico init 'à lire' --px-per-cm 10 && finsilico check study.yaml")
    shell("finsilico run study.yaml results/à-lire/quality.parquet --config seed=2")
    assert len(pd.read_parquet(work / "results" / "à-lire" / "quality.parquet")) == 2

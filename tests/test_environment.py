"""pyproject.toml says what is needed; both files in envs/ must pin just that."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from finsilico.core.shipped import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PINS = dict(line.split("==") for line in (ROOT / "envs" / "requirements.txt").read_text().splitlines()[1:])


def test_every_requirement_is_pinned_at_a_version_that_it_allows():
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for wanted in map(Requirement, PROJECT["dependencies"] + extras):
        assert PINS[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_conda_environment_has_the_same_versions():
    names = [canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]]
    listed = yaml.safe_load((ROOT / "envs" / "finsilico.yaml").read_text())["dependencies"][-1]["pip"]
    assert listed == [f"{name}=={PINS[name]}" for name in names if name != "snakemake"]

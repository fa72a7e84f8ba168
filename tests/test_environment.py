"""pyproject.toml says what is needed; both files in envs/ must pin just that, and run.py installs it."""

import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import run
from finsilico.core.shipped import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PINS = (ROOT / "envs" / "requirements.txt").read_text().splitlines()[1:]
SYSTEMS = [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "x86_64"), ("darwin", "arm64")]


def name(line):
    return canonicalize_name(Requirement(line).name)


@pytest.mark.parametrize(("system", "machine"), SYSTEMS)
def test_every_requirement_is_pinned_once_at_a_version_that_it_allows(system, machine):
    def applying(lines):
        here = {"sys_platform": system, "platform_machine": machine}
        return [one for one in map(Requirement, lines) if not one.marker or one.marker.evaluate(here)]

    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    pins = applying(PINS)
    for wanted in applying(PROJECT["dependencies"] + extras):
        ((pin,),) = (one.specifier for one in pins if one.name == canonicalize_name(wanted.name))
        assert pin.version in wanted.specifier


def test_the_conda_environment_has_the_same_versions():
    names = set(map(name, PROJECT["dependencies"])) - {"snakemake"}
    listed = yaml.safe_load((ROOT / "envs" / "finsilico.yaml").read_text())["dependencies"][-1]["pip"]
    assert listed == [line for line in PINS if name(line) in names]


def test_uv_is_sent_where_pip_would_look():
    listing = [
        ":env:.index-url='http://127.0.0.1/from-the-variable'",
        "download.no-index='1'",
        "global.find-links='\\n/wheels\\n/more'",
        "global.index-url='http://127.0.0.1/from-the-file'",
        "install.cert='/my certificates.pem'",
    ]
    variables, flags = run.uv_settings("\n".join(listing))
    assert variables["UV_DEFAULT_INDEX"] == "http://127.0.0.1/from-the-variable"
    assert (variables["UV_FIND_LINKS"], variables["SSL_CERT_FILE"]) == ("/wheels,/more", "/my certificates.pem")
    assert (flags, run.uv_settings("global.no-index='true'")[1]) == ([], ["--no-index"])


@pytest.mark.parametrize(("version", "kept"), [("3.9", False), ("3.11", True), ("3.13", True), ("3.14", False)])
def test_the_running_python_is_kept_unless_it_lacks_wheels(monkeypatch, version, kept):
    monkeypatch.setattr(run.sysconfig, "get_python_version", lambda: version)
    assert (run.usable_python() == sys.executable) == kept

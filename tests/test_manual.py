"""The manual against the code, and the files by which others find and cite the project."""

import re
import subprocess
import sys

import pytest
import yaml

from docs import generate
from finsilico import __version__
from finsilico.core.shipped import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("config/*.md"), *ROOT.glob("resources/**/*.md")]
STALE = "Run `python docs/generate.py`."


def prose(page):
    return re.sub("```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", prose(page))
    }


def test_every_link_between_pages_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))]
    broken = []
    for page, link in links:
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert links
    assert broken == []


def test_the_reference_is_that_of_the_code():
    assert (ROOT / "docs" / "reference.md").read_text(encoding="utf-8") == generate.reference(), STALE


def test_every_key_says_what_it_means():
    assert re.findall(r"(?m)^\| `(?!shape)(\w+)`.*\|  \|$", generate.reference()) == []


@pytest.mark.slow
def test_the_rule_graph_is_that_of_the_rules():
    assert (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8") == generate.architecture(), STALE


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))["version"] == __version__


@pytest.mark.slow
def test_the_workflow_can_be_deployed_as_a_module_as_the_catalog_does(tmp_path):
    module = f"module finsilico:\n    snakefile: {str(ROOT / 'workflow' / 'Snakefile')!r}\n    config: config\n"
    heading = f"configfile: {str(ROOT / 'config' / 'config.yaml')!r}\n"
    (tmp_path / "Snakefile").write_text(f"{heading}{module}use rule * from finsilico\n")
    done = subprocess.run([sys.executable, "-m", "snakemake", "-n"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "results/claims.parquet" in done.stdout

"""What docs/architecture.md says of the code."""

import ast
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from finsilico.core.shipped import ROOT

LIBRARY = ROOT / "workflow" / "finsilico"
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    """For each module or package at the top of the library, the full names that it imports."""
    found = {}
    for path in LIBRARY.rglob("*.py"):
        found.setdefault(Path(path.relative_to(LIBRARY).parts[0]).stem, set()).update(imported(path))
    return found


def test_imports_point_one_way(imports):
    needs = {
        part: {name.split(".")[1] for name in names if name.startswith("finsilico.")} - {part}
        for part, names in imports.items()
    }
    TopologicalSorter(needs).prepare()  # raises on a cycle, and names it
    table = ARCHITECTURE.partition("## The library")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    layer = {part: place for place, row in enumerate(rows) for part in re.findall(r"\w+", row)}
    assert layer.keys() == needs.keys() - {"__init__", "__main__"}
    assert [(part, other) for part in layer for other in needs[part] if layer.get(other, 0) > layer[part]] == []


def test_the_library_never_imports_snakemake(imports):
    assert [part for part, names in imports.items() if any(name.startswith("snakemake") for name in names)] == []


def test_no_type_has_the_name_of_another():
    classes = (node for path in LIBRARY.rglob("*.py") for node in ast.parse(path.read_bytes()).body)
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def recipe(heading):
    section = ARCHITECTURE.partition(f"## Adding a {heading}")[2].partition("\n## ")[0]
    return re.findall("```(?:python|text)\n(.*?)```", section, re.DOTALL)


USE = """
from pathlib import Path
from finsilico.io.registry import recognise
from tests.io.reading import read
from finsilico.measures.catalog import find_measure
from finsilico.measures.scores import by_fish, score
from finsilico.core.arenas import Box
from finsilico.core.tracks import Scene, Tracks

raw = read(recognise(Path("track.myt")), Path("track.myt"))
scores = by_fish(score(Tracks(raw.positions[None], 5, Scene(arena=Box(size=(300, 10))))))
share = scores.query("metric == 'darting_share'")["value"].iloc[0]
print(raw.unit, round(share, 2), find_measure("Darting share").name)
"""


@pytest.mark.slow
def test_a_measure_and_a_reader_each_take_one_function_or_file_and_one_line(tmp_path):
    library = shutil.copytree(LIBRARY, tmp_path / "finsilico")
    (function, entry), (module, line) = recipe("measure"), recipe("reader")
    assert entry.count("\n") == line.count("\n") == 1
    for file, addition in {"measures/series.py": function, "formats/readers/__init__.py": line}.items():
        (library / file).write_text(f"{(library / file).read_text()}\n{addition}")
    (library / "formats/readers/mytracker.py").write_text(module)
    catalog = library / "measures/catalog.py"
    catalog.write_text(catalog.read_text().replace("\nMEASURES = (\n", f"\nMEASURES = (\n    {entry}"))
    places = [min(frame, 25) * 4 + max(frame - 25, 0) for frame in range(101)]  # 20 cm/s for a quarter, then 5
    (tmp_path / "track.myt").write_text("#MYT\n" + "".join(f"{frame} {x} 5\n" for frame, x in enumerate(places)))
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["px", "0.25", "darting_share"], done.stderr

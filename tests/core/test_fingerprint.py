import ast

import pytest

from finsilico.core import fingerprint as module
from finsilico.core.fingerprint import PACKAGE, fingerprint


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "finsilico"
    (folder / "models").mkdir(parents=True)
    monkeypatch.setattr(module, "PACKAGE", folder)
    monkeypatch.setattr(module, "_parse", module._parse.__wrapped__)
    (folder / "models" / "__init__.py").write_text("from finsilico.models import term")
    (folder / "models" / "term.py").write_text("from finsilico.constant import FACTOR")
    (folder / "constant.py").write_text("import finsilico.models.term\nFACTOR = 2")
    return folder


@pytest.mark.parametrize(
    "text",
    [
        "import finsilico.models.term",
        "from finsilico.models import term as other",
        "from finsilico import models",
        "class A:\n    def f(self):\n        from finsilico.models.term import FACTOR",
        "try:\n    pass\nexcept OSError:\n    if x:\n        pass\n    else:\n        import finsilico.constant",
        "match x:\n    case 1:\n        import finsilico.constant",
    ],
)
def test_an_edit_to_any_module_within_reach_changes_it(package, text):
    script = package.parent / "script.py"
    script.write_text(text)
    before = fingerprint(script)
    (package / "constant.py").write_text("FACTOR = 3")
    assert fingerprint(script) != before


def test_comments_docstrings_layout_and_modules_out_of_reach_do_not(package):
    before = fingerprint(package / "models" / "term.py")
    (package / "constant.py").write_text('"""Why."""\n\nimport finsilico.models.term\nFACTOR = (\n    2  # why\n)\n')
    (package / "unrelated.py").write_text("FACTOR = 3")
    assert fingerprint(package / "models" / "term.py") == before


def test_the_library_imports_itself_only_in_ways_that_a_fingerprint_follows():
    for path in PACKAGE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        assert not any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(ast.parse(text))), path
        assert 'import_module(f"finsilico' not in text, path

"""A hash of a source file and of all the library code that it imports.

It is taken over syntax trees without their docstrings, so comments and layout do not change it. It decides when a rule
reruns and when compiled code is out of date. It follows absolute imports, the only kind that the library uses.
"""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]


class _Source(NamedTuple):
    digest: str
    imports: frozenset[Path]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield every statement. This is several times as fast as `ast.walk`, since it enters no expression."""
    yield node
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def _imported_files(node: ast.AST) -> Iterator[Path]:
    names = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom) and node.module:
        names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    for package, *parts in (name.split(".") for name in names):
        if package == PACKAGE.name and parts:
            stem = PACKAGE.joinpath(*parts)
            yield from (path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file())


def _without_wording(node: ast.AST) -> None:
    """Take the messages out of a `raise`, and the `meaning` out of a declaration of measures or parameters."""
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        node.exc.args = []
    elif isinstance(node, ast.Assign):
        for call in (each for each in ast.walk(node) if isinstance(each, ast.Call)):
            call.keywords = [keyword for keyword in call.keywords if keyword.arg != "meaning"]


@cache
def _parse(text: bytes, wording: bool) -> _Source:
    tree, imports = ast.parse(text), set[Path]()
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                one
                for one in node.body
                if not isinstance(getattr(one, "value", None), ast.Constant) or not isinstance(one, ast.Expr)
            ]
        if not wording:
            _without_wording(node)
        imports.update(path for path in _imported_files(node) if wording or not path.is_relative_to(PACKAGE / "report"))
    return _Source(hashlib.sha256(ast.dump(tree).encode()).hexdigest(), frozenset(imports))


def fingerprint(path: Path, *, wording: bool = False) -> str:
    """Hash `path` and every module of the library that it imports, directly or not.

    Unless `wording` counts, that leaves out all of `finsilico.report`, the messages of errors and every `meaning`.
    """
    found: dict[Path, _Source] = {}
    pending = {path}
    while pending:
        found |= {source: _parse(source.read_bytes(), wording) for source in pending}
        pending = {imported for source in pending for imported in found[source].imports} - found.keys()
    return hashlib.sha256("".join(sorted(source.digest for source in found.values())).encode()).hexdigest()[:16]

import ast
import subprocess
import sys
from pathlib import Path

import frontier as fr

PACKAGE = Path(fr.__file__).parent
LAYERS = [
    ["data"],
    ["game"],
    ["solver", "theory", "checker"],
    ["online"],
    ["analysis"],
    ["output"],
    ["cli"],
]
RANK = {name: rank for rank, layer in enumerate(LAYERS, start=1) for name in layer}
DISPLAY_METHODS = {"plot", "__repr__", "_repr_html_"}  # the one shortcut, and it imports lazily


def imported_layers(node):
    if isinstance(node, ast.FunctionDef) and node.name in DISPLAY_METHODS:
        return
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            package, _, rest = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").partition(
                "."
            )
            if package == "frontier" and rest.split(".")[0] in RANK:
                yield rest.split(".")[0]
    for child in ast.iter_child_nodes(node):
        yield from imported_layers(child)


def test_imports_run_one_way():
    entry_points = {PACKAGE / "__init__.py", PACKAGE / "__main__.py"}
    edges = {
        (path.relative_to(PACKAGE).parts[0], imported)
        for path in set(PACKAGE.rglob("*.py")) - entry_points
        for imported in imported_layers(ast.parse(path.read_text(encoding="utf-8")))
    }
    assert ("solver", "game") in edges and ("checker", "game") not in edges
    assert not [
        (own, other) for own, other in edges if own != other and RANK.get(own, 0) <= RANK[other]
    ]


def test_the_public_names_exist_and_have_docstrings_for_the_reference():
    for name in fr.__all__:
        assert name not in RANK and getattr(fr, name).__doc__


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "frontier", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "numba", "pandas", "sympy"}


def test_kernels_run_where_no_cache_can_be_written():
    script = """
import numba.core.caching
numba.core.caching.CacheImpl._locator_classes = []
import numpy
from frontier.game.stage import first_least
assert first_least(numpy.array([2.0, 1.0]), 2) == 1
"""
    subprocess.run([sys.executable, "-c", script], check=True)

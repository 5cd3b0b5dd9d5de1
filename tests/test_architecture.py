import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from importlinter.cli import lint_imports

import frontier as fr

PACKAGE = Path(fr.__file__).parent
NAMED_TUPLE = ("_replace", "_asdict", "_fields", "_make")
CALLS = [
    value
    for value in (getattr(fr, name) for name in fr.__all__)
    if inspect.isfunction(value) or value is fr.Learner
]


def test_imports_run_one_way(monkeypatch):
    monkeypatch.chdir(PACKAGE.parent)
    assert lint_imports(no_cache=True) == 0


def test_no_module_reads_a_private_attribute_of_another():
    for path in PACKAGE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        own = {*re.findall(r"(?:self\.|def |^ +)(_\w+)", text, re.M), *NAMED_TUPLE, "_getframe"}
        attributes = {n.attr for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Attribute)}
        assert {name for name in attributes if re.match("_[^_]", name)} <= own, path


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_each_option_is_a_keyword_and_is_documented(call):
    parameters = inspect.signature(call).parameters.values()
    assert not [one for one in parameters if one.kind is one.VAR_KEYWORD]
    entries = re.findall(r"^(\w[\w, ]*?)(?: : .*)?$", inspect.getdoc(call), re.M)
    documented = {name for entry in entries for name in entry.split(", ")}
    assert {one.name for one in parameters if one.kind is one.KEYWORD_ONLY} <= documented


def test_the_public_names_exist_and_have_docstrings_for_the_reference():
    for name in fr.__all__:
        assert not (PACKAGE / name).is_dir() and getattr(fr, name).__doc__


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "frontier", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "numba", "pandas", "sympy"}

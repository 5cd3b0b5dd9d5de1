"""The kernels' cache. Each run imports the files afresh, as a new process would."""

import importlib
import os
import subprocess
import sys

import numba
import pytest
from numba.core import event

from frontier.base import compiled

INNER = """
from frontier.base.compiled import kernel
from sample_constants import STEP

@kernel
def inner(x):
    return x + STEP
"""
OUTER = """
from frontier.base.compiled import kernel
from sample_constants import Pair
from sample_inner import inner

@kernel
def outer(pair: Pair):
    return 10 * inner(pair.first)
"""
CONSTANTS = """
from collections import namedtuple

Pair = namedtuple("Pair", "first second")
STEP = 1
"""
FILES = {"sample_inner": INNER, "sample_outer": OUTER, "sample_constants": CONSTANTS}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    return tmp_path


def run():
    """The result, and whether the cache gave the code."""
    try:
        outer = importlib.import_module("sample_outer").outer
        pair = sys.modules["sample_constants"].Pair(first=2, second=7)
        with event.install_recorder("numba:compile") as compilations:
            return outer(pair), not compilations.buffer
    finally:
        for name in FILES:
            sys.modules.pop(name, None)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_second_run_reads_the_cache(folder):
    assert [run(), run()] == [(30, False), (30, True)]


@pytest.mark.parametrize(
    ("name", "old", "new", "result"),
    [
        ("sample_inner", "x + STEP", "x - STEP", 10),
        ("sample_constants", "STEP = 1", "STEP = 2", 40),
        ("sample_constants", "first second", "second first", 30),
    ],
)
def test_a_change_in_another_file_is_compiled(folder, name, old, new, result):
    run()
    edit(folder / f"{name}.py", old, new)
    assert run() == (result, False)


def test_the_cache_that_release_1_0_left_is_not_used(folder):
    ours, plain = "from frontier.base.compiled import kernel", "from release_1_0 import kernel"
    (folder / "release_1_0.py").write_text("import numba\nkernel = numba.njit(cache=True)")
    outer = folder / "sample_outer.py"
    edit(outer, ours, plain)
    edit(folder / "sample_inner.py", ours, plain)
    assert run() == (30, False)
    (folder / "release_1_0.py").write_text(ours)  # the kernel's own file stays as it was
    del sys.modules["release_1_0"]
    edit(folder / "sample_inner.py", "x + STEP", "x - STEP")
    assert run() == (10, False)
    del sys.modules["release_1_0"]


def test_an_upgrade_is_compiled(folder, monkeypatch):
    run()
    monkeypatch.setattr(compiled, "__version__", "99.0.0")
    assert run() == (30, False)


def test_with_nowhere_to_write_a_kernel_still_runs(folder):
    (folder / "__pycache__").touch()  # a file, so that even root can make no folder here
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(folder / "__pycache__"))
    script = """
from sample_constants import Pair
from sample_outer import outer
assert outer(Pair(2, 7)) == 30
"""
    environment = os.environ | nowhere | {"NUMBA_CACHE_DIR": ""}
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, check=True)


@pytest.mark.parametrize("source", ["frontier.base.compiled import plain", "numba import njit"])
def test_any_other_callee_in_another_file_is_compiled_anew(folder, source):
    edit(folder / "sample_inner.py", "frontier.base.compiled import kernel", f"{source} as kernel")
    assert run() == (30, False)
    edit(folder / "sample_inner.py", "x + STEP", "x - STEP")
    assert run() == (10, False)

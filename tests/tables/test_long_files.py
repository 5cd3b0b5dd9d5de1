"""A long file is read in blocks, and gives the same rows and messages as a short one."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from frontier.base.errors import InputError
from frontier.tables.files import table_from_file
from frontier.tables.options import TableOptions

OPTIONS = TableOptions(group="g", features="x")
PAIR = 'a,1,"some words, and ""more"" of them, to make the line long"\n"b",2,' + "z" * 60 + "\n"
PAIRS = 40_000  # in three blocks


def long_file(write, middle, newline="\n"):
    text = "Title\ng,x,note\n" + PAIR * (PAIRS // 2) + middle + PAIR * (PAIRS // 2)
    return write(text.replace("\n", newline))


@pytest.mark.parametrize(
    ("middle", "newline"),
    [("", "\n"), ("", "\r\n"), (",,\n", "\n"), ("\n", "\n"), ("G,X,Note\n", "\n")],
)
def test_rows_and_lines(write, middle, newline):
    table = table_from_file(long_file(write, middle, newline), OPTIONS)
    (g,), (x,) = table.group, table.features
    assert (g.values[g.codes] + x.values[x.codes]).tolist() == ["a1", "b2"] * PAIRS
    steps = np.arange(2 * PAIRS)
    np.testing.assert_array_equal(g.lines, 3 + steps + bool(middle) * (steps >= PAIRS))


@pytest.mark.parametrize(
    "middle", ["a,1\n", "a,1,2,3\n", 'a,1,"x"y\n', 'a,1,"x\nb,2,y"\n', "x,g,note\n", "sex,x,note\n"]
)
def test_a_fault_deep_in_the_file_has_its_line(write, middle):
    with pytest.raises(InputError, match=f"line {PAIRS + 3}\\b"):
        table_from_file(long_file(write, middle), OPTIONS)


def test_q_agrees_with_pandas_and_needs_no_heavy_library(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "t.csv"
    frame = pd.DataFrame(rng.integers(0, [2, 9, 10**6], (60_000, 3)), columns=[*"gxz"])
    frame.to_csv(path, index=False)
    script = (
        "import sys, frontier as fr;"
        "Q = fr.Distribution.from_file(sys.argv[1], group='g', features='x');"
        "print(Q.counts.tolist(), {'pandas', 'scipy', 'sklearn', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert printed.strip() == f"{pd.crosstab(frame.x, frame.g).to_numpy().tolist()} set()"

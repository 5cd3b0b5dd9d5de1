"""From a CSV to Q in a new process, in CPU time, against pandas reading and grouping that file."""

import csv
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import PANDAS, REPEATS, write_table
from benchmarks.measuring import Row, duration

READ = (
    "import frontier as fr;"
    "fr.Distribution.from_file('t.csv', group='sex', features={}, outcome='y', bins={})"
)


def cpu_seconds(script: str, folder: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def reading() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "t.csv"))
        table, labels = pd.read_csv(path), READ.format(["age", "job"], None)
        scores = np.random.default_rng(0).random(len(table))
        untidy = table.copy()
        untidy.loc[0, "job"] = "job\n0"
        for name, rows, quoting, script in (
            ("plain", table, csv.QUOTE_MINIMAL, labels),
            ("with its text in quotes", table, csv.QUOTE_NONNUMERIC, labels),
            (
                "with 10⁶ distinct numbers, binned",
                table.assign(score=scores),
                0,
                READ.format(["score"], 10),
            ),
            ("with a line break in its first row", untidy, csv.QUOTE_MINIMAL, labels),
        ):
            rows.to_csv(path, index=False, quoting=quoting)
            runs = [[cpu_seconds(one, folder) for one in (PANDAS, script)] for _ in range(REPEATS)]
            unit, ours = np.median(runs, axis=0)
            work = f"Q from a CSV of 10⁶ rows, {name}"
            yield Row(work, duration(ours), f"P: {duration(unit)}", f"{ours / unit:.1f} P")


BENCHMARKS = [reading]

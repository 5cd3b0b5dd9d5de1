"""Whole commands, each in a new process."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measuring import Row, duration, in_new_process, slower, timed


def _command(*words: str) -> str:
    call = f"app({list(words)}, standalone_mode=False)"
    return f"from frontier.cli.app import app\nassert not {call}"


def start_up() -> Iterator[Row]:
    ours, theirs = (
        timed(
            partial(subprocess.run, [sys.executable, *words], capture_output=True, check=True), 15
        )[0]
        for words in (["-m", "frontier", "--help"], ["-c", "import numpy"])
    )
    yield slower("`frontier --help`", ours, "`import numpy`", theirs)


def report() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        empty_cache = os.environ | {"NUMBA_CACHE_DIR": folder}
        for work in ("the first time, compiling the kernels", "after that"):
            seconds, _ = in_new_process(
                _command("report", "--out", f"{folder}/out"), env=empty_cache
            )
            yield Row(f"`frontier report`, {work}", duration(seconds))


def first_calls() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for name, options in [("solve", ""), ("simulate", ", tau=0.5, rounds=1")]:
            script = f"import frontier as fr\nfr.{name}(fr.example('compas'){options})"
            environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/{name}"}
            cold, warm = (in_new_process(script, env=environment)[0] for _ in range(2))
            yield Row(
                f"The first `{name}`, with compilation",
                duration(cold),
                f"a later process: {duration(warm)}",
            )


def large_file() -> Iterator[Row]:
    rng, measured = np.random.default_rng(0), []
    with TemporaryDirectory() as folder:
        for rows in (10**6, 10**7):
            path, sex = Path(folder, "people.csv"), rng.integers(2, size=rows)
            age = rng.integers(18, 70, size=rows) + 5 * sex
            columns = {
                "id": np.arange(rows),
                "sex": pd.Categorical.from_codes(sex, ["Female", "Male"]),
                "age": age,
                "region": pd.Categorical.from_codes(
                    rng.integers(4, size=rows), ["North", "East", "South", "West"]
                ),
                "hired": 1 * (rng.random(rows) < age / 100),
            }
            pd.DataFrame(columns).to_csv(path, index=False)
            options = "--group", "sex", "--features", "age,region", "--outcome", "hired"
            measured.append(in_new_process(_command("solve", str(path), *options)))
    (short, _), (long, megabytes) = measured
    yield slower("`frontier solve` on a CSV of 10⁷ rows", long, "10⁶ rows", short)
    yield Row("Its peak memory", f"{megabytes:,.0f} MB")


BENCHMARKS = [start_up, report, first_calls, large_file]

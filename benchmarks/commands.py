"""Whole commands in a new process, in units of P, and the cost of saving a large result."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import Row, duration, in_new_process, timed

REPEATS = 5
PANDAS = "import pandas as pd; pd.read_csv('t.csv').groupby(['sex', 'age', 'job']).y.mean()"


def write_table(path: Path, rows: int = 10**6) -> None:
    rng = np.random.default_rng(0)
    sex = rng.random(rows) < 0.4
    age, job = rng.binomial(9, 0.4 + 0.1 * sex), rng.integers(8, size=rows)
    score = rng.beta(2 + age / 4, 4).round(4)
    jobs = np.array([f"job {at}" for at in range(8)])
    columns = {"sex": np.where(sex, "F", "M"), "age": age, "job": jobs[job], "score": score}
    pd.DataFrame(columns | {"y": 1 * (rng.random(rows) < score)}).to_csv(path, index=False)


def whole_commands() -> Iterator[Row]:
    """Each run of a command follows a run of P, so that both meet the same machine."""
    with tempfile.TemporaryDirectory() as folder:

        def seconds(*words: str, **environment: str) -> float:
            options = {"cwd": folder, "env": os.environ | environment, "capture_output": True}
            return timed(
                lambda: subprocess.run([sys.executable, *words], check=True, **options), 1
            )[0]

        write_table(Path(folder, "t.csv"))
        for command in (
            "solve --example compas",
            "solve t.csv --group sex --features age,job --outcome y",
            "audit t.csv --group sex --forecast score --outcome y",
            "report",
        ):
            words = ["-m", "frontier", *command.split()]
            seconds(*words)
            runs = [(seconds("-c", PANDAS), seconds(*words)) for _ in range(REPEATS)]
            unit, ours = np.median(runs, axis=0)
            yield Row(
                f"`{command}`", duration(ours), f"P: {duration(unit)}", f"{ours / unit:.1f} P"
            )


SOLVED = """
import time
import frontier as fr
from benchmarks.measuring import random_q
fr.compare(random_q(50_000), tau=0.5)
Q, start = random_q(500_000), time.perf_counter()
both = fr.compare(Q, nature=["aware", "unaware"])
"""


def saving() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path, clock = str(Path(folder, "both.json")), Path(folder, "seconds")

        def measured(before: str, work: str) -> tuple[float, float]:
            stop = f"open({str(clock)!r}, 'w').write(str(time.perf_counter() - start))"
            megabytes = in_new_process(f"{before}\n{work}\n{stop}")[1]
            return float(clock.read_text()), megabytes

        seconds, megabytes = measured(SOLVED, "")
        solve = f"the solve: {duration(seconds)}, {megabytes:,.0f} MB"
        fresh = "import time\nimport frontier as fr\nstart = time.perf_counter()"
        for name, before, work in (
            ("Saving", SOLVED + "start = time.perf_counter()", f"both.save({path!r})"),
            ("Loading", fresh, f"fr.load({path!r})"),
            ("Verifying", fresh, f"assert fr.verify({path!r})"),
        ):
            own, peak = measured(before, work)
            yield Row(
                f"{name} both frontiers of 500,000 contexts",
                f"{duration(own)}, {peak:,.0f} MB",
                solve,
                f"{own / seconds:.1f}× the time, {peak / megabytes:.1f}× the memory",
            )


BENCHMARKS = [whole_commands, saving]

"""Timing, peak memory, random games, and the rows of the table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

import numpy as np

import frontier as fr

Result = TypeVar("Result")

DATA = "FRONTIER_BENCHMARK_DATA"


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    against: str = ""
    result: str = ""

    HEADER = "| work | frontier | against | result |\n|---|---|---|---|"

    def __str__(self) -> str:
        return f"| {self.work} | {self.ours} | {self.against} | {self.result} |"


def faster(work: str, ours: float, baseline: str, theirs: float) -> Row:
    against = f"{baseline}: {duration(theirs)}"
    return Row(work, duration(ours), against, f"{times(theirs / ours)} faster")


def slower(work: str, ours: float, baseline: str, theirs: float) -> Row:
    against = f"{baseline}: {duration(theirs)}"
    return Row(work, duration(ours), against, f"{ours / theirs:.1f}× the time")


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2f}×"


def duration(seconds: float) -> str:
    scale, unit = (
        (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 9.995e-4 else (1e6, "µs")
    )
    return f"{seconds * scale:.3g} {unit}"


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The median time, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def in_new_process(script: str, **options: Any) -> tuple[float, float]:
    """Seconds and peak megabytes of a script. Peak memory is read from Linux's /proc."""
    peak = "print(next(l for l in open('/proc/self/status') if 'VmHWM' in l).split()[1])"
    command = [sys.executable, "-W", "ignore", "-c", f"{script}\n{peak}"]
    seconds, done = timed(
        lambda: subprocess.run(command, capture_output=True, check=True, **options), 1
    )
    return seconds, int(done.stdout.split()[-1]) / 1000


def random_q(contexts: int, groups: int = 2) -> fr.Distribution:
    """No two rows are proportional, and outcomes follow the groups, so parity has a price."""
    rng = np.random.default_rng(0)
    masses = rng.random((contexts, groups)) ** 2
    lean = masses[:, :1] / masses.sum(axis=1, keepdims=True)
    rates = np.clip(lean + 0.2 * rng.standard_normal(masses.shape), 0, 1)
    return fr.Distribution.from_joint(masses, outcome_rates=rates)


def data_folder() -> Path | None:
    """The folder given with --data, for the benchmarks that read table files."""
    return Path(os.environ[DATA]) if DATA in os.environ else None


def require(agreement: bool | np.bool_, what: str) -> None:
    if not agreement:
        raise SystemExit(f"The answers disagree: {what}.")

"""Timing, peak memory, random games, and the rows of the table."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeVar

import numpy as np

import frontier as fr

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    against: str
    result: str
    target: str
    met: bool | None  # None where there is no target

    def __str__(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        cells = [self.work, self.ours, self.against, self.result, self.target, verdict]
        return f"| {' | '.join(cells)} |"


def faster(work: str, ours: float, baseline: str, theirs: float, target: float) -> Row:
    against, ratio = f"{baseline}: {duration(theirs)}", theirs / ours
    shown = f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2f}×"
    return Row(work, duration(ours), against, f"{shown} faster", f"{target:,g}×", ratio >= target)


def slower(work: str, ours: float, baseline: str, theirs: float, most: float) -> Row:
    against, ratio = f"{baseline}: {duration(theirs)}", ours / theirs
    return Row(
        work, duration(ours), against, f"{ratio:.1f}× the time", f"at most {most:g}×", ratio <= most
    )


def duration(seconds: float) -> str:
    scale, unit = (
        (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 9.995e-4 else (1e6, "µs")
    )
    return f"{seconds * scale:.3g} {unit}"


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The median time, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return median(times), result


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


def require(agreement: bool | np.bool_, what: str) -> None:
    if not agreement:
        raise SystemExit(f"The answers disagree: {what}.")

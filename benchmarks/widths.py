"""How wide the intervals are with three or more groups, for any Nature."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import frontier as fr
from benchmarks.measuring import duration, random_q, require, timed

SIZES = [(contexts, groups) for groups in (3, 4, 5, 6) for contexts in (10, 100, 1000)]
AWARENESS = (0.15, 0.5, 0.85)
GAPS = {"aware": 0.027, "unaware": 0.042}  # asked for with eight groups


def measured(Q: fr.Distribution, nature: str, **effort: float) -> str:
    """The widest interval and its τ, the time to solve, and the time to verify."""
    seconds, curve = timed(partial(fr.solve, Q, nature=nature, actions=101, **effort), 1)
    with tempfile.TemporaryDirectory() as folder:
        curve.save(path := Path(folder, "frontier.json"))
        checking, verification = timed(partial(fr.verify, path), 1)
    require(verification.sound and not verification.not_rechecked, "the certificates")
    widths = curve.upper - curve.lower
    widest = f"{widths.max():.4f} at τ = {curve.tau[widths.argmax()]:.2f}"
    return f"{widest} | {duration(seconds)} | {duration(checking)}"


def many_groups() -> Iterator[str]:
    yield "| contexts × groups | aware | solve | verify | unaware | solve | verify |"
    yield "|---" * 7 + "|"
    fr.compare(random_q(4, 3), actions=11, tau=0.5)  # compile before timing
    games = {"`compas-all`": fr.example("compas-all")}
    games |= {f"{contexts:,} × {groups}": random_q(contexts, groups) for contexts, groups in SIZES}
    for name, Q in games.items():
        yield f"| {name} | {' | '.join(measured(Q, nature) for nature in GAPS)} |"
    Q, effort = random_q(1000, 8), {"tau": 0.5, "time_limit": 300}
    cells = (measured(Q, nature, gap=gap, **effort) for nature, gap in GAPS.items())
    yield f"| 1,000 × 8, one level, with `gap` | {' | '.join(cells)} |"


def _widest(Q: fr.Distribution, **options: Any) -> str:
    curve = fr.solve(Q, confidence=None, **options)
    verification = fr.verify(curve)
    require(verification.sound and not verification.not_rechecked, "the certificates")
    return f"{(curve.upper - curve.lower).max():.4f}"


def partly_aware() -> Iterator[str]:
    yield f"| contexts × groups | {' | '.join(f'p = {p}' for p in AWARENESS)} |"
    yield "|---" * (len(AWARENESS) + 1) + "|"
    games = {"`compas-all`": fr.example("compas-all")}
    games |= {f"100 × {groups}": random_q(100, groups) for groups in (3, 4, 5, 6)}
    for name, Q in games.items():
        widths = (_widest(Q, nature=fr.Nature(awareness=p)) for p in AWARENESS)
        yield f"| {name} | {' | '.join(widths)} |"


def continuous() -> Iterator[str]:
    yield "| contexts × groups | unaware, every forecast |\n|---|---|"
    for contexts, groups in SIZES:
        width = _widest(random_q(contexts, groups), nature="unaware", actions="continuous")
        yield f"| {contexts:,} × {groups} | {width} |"


def awareness_time() -> Iterator[str]:
    """CPU time, so that other work on the machine does not count."""

    def seconds(Q: fr.Distribution, awareness: float) -> float:
        start = time.process_time()
        fr.solve(Q, nature=fr.Nature(awareness=awareness))
        return time.process_time() - start

    yield "| awareness | 10⁶ contexts, two groups | against aware |\n|---|---|---|"
    seconds(random_q(20_000), 0.5)  # compile before timing
    Q = random_q(10**6)
    aware = seconds(Q, 1)
    for p in (0.01, 0.137, 0.5, 0.9):
        taken = seconds(Q, p)
        yield f"| {p} | {duration(taken)} | {taken / aware:.2f}× its {duration(aware)} |"


BENCHMARKS = [many_groups, partly_aware, continuous, awareness_time]

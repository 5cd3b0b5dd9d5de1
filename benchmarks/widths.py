"""How wide the intervals are with three or more groups, for either Nature."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import frontier as fr
from benchmarks.measuring import duration, random_q, require, timed

SIZES = [(contexts, groups) for groups in (3, 4, 5, 6) for contexts in (10, 100, 1000)]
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


BENCHMARKS = [many_groups]

"""How time grows, and how wide the intervals are where no formula exists."""

from collections.abc import Iterator
from functools import partial

import frontier as fr
from benchmarks.learner import seconds_per_round
from benchmarks.measuring import duration, random_q, timed

OBJECTIVES = [
    "group-calibration",
    "calibration",
    "group-regret",
    "regret",
    "equalized-payoffs",
    "loss",
]


def growth() -> Iterator[str]:
    yield "| groups | actions | aware frontier | unaware frontier | observed, one δ | a round |"
    yield "|---|---|---|---|---|---|"
    fr.compare(random_q(10), actions=3)
    for groups, actions in [(2, 21), (4, 21), (8, 21), (16, 21), (2, 11), (2, 101), (2, 1001)]:
        Q = random_q(1000, groups)
        calls = [{"nature": "aware"}, {"nature": "unaware"}, {"nature": "observed", "tau": 0.25}]
        cells = []
        for call in calls:
            seconds, curve = timed(partial(fr.solve, Q, actions=actions, **call), 1)
            width = (curve.upper - curve.lower).max()
            cells.append(duration(seconds) + f" (width {width:.2f})" * bool(width > 1e-6))
        rounds = 5 * 10**7 // (groups * actions)
        cells.append(duration(seconds_per_round(random_q(10, groups), rounds, actions=actions)))
        yield f"| {groups} | {actions:,} | {' | '.join(cells)} |"


def widths() -> Iterator[str]:
    games = [(name, nature) for name in ("compas-all", "adult") for nature in ("aware", "unaware")]
    yield f"| objective | {' | '.join(f'`{name}`, {nature}' for name, nature in games)} |"
    yield "|---|---|---|---|---|"
    for objective in OBJECTIVES:
        cells = []
        for name, nature in games:
            seconds, curve = timed(
                partial(fr.solve, fr.example(name), nature=nature, minimize=objective), 1
            )
            width = (curve.upper - curve.lower).max()
            cells.append("exact" if width <= 1e-6 else f"{width:.3f} ({seconds:.1f} s)")
        yield f"| {objective} | {' | '.join(cells)} |"


BENCHMARKS = [growth, widths]

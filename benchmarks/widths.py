"""How wide the intervals are with three or more groups, for either Nature.

python -m benchmarks.widths aware                   # a choice of games, in about two minutes
python -m benchmarks.widths aware --all             # every game
python -m benchmarks.widths unaware 100x5 1000x8    # the games that you name
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import frontier as fr
from benchmarks.measuring import duration, random_q

# The most that the widest interval over the default levels may be, by the number of groups.
TARGETS = {
    "aware": {"compas-all": 0.015, 3: 0.015, 4: 0.015, 5: 0.08, 6: 0.08, 8: 0.03},
    "unaware": {"compas-all": 0.075, 3: 0.025, 4: 0.025, 5: 0.05, 6: 0.05, 8: 0.045},
}
QUICK = ["compas-all", "10x3", "10x4", "1000x4", "100x5", "10x6", "1000x6"]
SLOW = ["100x3", "1000x3", "100x4", "10x5", "1000x5", "100x6", "1000x8"]
LONG_RUN = 300  # seconds, for one level of a game of eight groups or more


def measure(nature: str, name: str) -> str:
    """One row of the table. A name is an example's, or contexts x groups for a random game."""
    size = [int(part) for part in name.split("x")] if name[0].isdigit() else None
    Q = random_q(*size) if size else fr.example(name)
    target = TARGETS[nature].get(size[1] if size else name)
    is_long = len(Q.groups) >= 8
    effort = {"tau": 0.5, "gap": 0.9 * (target or 0.03), "time_limit": LONG_RUN} if is_long else {}

    start, cpu_start = time.perf_counter(), time.process_time()
    curve = fr.solve(Q, nature=nature, actions=101, **effort)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frontier.json")
        curve.save(path)
        megabytes, start = path.stat().st_size / 1e6, time.perf_counter()
        if not fr.verify(path):
            raise SystemExit(f"The result for {name} does not verify.")
        checking = time.perf_counter() - start

    widths = curve.upper - curve.lower
    widest = int(np.argmax(widths))
    verdict = "" if target is None else "met" if widths[widest] <= target else "**missed**"
    cells = [
        name + " (one level, with a gap)" * is_long,
        f"{widths[widest]:.4f}",
        f"{curve.tau[widest]:.2f}",
        f"{duration(seconds)} ({duration(cpu)} of CPU)",
        f"{megabytes:.1f} MB",
        duration(checking),
        f"{target or ''}",
        verdict,
    ]
    return f"| {' | '.join(cells)} |"


def widths(nature: str, names: Sequence[str] = QUICK) -> Iterator[str]:
    yield f"| game, {nature} | widest interval | at τ | solve | file | verify | target | |"
    yield "|---" * 8 + "|"
    fr.solve(random_q(4, 3), nature=nature, actions=11, tau=0.5)  # compile before timing
    for name in names:
        yield measure(nature, name)


def aware_widths() -> Iterator[str]:
    return widths("aware")


def unaware_widths() -> Iterator[str]:
    return widths("unaware")


BENCHMARKS = [aware_widths, unaware_widths]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nature", choices=list(TARGETS))
    parser.add_argument("games", nargs="*", default=QUICK)
    parser.add_argument("--all", action="store_true")
    asked = parser.parse_args()
    for line in widths(asked.nature, QUICK + SLOW if asked.all else asked.games):
        print(line, flush=True)

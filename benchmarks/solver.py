"""The solver against linprog, and against itself on ten times the contexts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import frontier as fr
from benchmarks.baselines import METHODS, whole_lp
from benchmarks.measuring import (
    Row,
    duration,
    faster,
    in_new_process,
    random_q,
    require,
    slower,
    timed,
)

NATURES = ["aware", "unaware"]


def observed() -> Iterator[Row]:
    Q = random_q(10**4)
    for tau, name in [(0.25, "tight"), (0.75, "loose")]:
        solve = partial(fr.solve, Q, nature="observed", actions=21, tau=tau)
        solve()
        ours, curve = timed(solve, 9)
        baseline = partial(whole_lp, Q.conditionals, Q.outcome_rates, 21, tau * Q.tv)
        theirs, value = min(timed(partial(baseline, method), 1) for method in METHODS)
        require(abs(curve.lower[0] - value) < 1e-6 and curve.points[0].status == "exact", name)
        work = f"Observed frontier, one {name} δ, 10⁴ contexts × 21 actions"
        yield faster(work, ours, "the whole LP in `linprog`", theirs)


def frontiers() -> Iterator[Row]:
    Q = random_q(10**3)
    laws, compare = Q.conditionals, partial(fr.compare, Q, nature=NATURES, actions=21)
    compare()
    ours, both = timed(compare, 9)
    published = {"aware": np.array([[1.0, 0.0]]), "unaware": 1.0 * (laws[:, 1:] >= laws[:, :1])}

    def baseline(method: str) -> dict[str, list[float]]:
        return {
            n: [whole_lp(laws, q, 21, d, method) for d in both[n].delta]
            for n, q in published.items()
        }

    theirs, values = min((timed(partial(baseline, m), 1) for m in METHODS), key=lambda run: run[0])
    for nature, curve in both.items():
        # The published Nature is the worst one except where the grid lifts the frontier.
        shortfall, is_worst = curve.lower - values[nature], curve.lower < curve.closed_form + 1e-9
        require(shortfall.min() > -1e-6 and shortfall[is_worst].max() < 1e-6, nature)
    yield faster(
        "Both frontiers, 21 values of τ, 10³ contexts × 21 actions",
        ours,
        "`linprog` given the published Nature",
        theirs,
    )


def contexts() -> Iterator[Row]:
    fr.compare(random_q(10), actions=3)
    times = []
    for Q in (random_q(10**5), random_q(10**6)):
        seconds, both = timed(partial(fr.compare, Q, nature=NATURES))
        require(all(c.verdict in ("agrees", "grid") for c in fr.cross_check(both)), "formulas")
        times.append(seconds)
    yield slower("Both frontiers, 10⁶ contexts × 101 actions", times[1], "10⁵ contexts", times[0])
    seconds, megabytes = in_new_process(
        "from benchmarks.solver import *\nfr.compare(random_q(10**6), nature=NATURES)"
    )
    yield Row("The same, in a new process", duration(seconds), result=f"{megabytes:,.0f} MB")


BENCHMARKS = [observed, frontiers, contexts]

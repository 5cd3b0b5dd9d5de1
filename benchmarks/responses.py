"""The observed frontier on every family of games. Each row gives the worst of them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product
from statistics import median
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed

import frontier as fr
from benchmarks import families
from benchmarks.baselines import METHODS, whole_lp
from benchmarks.families import FAMILIES, LEVELS
from benchmarks.measuring import Row, duration, in_new_process, require, slower, timed, times

ENOUGH = {2: 200, 4: 100, 8: 100, 16: 100}  # by groups: the ratio at which a baseline is stopped
TAUS = 0.25, 0.75  # with two groups, only the second needs the interior-point method


def solved(Q: fr.Distribution, delta: float | None, actions: int = 21) -> fr.Frontier:
    curve = fr.solve(Q, nature="observed", actions=actions, delta=delta)
    require((curve.upper - curve.lower).max() < 1e-7, "the two bounds")
    return curve


def compile_kernels() -> None:
    solved(families.game("latent", 2_000, 4), 0.01)


def speed_up(family: str, level: str, groups: int) -> tuple[float, float, bool]:
    """The ratio, our time, and whether the baseline was stopped. Its two methods run at once."""
    Q = families.game(family, 10**4, groups)
    delta = families.delta(Q, level)
    ours, curve = timed(partial(solved, Q, delta))
    limit = ENOUGH[groups] * ours
    baseline = partial(whole_lp, Q.conditionals, Q.outcome_rates, 21, delta, seconds=limit)
    runs = Parallel(len(METHODS))(delayed(timed)(partial(baseline, m), 1) for m in METHODS)
    finished = [run for run in runs if run[1] is not None]
    require(all(abs(value - curve.lower[0]) < 1e-6 for _, value in finished), family)
    theirs = min((seconds for seconds, _ in finished), default=limit)
    return theirs / ours, ours, not finished


def against_linprog() -> Iterator[str]:
    yield "| groups | slowest game | least speed-up over `linprog` | games below the cut-off |"
    yield "|---|---|---|---|"
    compile_kernels()
    for groups, enough in ENOUGH.items():
        runs = {", ".join(game): speed_up(*game, groups) for game in product(FAMILIES, LEVELS)}
        slowest, least = max(runs, key=lambda name: runs[name][1]), min(runs, key=runs.get)
        below = sum(ratio < enough and not stopped for ratio, _, stopped in runs.values())
        ratio = f"{times(runs[least][0])} ({least})" if below else f"over {enough}×"
        yield (
            f"| {groups} | {duration(runs[slowest][1])} ({slowest}) | {ratio} | "
            f"{below} of {len(runs)} below {enough}× |"
        )


def every_level() -> Iterator[Row]:
    compile_kernels()
    for family in FAMILIES:
        seconds, _ = timed(partial(solved, families.game(family, 10**4, 8), None, 101), 1)
        yield Row(f"21 levels, 10⁴ contexts × 8 groups × 101 actions: {family}", duration(seconds))


def million_contexts() -> Iterator[Row]:
    def seconds(family: str, level: str, contexts: int) -> float:
        Q = families.game(family, contexts, 8)
        return timed(partial(solved, Q, families.delta(Q, level)), 1)[0]

    compile_kernels()
    games = product(FAMILIES, LEVELS)
    runs = {game: [seconds(*game, n) for n in (10**5, 10**6)] for game in games}
    slowest = max(runs, key=lambda game: runs[game][1])
    steepest = max(runs, key=lambda game: runs[game][1] / runs[game][0])
    for what, game in [("the slowest", slowest), ("the steepest", steepest)]:
        small, large = runs[game]
        work = f"One δ, 10⁶ contexts × 8 groups: {what} ({', '.join(game)})"
        yield Row(
            work, duration(large), f"10⁵: {duration(small)}", f"{large / small:.1f}× the time"
        )
    _, megabytes = in_new_process(
        "from benchmarks.responses import families, solved\n"
        f"Q = families.game({slowest[0]!r}, 10**6, 8)\n"
        f"solved(Q, families.delta(Q, {slowest[1]!r}))"
    )
    yield Row("The slowest one's peak memory", f"{megabytes:,.0f} MB")


def latent_levels() -> Iterator[Row]:
    """The slowest row of `every_level`, alone."""
    compile_kernels()
    seconds, _ = timed(partial(solved, families.game("latent", 10**4, 8), None, 101), 1)
    yield Row("21 levels, 10⁴ contexts × 8 groups × 101 actions: latent", duration(seconds))


def ten_times() -> Iterator[Row]:
    compile_kernels()
    games = [families.game("correlated", contexts, 2) for contexts in (10**5, 10**6)]
    for tau in TAUS:
        small, large = (timed(partial(solved, Q, tau * Q.tv))[0] for Q in games)
        yield slower(f"τ = {tau}, 10⁶ contexts × 2 groups, correlated", large, "10⁵", small)


def _first_call(Q: str, options: str, **environment: str) -> float:
    """The seconds of a new process's first solve, with the imports that it causes."""
    script = f"""
import time, frontier as fr
from benchmarks import families
Q = {Q}
start = time.perf_counter()
fr.solve(Q, {options})
print(time.perf_counter() - start)
"""
    command = [sys.executable, "-W", "ignore", "-c", script]
    return float(subprocess.check_output(command, env=os.environ | environment))


def first_observed() -> Iterator[Row]:
    compile_kernels()
    for family, tau in product(["independent", "correlated", "latent"], TAUS):
        Q = f"families.game({family!r}, 10**4, 2)"
        options = f"nature='observed', actions=21, tau={tau}"
        seconds = median(_first_call(Q, options) for _ in range(3))
        yield Row(f"A process's first solve, 10⁴ contexts: {family}, τ = {tau}", duration(seconds))


def compilation() -> Iterator[Row]:
    calls = {
        "COMPAS": ("fr.example('compas')", ""),
        "aware, 10⁴ contexts × 2 groups": ("families.game('latent', 10**4, 2)", ""),
        "observed, 10⁴ contexts × 8 groups": (
            "families.game('latent', 10**4, 8)",
            "nature='observed', actions=21, tau=0.5",
        ),
    }
    for name, call in calls.items():
        with TemporaryDirectory() as folder:
            cold, warm = (_first_call(*call, NUMBA_CACHE_DIR=folder) for _ in range(2))
        yield Row(
            f"The first `solve` after installing: {name}",
            duration(cold),
            f"later: {duration(warm)}",
        )


BENCHMARKS = [
    against_linprog,
    every_level,
    million_contexts,
    latent_levels,
    ten_times,
    first_observed,
    compilation,
]

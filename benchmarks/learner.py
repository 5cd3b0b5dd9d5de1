"""The learner against linprog and pyblackwell, and against itself."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from statistics import median

import numpy as np

import frontier as fr
from benchmarks.baselines import stage_game
from benchmarks.measuring import Row, faster, in_new_process, random_q, require, slower, timed
from frontier.base import progress
from frontier.game.stage import new_stage, solve_stage
from frontier.learning.arrays import BASE, CHANGES

# No target is this small, so every round solves a stage game, and an aware one has most rows.
HARD = {"nature": "aware", "actions": 21, "tau": 0.5, "epsilon": 0.1}


def seconds_per_round(Q: fr.Distribution, rounds: int, **options: object) -> float:
    """The median of three runs, without the solve that sets their target."""
    times = []

    @contextmanager
    def stopwatch(description: str, total: float) -> Iterator[progress.Advance]:
        start = time.perf_counter()
        yield lambda steps: None
        if description == "Running the learner":
            times.append(time.perf_counter() - start)

    fr.simulate(Q, rounds=1, **HARD | options)
    with progress.shown_by(stopwatch):
        for _ in range(3):
            runs = fr.simulate(Q, rounds=rounds, **HARD | options)
    require(runs.steered[0] > 0.99, "the learner was idle")
    return median(times) / rounds


def a_round() -> Iterator[Row]:
    Q, rounds = random_q(10), 50_000
    cells = np.random.default_rng(0).choice(20, rounds, p=Q.masses.ravel())
    arrivals, learner = [divmod(cell, 2) for cell in cells.tolist()], fr.Learner(Q, **HARD)

    def live(some: list[tuple[int, int]]) -> None:
        for context, group in some:
            learner.predict(context)
            learner.update(outcome=group, group=group)

    player, games, values = learner._player, [], []
    live(arrivals[:100])
    for arrival in arrivals[:400]:
        live([arrival])
        table = player.arrays.games[:, : HARD["actions"]]
        game = np.stack(
            [table[BASE] / 2 + 0 * table[CHANGES:], table[BASE] / 2 + table[CHANGES:]], 1
        )
        games.append(game)
        values.append((game @ player.chances()).max(axis=1).sum())
    seconds, theirs = timed(lambda: [stage_game(game) for game in games])
    require(np.allclose(values, theirs, rtol=0, atol=1e-7), "stage values")
    baseline = "one `linprog` stage game", seconds / len(games)
    yield faster(
        "A simulated round, 21 actions, two groups",
        seconds_per_round(Q, 3 * 10**6),
        *baseline,
    )
    yield faster(
        "`predict` and `update` from Python",
        timed(partial(live, arrivals))[0] / rounds,
        *baseline,
    )


def pyblackwell() -> Iterator[Row]:
    """It has no contexts, so both play one context, where parity holds of itself."""
    if not find_spec("pyblackwell"):
        return
    from pyblackwell import BlackwellApproachability, L1BallTarget, MatrixGame

    grid, rounds = np.linspace(0, 1, 21), 1000
    payoffs = (grid[:, None] - [0, 1])[:, :, None] * np.tile(np.eye(21), 2)[:, None, :]
    peer = BlackwellApproachability(MatrixGame(payoffs), L1BallTarget(np.zeros(42), 0.01))
    outcomes = (np.random.default_rng(0).random(rounds) < 0.025).astype(int).tolist()
    seconds, steps = timed(lambda: [(peer.step(y)[0], peer.last_normal) for y in outcomes], 1)
    # It moves by expected payoffs and we by drawn ones, so compare on its own stage games.
    stage = new_stage(1, 2, 21)
    for strategy, direction in steps[1:]:
        stage.games[0] = game = (payoffs @ direction).T
        solve_stage(stage)
        require(abs((game @ stage.player).max() - (game @ strategy).max()) < 1e-6, "stage values")
    Q, options = fr.Distribution.from_joint([[1, 1]]), {"nature": "unaware", "epsilon": 0.01}
    ours = seconds_per_round(Q, 3 * 10**6, **options)
    yield faster("A simulated round, one context", ours, "`pyblackwell`", seconds / rounds)


def rounds() -> Iterator[Row]:
    script = "from benchmarks.learner import *\nfr.simulate(random_q(10), rounds={}, **HARD)"
    simulate = partial(fr.simulate, random_q(10), **HARD)
    simulate(rounds=1)
    few, many = (timed(partial(simulate, rounds=count))[0] for count in (3 * 10**6, 3 * 10**7))
    yield slower("3·10⁷ rounds", many, "3·10⁶ rounds", few)
    small, large = (in_new_process(script.format(count))[1] for count in (3 * 10**6, 3 * 10**7))
    yield Row(
        "Their peak memory",
        f"{large:.0f} MB",
        f"{small:.0f} MB",
        f"{large - small:+.0f} MB",
    )


def many_contexts() -> Iterator[Row]:
    few, many = (seconds_per_round(random_q(count), 3 * 10**6) for count in (10, 10**5))
    yield slower("A round with 10⁵ contexts", many, "10 contexts", few)


def cores() -> Iterator[Row]:
    simulate = partial(fr.simulate, random_q(10), runs=4, **HARD)
    simulate(rounds=1)
    (one, serial), (two, parallel) = (
        timed(partial(simulate, rounds=2 * 10**6, jobs=jobs)) for jobs in (1, 2)
    )
    require(np.array_equal(serial.violations, parallel.violations), "one job and two")
    yield faster("Four runs on two cores", two, "one core", one)


def _spread(runs: fr.Simulation) -> str:
    return f"{np.sqrt(np.mean(runs.distance[:, -1] ** 2)):.4f}"


def unknown_target() -> Iterator[Row]:
    options = {"actions": 21, "tau": 0.5, "rounds": 30_000, "runs": 40, "jobs": 1}
    for name, nature in (("compas", "unaware"), ("compas", "aware"), ("adult", "unaware")):
        found, told = (
            _spread(fr.simulate(fr.example(name), nature=nature, knows=knows, **options))
            for knows in ("nothing", "all")
        )
        yield Row(f"Distance when told τ alone: {name}, {nature}", found, f"told Q: {told}", "")


def drift() -> Iterator[Row]:
    early = fr.Distribution.from_conditionals([[0.9, 0.1], [0.1, 0.9]])
    later = fr.Distribution.from_conditionals([[0.4, 0.6], [0.6, 0.4]], shares=[0.3, 0.7])
    options = {"nature": "unaware", "actions": 21, "tau": 0.5, "rounds": 100_000, "runs": 10}
    for knows in ("all", "nothing"):
        forgets, remembers = (
            _spread(fr.simulate(early, drift={50_000: later}, knows=knows, half_life=h, **options))
            for h in (5000, None)
        )
        name = f"Distance after drift, half-life 5,000, knows {knows}"
        yield Row(name, forgets, f"no forgetting: {remembers}", "")


BENCHMARKS = [a_round, unknown_target, drift, pyblackwell, rounds, many_contexts, cores]

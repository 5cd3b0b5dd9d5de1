"""The main job's numbers: the frontiers, both cross-checks, and the learner's confirmations."""

from importlib.metadata import version
from platform import python_version
from typing import Unpack

import numpy as np

from frontier.base.errors import checked_confidence, checked_jobs, whole_number
from frontier.base.tolerances import EXACT
from frontier.base.version import __version__
from frontier.frontiers.points import Point
from frontier.frontiers.result import Frontier
from frontier.frontiers.solving import compare_games, effort, games_of, solve_games
from frontier.game.criteria import PARITIES
from frontier.game.game import Game
from frontier.game.levels import Levels, checked_levels
from frontier.game.nature import NaturesLike
from frontier.game.rules import GameOptions
from frontier.learning.adversaries import Adversary
from frontier.learning.confirmations import Confirmation
from frontier.learning.runs import Plan, run_all
from frontier.learning.simulation import checked_rounds, simulation_of
from frontier.learning.targets import Target
from frontier.population.distribution import Distribution
from frontier.reporting.accuracy import least_losses
from frontier.reporting.fan import fan_of
from frontier.reporting.result import LPCheck, Report
from frontier.solver import paper_lp
from frontier.solver.bracketing import Goal
from frontier.solver.deadline import Deadline
from frontier.solver.envelope import value_against

CONFIRMED_AT = (0.25, 0.5, 0.75)
SMALL_LP = 60_000  # coefficients that PuLP builds in about a second
LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "highspy",
    "pulp",
    "pyscipopt",
    "sympy",
    "matplotlib",
    "scikit-learn",
)


def study(
    Q: Distribution,
    command: str,
    *,
    nature: NaturesLike | None = None,
    tau: Levels = None,
    delta: Levels = None,
    gap: float | None = None,
    time_limit: float | None = None,
    confidence: float | None = 0.95,
    rounds: int = 10**6,
    seed: int = 0,
    jobs: int | None = None,
    **game: Unpack[GameOptions],
) -> Report:
    """Solve, cross-check and confirm. The options are those of `compare` and `simulate`."""
    rounds, seed, jobs = (
        checked_rounds(rounds),
        whole_number(seed, "The seed", 0),
        checked_jobs(jobs),
    )
    confidence, games = checked_confidence(confidence), games_of(Q, nature, game)
    goal, deadline = effort(gap, time_limit)
    held_fixed, levels = checked_levels(games[0].rules, tau, delta)
    apart = _solved_apart(games, held_fixed, levels, deadline.share(3))
    accuracy = least_losses(games[0], held_fixed, levels, confidence, deadline.share(3))
    comparison = compare_games(games, held_fixed, levels, goal, deadline, confidence)
    fan = fan_of(games, comparison, confidence, deadline)  # with the time that is left
    frontiers = zip(games, apart or comparison.values(), strict=True)
    chosen = [(one, point) for one, frontier in frontiers for point in _confirmed(frontier)]
    lp_checks = tuple(
        _lp_check(one, point)
        for one, point in chosen
        if paper_lp.size(one) <= SMALL_LP and point.best_reply and not point.timed_out
    )
    aims = [
        (aim, point, _plan(one, point, epsilon, rounds))
        for one, point in chosen
        if one.rules.nature.is_free and not one.rules.is_continuous  # a learner needs a grid
        for aim, epsilon in [
            ("frontier", point.upper),
            ("inside", max(point.lower - 0.1, point.lower / 2)),
        ]
        if aim == "frontier" or point.lower > EXACT
    ]
    seeds = np.random.SeedSequence(seed).spawn(len(aims))
    runs = run_all([(plan, one) for (*_, plan), one in zip(aims, seeds, strict=True)], jobs)
    confirmations = tuple(
        Confirmation(
            aim,
            point.certificate.height(run.violations[-1, 1:]),
            simulation_of(plan, [run], seed),
        )
        for (aim, point, plan), run in zip(aims, runs, strict=True)
    )
    versions = {"frontier": __version__, "python": python_version()}
    versions |= {library: version(library) for library in LIBRARIES}
    return Report(comparison.frontiers, lp_checks, confirmations, command, versions, accuracy, fan)


def _solved_apart(
    games: list[Game], held_fixed: str, levels: list[float] | None, deadline: Deadline
) -> list[Frontier]:
    """The frontiers at τ = ¼, ½ and ¾, if the levels of parity that were asked for lack them."""
    if games[0].rules.subject_to not in PARITIES or levels is None:
        return []
    if held_fixed == "tau" and set(CONFIRMED_AT) <= set(levels):
        return []
    return solve_games(games, "tau", CONFIRMED_AT, Goal(tighten=False), deadline)


def _confirmed(frontier: Frontier) -> list[Point]:
    """The points at τ = ¼, ½ and ¾; for other constraints, that far through the levels."""
    if frontier.points[0].tau is None:
        ordered = sorted(frontier.points, key=lambda point: point.delta or 0.0)
        points = list(dict.fromkeys(ordered[round(at * (len(ordered) - 1))] for at in CONFIRMED_AT))
    else:
        points = [frontier.at(tau=at) for at in CONFIRMED_AT]
    return [point for point in points if point.upper < np.inf]


def _lp_check(game: Game, point: Point) -> LPCheck:
    assert point.best_reply is not None
    problem = paper_lp.response_lp(game, point.strategy, game.rules.levels(point.delta))
    fast = value_against(game, point.best_reply, point.strategy)
    return LPCheck(game.rules.nature.name, point.tau, point.delta, fast, paper_lp.value(problem))


def _plan(game: Game, point: Point, epsilon: float, rounds: int) -> Plan:
    target = Target(epsilon, point.delta, point.tau, point.lower, point.upper, point.strategy)
    return Plan(game, target, "all", None, Adversary("worst", [point.strategy]), rounds)

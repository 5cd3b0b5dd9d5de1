"""The main job's numbers: the frontiers, both cross-checks, and the learner's confirmations."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np

from frontier.analysis.accuracy import least_losses
from frontier.analysis.formulas import FormulaCheck
from frontier.analysis.frontiers import Comparison, Frontier, cross_check
from frontier.analysis.points import Point
from frontier.analysis.simulation import Simulation, checked_jobs, checked_rounds, simulation_of
from frontier.analysis.solving import compare_games, effort, games_of, solve_games
from frontier.data.distribution import Distribution
from frontier.errors import whole_number
from frontier.game.criteria import PARITY
from frontier.game.game import Game
from frontier.game.levels import Levels, checked_levels
from frontier.online.adversaries import Adversary
from frontier.online.runs import Plan, run_all
from frontier.online.targets import Target
from frontier.solver import paper_lp
from frontier.solver.bracketing import EXACT, Goal
from frontier.solver.deadline import Deadline
from frontier.solver.envelope import value_against
from frontier.storage.codec import derived
from frontier.version import __version__

CONFIRMED_AT = (0.25, 0.5, 0.75)
REACHED = 0.02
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


@dataclass(frozen=True)
class LPCheck:
    """The response LP at Nature's worst strategy: by partition refinement, and whole in PuLP."""

    nature: str
    tau: float | None
    delta: float | None
    fast: float
    pulp: float

    @property
    def agrees(self) -> bool:
        return abs(self.fast - self.pulp) <= EXACT


@dataclass(frozen=True, eq=False)
class Confirmation:
    """One run against the worst Nature, aimed at the "frontier" or "inside" it.

    `line` is the least ε that the certificate allows at the levels where the run ended.
    """

    aim: str
    line: float
    simulation: Simulation

    @property
    def as_expected(self) -> bool:
        run = self.simulation
        if self.aim == "inside":
            return bool(run.epsilon[0] >= self.line - REACHED)
        main = [] if run.target["delta"] is None else [run.target["delta"]]
        levels = [run.target["epsilon"], *main, *run.game.also.values()]
        return bool((run.violations[0, -1] - np.array(levels)).max() <= REACHED)

    @derived
    @property
    def nature(self) -> str:
        return self.simulation.nature

    @derived
    @property
    def tau(self) -> float | None:
        return self.simulation.target["tau"]

    @derived
    @property
    def target(self) -> dict[str, float | None]:
        return self.simulation.target

    @derived
    @property
    def end(self) -> dict[str, float | None]:
        return {key: self.simulation.to_records()[0][key] for key in ("epsilon", "delta")}

    @derived
    @property
    def verdict(self) -> str:
        if self.aim == "inside":
            return "held off" if self.as_expected else "ended under the certificate's line"
        rounds = self.simulation.rounds[-1]
        return (
            "reached"
            if self.as_expected
            else f"not reached in {rounds:,} round{'s' * int(rounds > 1)}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Report(Comparison, kind="report"):
    """The frontiers, with what confirms them and how they were made.

    Attributes
    ----------
    lp_checks : tuple of LPCheck
        The response LP beside its copy in PuLP. It is empty when the game is too large for that.
    confirmations : tuple of Confirmation
        The learner's runs.
    command : str
    versions : dict
    accuracy : Frontier or None
        The least Brier score at each level of parity, in-sample, if Q has outcomes of 0 and 1.
        Its last level does not bind.
    """

    lp_checks: tuple[LPCheck, ...]
    confirmations: tuple[Confirmation, ...]
    command: str
    versions: dict[str, str]
    accuracy: Frontier | None = None

    @property
    def formula_checks(self) -> list[FormulaCheck]:
        return cross_check(self)

    @property
    def agrees(self) -> bool:
        """Whether both cross-checks pass. A learner that falls short is no disagreement."""
        formulas_agree = all(check.verdict != "disagrees" for check in self.formula_checks)
        return formulas_agree and all(check.agrees for check in self.lp_checks)


def study(
    Q: Distribution,
    command: str,
    *,
    nature: str | Sequence[str] | None = None,
    tau: Levels = None,
    delta: Levels = None,
    gap: float | None = None,
    time_limit: float | None = None,
    rounds: int = 10**6,
    seed: int = 0,
    jobs: int | None = None,
    **game: Any,
) -> Report:
    """Solve, cross-check and confirm. The options are those of `compare` and `simulate`."""
    rounds, seed, jobs = (
        checked_rounds(rounds),
        whole_number(seed, "The seed", 0),
        checked_jobs(jobs),
    )
    games = games_of(Q, nature, game)
    goal, deadline = effort(gap, time_limit)
    held_fixed, levels = checked_levels(games[0].rules, tau, delta)
    apart = _solved_apart(games, held_fixed, levels, deadline.share(3))
    accuracy = least_losses(games[0], held_fixed, levels, deadline.share(3))
    comparison = compare_games(games, held_fixed, levels, goal, deadline)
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
        if one.rules.nature.is_free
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
    return Report(comparison.frontiers, lp_checks, confirmations, command, versions, accuracy)


def _solved_apart(
    games: list[Game], held_fixed: str, levels: list[float] | None, deadline: Deadline
) -> list[Frontier]:
    """The frontiers at τ = ¼, ½ and ¾, if the levels of parity that were asked for lack them."""
    if games[0].rules.subject_to != PARITY or levels is None:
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
    return LPCheck(game.rules.nature.value, point.tau, point.delta, fast, paper_lp.value(problem))


def _plan(game: Game, point: Point, epsilon: float, rounds: int) -> Plan:
    target = Target(epsilon, point.delta, point.tau, point.lower, point.upper, point.strategy)
    return Plan(game, target, "all", None, Adversary("worst", [point.strategy]), rounds)

"""What the learner aims at: a point of the frontier, or an estimate of one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError, notify, number_within, one_of, option
from frontier.base.tolerances import NOISE
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.population.sampling import tv_bounds
from frontier.solver.bracketing import DEFAULT_SECONDS, Goal
from frontier.solver.brackets import bracket_at
from frontier.solver.deadline import Deadline

KNOWS = ("all", "target", "nothing")

Estimates = Iterable[tuple[float, float]] | None


@dataclass(frozen=True)
class Target:
    """Keep the objective within ε and the main constraint within δ."""

    epsilon: float
    delta: float | None
    tau: float | None
    lower: float  # the frontier's bounds at δ
    upper: float
    worst: np.ndarray  # the strategy of Nature's that proves `lower`

    def levels(self, rules: Rules) -> np.ndarray:
        return np.r_[self.epsilon, rules.levels(self.delta)]

    @property
    def is_approachable(self) -> bool:
        """Whether it is proved to be."""
        return self.epsilon >= self.upper - NOISE


def target_of(
    game: Game,
    tau: float | None,
    delta: float | None,
    epsilon: float | None,
    estimates: list[list[float]] | None = None,
) -> Target:
    """The target at a level; ε defaults to the frontier's upper bound there."""
    if epsilon is not None:
        epsilon = number_within(epsilon, "epsilon")
    delta = delta if tau is None else tau * game.distribution.tv
    deadline = Deadline(allowance=DEFAULT_SECONDS)
    ends = bracket_at(game, delta, Goal(), deadline)
    where = "" if delta is None else f" at δ = {delta:.6g}"
    if ends.lower == math.inf:
        problem = f"Nature can make the constraints infeasible{where}: the frontier is infinite."
        if epsilon is None:
            raise InputError(f"{problem} Raise the level, or give {option('epsilon')}.")
        notify(f"The target cannot be guaranteed. {problem}")
    elif epsilon is None and ends.upper == math.inf:
        raise InputError(f"No finite upper bound was found{where}. Give {option('epsilon')}.")
    elif epsilon is not None and epsilon < ends.lower - NOISE:
        notify(
            f"The target ε = {epsilon:.6g} cannot be guaranteed: the {game.rules.nature} frontier"
            f"{where} is at least {ends.lower:.6g}. The learner runs all the same."
        )
    if estimates:
        last_epsilon, last_delta = estimates[-1]
        least = bracket_at(game, last_delta, Goal(tighten=False), Deadline()).lower
        if last_epsilon < least - NOISE:
            notify(
                f"The last of your targets, ε = {last_epsilon:.6g} at δ = {last_delta:.6g}, cannot "
                f"be guaranteed: the {game.rules.nature} frontier there is at least {least:.6g}."
            )
    epsilon = ends.upper if epsilon is None else epsilon
    return Target(epsilon, delta, tau, ends.lower, ends.upper, ends.line.strategy)


def aimed(
    game: Game,
    knows: str,
    tau: float | None,
    delta: float | None,
    epsilon: float | None,
    targets: Estimates,
) -> tuple[Target, list[list[float]] | None]:
    """The target, and the user's estimates of it, for a learner that knows this much."""
    is_a_pair = game.groups == game.atoms == 2
    estimates = checked_knowledge(knows, game.rules, is_a_pair, tau, epsilon, targets)
    return target_of(game, tau, delta, epsilon, estimates), estimates


def checked_knowledge(
    knows: str,
    rules: Rules,
    is_a_pair: bool,
    tau: float | None,
    epsilon: float | None,
    targets: Estimates,
) -> list[list[float]] | None:
    """Refuse what a learner cannot do with what it knows; return the user's estimates as lists."""
    one_of(knows, KNOWS, "value of knows")
    if targets is not None:
        return _checked_estimates(targets)
    if knows != "nothing":
        return None
    if not (is_a_pair and rules.has_default_criteria and rules.grid_step and rules.nature.is_free):
        raise InputError(
            "A learner that knows nothing estimates its target from the closed forms, which need "
            "two groups, the default criteria, the even grid, and an aware or unaware Nature. "
            f"Here {option('knows', 'target')} works."
        )
    if tau is None or epsilon is not None:
        raise InputError(
            f"A learner that knows nothing is told τ alone. Give {option('tau')} with no "
            f"{option('epsilon')}, or use {option('knows', 'target')}."
        )
    return None


def _checked_estimates(targets: Iterable[tuple[float, float]]) -> list[list[float]]:
    try:
        # There are at most 64 doubling phases, so an endless sequence is welcome.
        pairs = [(epsilon, delta) for _, (epsilon, delta) in zip(range(64), targets, strict=False)]
    except (TypeError, ValueError):
        pairs = []
    if not pairs:
        raise InputError(
            "targets must be a sequence of (epsilon, delta) pairs, one for each phase."
        )
    return [[number_within(level, "Each level in targets") for level in pair] for pair in pairs]


def estimate(counts: np.ndarray, rules: Rules, tau: float) -> tuple[float, float]:
    """(ε̂, δ̂) for the phase that starts after t = 2^r rounds, from (contexts, 2) counts.

    With payoffs divided by the frequencies γ̂, it contains the true target but with probability
    2α, where α = 2^−(r+1).
    """
    from frontier.theory.closed_forms import on_grid

    rounds = int(counts.sum())
    alpha = 1 / (2 * rounds)
    relative_errors = math.sqrt(math.log(4 / alpha) / (2 * rounds)) * rounds / counts.sum(axis=0)
    low, high = tv_bounds(counts, alpha, np.random.default_rng(rounds))
    assert rules.grid_step is not None
    frontier = on_grid(
        rules.nature.name, tau, low if rules.nature == "aware" else high, rules.grid_step
    )
    return (1 + relative_errors.max()) * frontier, tau * high + relative_errors.sum()

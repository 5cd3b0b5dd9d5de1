"""What the learner aims at: a point of the frontier, or an estimate of one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError, notify, number_within, one_of, option
from frontier.base.limits import MAX_ACTIONS
from frontier.base.tolerances import NOISE
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution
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
    nature = game.rules.nature.label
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
            f"The target ε = {epsilon:.6g} cannot be guaranteed: the {nature} frontier"
            f"{where} is at least {ends.lower:.6g}. The learner runs all the same."
        )
    if estimates:
        last_epsilon, last_delta = estimates[-1]
        least = bracket_at(game, last_delta, Goal(tighten=False), Deadline()).lower
        if last_epsilon < least - NOISE:
            notify(
                f"The last of your targets, ε = {last_epsilon:.6g} at δ = {last_delta:.6g}, cannot "
                f"be guaranteed: the {nature} frontier there is at least {least:.6g}."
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
    check_grid(game.rules, game.groups)
    check_outcomes(game.distribution, game.rules)
    estimates = checked_knowledge(knows, epsilon, targets)
    return target_of(game, tau, delta, epsilon, estimates), estimates


def check_grid(rules: Rules, groups: int) -> None:
    """A learner keeps a sum for each action, so it needs finitely many."""
    if rules.is_continuous:
        # Rounding at random keeps each mean, and errs by at most half a step in each group.
        steps = min(max(100, 50 * groups), MAX_ACTIONS - 1)
        raise InputError(
            f"A learner needs a grid, so it cannot have {option('actions', 'continuous')}. With "
            f"{option('actions', steps + 1)}, the group-calibration that can be guaranteed is "
            f"within {groups / (2 * steps):.3g} of that for all of [0, 1], at the same parity gap."
        )


def check_outcomes(Q: Distribution, rules: Rules) -> None:
    if Q.fractional_outcomes and (names := rules.non_affine()):
        raise InputError(
            f"{names[0]} is not affine in the outcome, so a learner needs outcomes of 0 or 1, "
            "and these are fractional. Use calibration, parity or regret, or threshold them."
        )


def checked_knowledge(
    knows: str, epsilon: float | None, targets: Estimates
) -> list[list[float]] | None:
    """Refuse what a learner cannot do with what it knows; return the user's estimates as lists."""
    one_of(knows, KNOWS, "value of knows")
    if targets is not None:
        return _checked_estimates(targets)
    if knows == "nothing" and epsilon is not None:
        raise InputError(
            f"A learner that knows nothing is told δ or τ alone, and finds its own ε. Leave out "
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

"""What each level of parity costs in accuracy, at the observed outcomes."""

from dataclasses import dataclass

from frontier.frontiers.points import Point
from frontier.frontiers.result import Frontier
from frontier.frontiers.solving import EVEN_STEPS, solve_games, with_bands
from frontier.game.criteria import PARITY
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.solver.bracketing import Goal
from frontier.solver.deadline import Deadline


def least_losses(
    game: Game,
    held_fixed: str,
    levels: list[float] | None,
    confidence: float | None,
    deadline: Deadline,
) -> Frontier | None:
    """The least Brier score at the game's levels of parity, and at one that does not bind.

    It is None unless the game forecasts outcomes of 0 and 1 that Q observed, in several groups.
    """
    Q, rules = game.distribution, game.rules
    has_outcomes = Q.outcome_rates is not None and not Q.fractional_outcomes
    if not (has_outcomes and rules.is_forecasting and rules.is_binary and len(Q.groups) > 1):
        return None
    if rules.subject_to != PARITY or levels is None:
        held_fixed, levels = "tau", list(EVEN_STEPS)
    loosest = 1.0 if held_fixed == "tau" else Q.tv  # no forecasts have a wider gap than TV
    levels = sorted({*levels, max(loosest, *levels)})
    loss = Rules.checked(nature="observed", actions=rules.actions, minimize="loss")
    games = [Game(Q, loss)]
    solved = solve_games(games, held_fixed, levels, Goal(), deadline)
    return with_bands(solved, games, confidence, deadline)[0]


@dataclass(frozen=True)
class Cost:
    """Bounds on the Brier score that a level of parity adds."""

    point: Point
    lower: float
    upper: float


def costs(losses: Frontier) -> list[Cost]:
    """From the tightest level to the loosest, which costs nothing."""
    *bound, free = losses.points
    return [
        *(Cost(p, max(p.lower - free.upper, 0), max(p.upper - free.lower, 0)) for p in bound),
        Cost(free, 0.0, 0.0),
    ]


def constant_loss(losses: Frontier) -> float:
    """The Brier score of the best action for everyone, which has perfect parity."""
    atoms = losses.distribution.atoms
    assert atoms.outcome_rates is not None
    rate = float((atoms.masses * atoms.outcome_rates).sum())
    return rate * (1 - rate) + float(((losses.rules.forecasts - rate) ** 2).min())

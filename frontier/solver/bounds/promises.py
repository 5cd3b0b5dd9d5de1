"""From what a response promises by a criterion's name, to its guarantee in one game."""

import math
from collections.abc import Mapping

import numpy as np

from frontier.game.criteria import (
    BUILT_IN,
    GROUP_CALIBRATION,
    PARITIES,
    WEIGHTED_CALIBRATION,
    WORST_CALIBRATION,
)
from frontier.game.game import Game
from frontier.solver.bounds.ceilings import ceilings
from frontier.solver.evidence import Guarantee, Response

Promise = Mapping[str, float]

NO_GAP = dict.fromkeys(PARITIES, 0.0)  # of a response that ignores the context


def guarantee(
    game: Game, response: Response, promise: Promise, *, for_any_reward: bool = False
) -> Guarantee:
    """A promise about rewards is taken to be for −(a − y)²."""
    return Guarantee(response, np.minimum(_listed(game, promise, for_any_reward), ceilings(game)))


def in_each_group(game: Game, error: float) -> dict[str, float]:
    """What follows if no group's calibration error is above `error`."""
    return {
        GROUP_CALIBRATION: game.groups * error,
        WORST_CALIBRATION: error,
        WEIGHTED_CALIBRATION: game.distribution.shares.sum() * error,
    }


def over_the_groups(game: Game, error: float) -> dict[str, float]:
    """What follows if the groups' calibration errors sum to at most `error`."""
    return {
        GROUP_CALIBRATION: error,
        WORST_CALIBRATION: error,
        WEIGHTED_CALIBRATION: game.distribution.shares.max() * error,
    }


def off_by(game: Game, distance: float) -> float:
    """ψ: what a forecast this far from an outcome rate adds to a line, once rounded at random."""
    rho = game.rules.rounding
    return distance if distance >= 2 * rho else rho + distance**2 / (4 * rho)


def narrowed(game: Game, error: float, weight: float, delta: float) -> tuple[float, float]:
    """The error and the gap, from those against an unaware Nature with every forecast allowed.

    The error is a sum of the groups' errors, whose weights add up to `weight`.
    """
    p = game.nature.awareness
    return (1 - p) * error + weight * off_by(game, p / 2), (1 - p) * delta


def _listed(game: Game, promise: Promise, for_any_reward: bool) -> np.ndarray:
    def holds(name: str) -> bool:
        if for_any_reward or not BUILT_IN[name].uses_reward:
            return True
        # An outcome between 0 and 1 lowers the losses, and not alike in all groups.
        is_binary = game.rules.is_binary and not game.distribution.fractional_outcomes
        return game.rules.reward is None and (is_binary or name != "equalized-payoffs")

    kept = {name: bound for name, bound in promise.items() if holds(name)}
    return np.array([kept.get(name, math.inf) for name in game.rules.built_in_names])

"""From what a response promises by a criterion's name, to its guarantee in one game."""

import math
from collections.abc import Mapping

import numpy as np

from frontier.game.criteria import (
    BUILT_IN,
    GROUP_CALIBRATION,
    PARITY,
    WEIGHTED_CALIBRATION,
    WORST_CALIBRATION,
)
from frontier.game.game import Game
from frontier.solver.evidence import Guarantee, Response

Promise = Mapping[str, float]


def guarantee(
    game: Game, response: Response, promise: Promise, *, for_any_reward: bool = False
) -> Guarantee:
    """A promise about rewards is taken to be for −(a − y)², with the outcomes 0 and 1."""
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


def ceilings(game: Game) -> np.ndarray:
    """What no way of playing exceeds, for each criterion; infinite where we have no such bound."""
    known: dict[str, float] = {}
    if game.rules.is_forecasting:
        known = dict.fromkeys(("calibration", "regret", "equalized-payoffs", "loss"), 1.0)
        known |= in_each_group(game, 1.0)
        known["group-regret"] = game.distribution.shares.max()
        known[PARITY] = np.ptp(game.rules.forecasts) * game.distribution.tv
    return _listed(game, known, for_any_reward=False)


def _listed(game: Game, promise: Promise, for_any_reward: bool) -> np.ndarray:
    fits = for_any_reward or (game.rules.reward is None and game.rules.is_binary)
    kept = {name: b for name, b in promise.items() if fits or not BUILT_IN[name].uses_reward}
    return np.array([kept.get(name, math.inf) for name in game.rules.built_in_names])

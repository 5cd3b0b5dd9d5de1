"""Lines that hold for every forecast in [0, 1], from directions that were found on a grid.

Between two actions, a direction's weights on the residuals and on the thresholds are joined by
straight lines. A share θ of the way from one action to the next, a context's cost is then

    (1 − θ)·c₀ + θ·c₁ − θ(1 − θ)·sag,

where c₀ and c₁ are its costs at those actions, and the sag does not depend on the outcome.
"""

import math

import numpy as np

from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATIONS
from frontier.game.game import Game
from frontier.game.sweeps import cheapest_actions

CHUNK = 2**17  # contexts × actions at once


def cheapest_forecasts(
    game: Game, direction: np.ndarray, outcome_masses: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each context's cheapest action of the grid, and the least total cost that the rules allow."""
    cheapest, total = cheapest_actions(game, direction, outcome_masses)
    return cheapest, total - saving(game, direction, outcome_masses)


def saving(game: Game, direction: np.ndarray, outcome_masses: np.ndarray) -> float:
    """What the contexts gain, in all, from the forecasts between the actions."""
    if not game.rules.is_continuous:
        return 0.0
    sags = _sags(game, direction)
    steps = np.flatnonzero((sags > 0).any(axis=0))
    if not len(steps):
        return 0.0
    costs, gains = game.costs(direction)[0].reshape(-1, game.actions), []
    size = max(CHUNK // game.actions, 1)
    for start in range(0, game.contexts, size):
        chunk = slice(start, start + size)
        at_actions = outcome_masses[chunk].reshape(-1, len(costs)) @ costs
        left, sag = at_actions[:, steps], outcome_masses[chunk].sum(axis=2) @ sags[:, steps]
        rise = at_actions[:, steps + 1] - left
        has_vertex = sag > np.abs(rise)
        share = np.divide(sag - rise, 2 * sag, out=np.zeros_like(sag), where=has_vertex)
        least = (left - share * (sag - rise) / 2).min(axis=1)
        gains.append(np.maximum(at_actions.min(axis=1) - least, 0).sum())
    return math.fsum(gains)


def _sags(game: Game, direction: np.ndarray) -> np.ndarray:
    """For a unit of mass, as (atoms, steps of the grid)."""
    rules, sags = game.rules, np.zeros((game.atoms, game.actions - 1))
    for name, part in zip(rules.names, game.payoffs.slices, strict=True):
        is_calibration = name in ("calibration", *GROUP_CALIBRATIONS)
        if not (is_calibration or BUILT_IN[name].uses_reward):
            continue
        alone = np.zeros_like(direction)
        alone[part] = direction[part]
        costs = game.costs(alone)[0]
        if is_calibration:  # the cost is u(a)·(a − y)
            weights = (costs[:, 0] - costs[:, 1]) / (rules.outcomes[1] - rules.outcomes[0])
            sags += np.diff(weights) * np.diff(rules.forecasts)
        else:  # a multiple of (a − y)², on an even grid
            sags += np.diff(costs[:, 0, :3], 2) / 2
    # Rounding error alone must not cost a pass over the contexts.
    return np.where(np.abs(sags) * game.masses.sum(axis=0)[:, None] > 1e-15, sags, 0.0)

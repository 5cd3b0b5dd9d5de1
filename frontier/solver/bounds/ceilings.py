"""What no way of playing exceeds. docs/proofs.md has the proofs."""

import math
from itertools import permutations, product
from weakref import WeakKeyDictionary

import numpy as np

from frontier.game.criteria import (
    BUILT_IN,
    DISTRIBUTION_PARITY,
    GROUP_CALIBRATION,
    PARITY,
    WEIGHTED_CALIBRATION,
    WORST_CALIBRATION,
)
from frontier.game.game import Game
from frontier.game.measures import L1, Measure, Shortfall

MOST_ENTRIES = 2 * 10**7  # of one criterion's payoffs, and of the contexts' costs
MOST_PRODUCTS = 3 * 10**8  # over all the vertices
MOST_VERTICES = 5_000

_known: WeakKeyDictionary[Game, np.ndarray] = WeakKeyDictionary()


def ceilings(game: Game) -> np.ndarray:
    """For each criterion; infinite where we have no such bound."""
    if game not in _known:
        found = np.array([_by_name(game, name) for name in game.rules.built_in_names], float)
        for index in np.flatnonzero(found == math.inf).tolist():
            if index and not game.nature.is_fixed:
                found[index] = _computed(game, index)
        _known[game] = found
    return _known[game]


def _by_name(game: Game, name: str) -> float:
    rules, Q = game.rules, game.distribution
    if not (name and rules.is_forecasting) or (BUILT_IN[name].uses_reward and rules.reward):
        return math.inf
    if name in (PARITY, DISTRIBUTION_PARITY):
        return Q.tv * (np.ptp(rules.forecasts) if name == PARITY else 1.0)
    known = dict.fromkeys(("calibration", WORST_CALIBRATION, "regret", "equalized-payoffs"), 1.0)
    known |= {GROUP_CALIBRATION: game.groups, WEIGHTED_CALIBRATION: Q.shares.sum()}
    return (known | {"loss": 1.0, "group-regret": Q.shares.max()}).get(name, math.inf)


def _computed(game: Game, index: int) -> float:
    """The most that the Player and Nature together can make ⟨λ, m⟩, over the polytope's vertices.

    Where those are too many, Σ|m| stands in for it, since every polytope lies in the cube.
    """
    part, shape = game.payoffs.slices[index], game.payoffs.shape
    length, per_vertex = part.stop - part.start, game.contexts * math.prod(shape[1:])
    if max(math.prod(shape) * length, per_vertex) > MOST_ENTRIES:
        return math.inf
    payoffs = game.table[:, part].toarray().reshape(*shape, length)
    most = min(MOST_PRODUCTS // (per_vertex * game.nature.cells + payoffs.size), MOST_VERTICES)
    vertices = _vertices(game.payoffs.measures[index], length, most)
    costs = [np.abs(payoffs).sum(axis=4)] if vertices is None else (payoffs @ v for v in vertices)

    def highest(cost: np.ndarray) -> float:
        of_contexts = cost[game.kinds]
        cells = (game.masses * column for column in game.nature.signal.T)
        by_action = sum(np.einsum("xs,xsya->xya", m, of_contexts).max(axis=1) for m in cells)
        return float(np.max(by_action, axis=1).sum())

    return max([0.0, *map(highest, costs)])


def _vertices(measure: Measure, length: int, most: int) -> list[np.ndarray] | None:
    size = length // measure.parts
    if isinstance(measure, Shortfall):
        return list(-np.eye(length)) if length <= most else None
    if measure.parts * (2**size if isinstance(measure, L1) else size * (size - 1)) > most:
        return None
    if isinstance(measure, L1):
        pieces = [np.array(signs) for signs in product((1.0, -1.0), repeat=size)]
    else:
        pieces = [high - low for high, low in permutations(np.eye(size), 2)]
    return [np.kron(place, piece) for place in np.eye(measure.parts) for piece in pieces]

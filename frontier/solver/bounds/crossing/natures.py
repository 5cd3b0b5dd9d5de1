"""Directions for Nature, read from the places where the crossing bound is highest.

A group's u rises from −1 at the crossing below its own to 1 at the crossing above. It is curved so
that u(a)(a − 1) is linear below the group's crossing and u(a)·a above, which leaves the Player no
forecast between two crossings that is cheaper than a mixture of them.
"""

from collections.abc import Iterator

import numpy as np

from frontier.game.game import Game
from frontier.solver.bounds.crossing.branching import Witness
from frontier.solver.bounds.crossing.cases import Problem
from frontier.solver.evidence import Direction
from frontier.solver.seeds import parity_prices

TINY = 1e-12


def around_the_median(game: Game) -> Direction:
    """Half the groups against the other half, and the odd one out in the widest gap's middle."""
    actions, ordered = game.rules.forecasts, np.sort(game.rules.forecasts)
    signs = np.sign(np.arange(game.groups) - game.groups // 2)
    u = np.outer(signs, np.ones(game.actions))
    u[game.groups // 2] = np.where(actions > ordered[np.diff(ordered).argmax()], 1, -1)
    return _direction(game, u, -signs)


def directions(game: Game, problem: Problem, witness: Witness) -> Iterator[Direction]:
    """The witness's ramps, with ever more of the outer crossings pushed to 0 and 1."""
    groups, ranks = problem.groups, np.argsort(sum(witness.order, ()))
    crossings = np.pad(witness.crossings, problem.unused, constant_values=(0, 1))
    # The weights of a weighted sum are in its payoffs already; the worst group's are not.
    weights = (witness.weights / problem.weights)[:, None]
    for outer in range(problem.unused, max(groups // 2, 1)):
        crossings[:outer], crossings[groups - outer :] = 0, 1
        for u in _variants(game.rules.forecasts, crossings):
            yield _direction(game, weights * u[ranks], witness.parity)


def _direction(game: Game, u: np.ndarray, parity: np.ndarray) -> Direction:
    """`u` is (groups, actions)."""
    vector = parity_prices(game, parity)
    vector[game.payoffs.slices[0]] = u.ravel()
    return Direction.near(game, vector)


def _variants(actions: np.ndarray, crossings: np.ndarray) -> Iterator[np.ndarray]:
    """Of the groups that cross near an end, the innermost, none or all cross in the last gap."""
    fence = np.r_[0, crossings, 1][:, None]
    before, own, after = fence[:-2], fence[1:-1], fence[2:]
    falling = (1 - before) / np.maximum((own - before) * (1 - actions), TINY)
    rising = after / np.maximum((after - own) * actions, TINY)
    ramps = np.clip((actions - own) * np.where(actions < own, falling, rising), -1, 1)
    ordered = np.sort(actions)
    at_zero = np.flatnonzero(crossings < 0.75 * ordered[1])
    at_one = np.flatnonzero((1 - crossings < 0.75 * (1 - ordered[-2])) & (crossings > 0.5))
    ramps[at_zero], ramps[at_one] = 1, -1
    for low, high in ((at_zero[-1:], at_one[:1]), (at_zero[:0], at_one[:0]), (at_zero, at_one)):
        u = ramps.copy()
        u[low, actions.argmin()], u[high, actions.argmax()] = -1, 1
        yield u

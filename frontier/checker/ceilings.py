"""What holds however the Player and Nature play."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from frontier.checker.game import DISTRIBUTIONS, ON_REWARDS, PARITY
from frontier.checker.measures import Measure
from frontier.checker.setting import Promise, Setting

# These must not fall below the solver's.
MOST_ENTRIES = 2 * 10**7
MOST_PRODUCTS = 3 * 10**8
MOST_VERTICES = 5_000


def by_name(setting: Setting) -> Promise:
    if not setting.game.is_forecasting:
        return {}
    promise = {"calibration": 1.0, **setting.in_each_group(1.0)}
    promise |= {PARITY: np.ptp(setting.forecasts) * setting.law.tv, DISTRIBUTIONS: setting.law.tv}
    if not setting.game.has_custom_reward:
        promise |= dict.fromkeys(ON_REWARDS, 1.0) | {"group-regret": setting.law.shares.max()}
    return promise


def computed(setting: Setting, criterion: int) -> float:
    """The largest ⟨λ, m⟩ over all play and each vertex λ; or the largest mean of Σ|m|."""
    game, payoff, kinds = setting.game, setting.criteria.payoffs[criterion], setting.criteria.kinds
    choices = len(game.law.atoms) * len(game.outcomes) * len(game.actions)
    if choices * max(len(kinds), (kinds.max() + 1) * len(payoff.divisors)) > MOST_ENTRIES:
        return math.inf
    table, signal = payoff.dense(), setting.nature.signal
    kinds = kinds if len(table) > 1 else 0 * kinds

    def highest(costs: np.ndarray) -> float:
        by_action, of_contexts = np.zeros((len(kinds), len(game.actions))), costs[kinds]
        for chances in signal.T:
            by_action += ((game.law.joint * chances)[..., None, None] * of_contexts).sum(1).max(1)
        return by_action.max(axis=1).sum()

    affordable = MOST_PRODUCTS // (choices * len(kinds) * signal.shape[1] + table.size)
    if _count(payoff.measure, table.shape[4]) > min(affordable, MOST_VERTICES):
        return highest(np.abs(table).sum(axis=4))
    return max([0.0, *map(highest, _costs_of_vertices(payoff.measure, table))])


def _count(measure: Measure, length: int) -> int:
    run = length // measure.parts
    return measure.parts * {"l1": 2**run, "shortfall": run, "range": run * run - run}[measure.name]


def _costs_of_vertices(measure: Measure, table: np.ndarray) -> Iterator[np.ndarray]:
    for run in np.split(table, measure.parts, axis=4):
        places = range(run.shape[4])
        if measure.name == "l1":
            yield from (run @ signs for signs in product((-1.0, 1.0), repeat=len(places)))
        elif measure.name == "shortfall":
            yield from (-run[..., j] for j in places)
        else:
            yield from (run[..., i] - run[..., j] for i in places for j in places if i != j)

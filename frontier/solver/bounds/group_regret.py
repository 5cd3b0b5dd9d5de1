"""Responses for group-regret against parity. docs/proofs.md has the proofs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from frontier.game.criteria import PARITY
from frontier.solver.bounds.patterns import ENUMERATE
from frontier.solver.bounds.promises import NO_GAP, guarantee
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response

GROUP_REGRET = "group-regret"


class Centre(Response, kind="centre"):
    summary = "everyone gets the constant that the worst-off group regrets least"


@dataclass(frozen=True)
class Shrink(Response, kind="shrink"):
    summary = "each context's chance is shrunk towards the constant that groups regret least"
    delta: float


@dataclass(frozen=True)
class Blend(Response, kind="blend"):
    summary = "each context gets a weighted mean of its groups' chances"
    weights: list[float]


def applies(state: Bracketing) -> bool:
    return GROUP_REGRET in state.game.rules.names and state.game.rules.spans_outcomes


def prove(state: Bracketing) -> Iterator[Guarantee]:
    game, Q = state.game, state.game.distribution
    p, roots = game.nature.awareness, np.sqrt(Q.shares)
    rounding = Q.shares.max() * game.rules.rounding**2
    # The least, over constants c, of the largest γ_s·(c − q̄_s)² is set by a pair of groups.
    apart = 0.0
    for s, t in combinations(range(game.groups), 2):
        reach = game.seen_distances[s, t]
        apart = max(apart, (reach * roots[s] * roots[t] / (roots[s] + roots[t])) ** 2)
    yield guarantee(game, Centre(), NO_GAP | {GROUP_REGRET: apart + rounding})
    if not p:
        for delta in (level for level in state.parity_levels if 0 < level < Q.tv):
            regret = (1 - delta / Q.tv) ** 2 * apart + rounding
            yield guarantee(game, Shrink(delta), {GROUP_REGRET: regret, PARITY: delta})
    else:
        weights, regret = _blend(Q.masses)
        yield guarantee(game, Blend(weights.tolist()), {GROUP_REGRET: p**2 * regret + rounding})


def _blend(masses: np.ndarray) -> tuple[np.ndarray, float]:
    """Any weights give a bound. These are tuned until the groups that suffer most suffer alike."""

    def regrets(weights: np.ndarray) -> np.ndarray:
        influence = masses * weights
        influence /= np.maximum(influence.sum(axis=1, keepdims=True), 1e-300)
        return (masses * (1 - influence) ** 2).sum(axis=0)

    weights = np.ones(masses.shape[1])
    for _ in range(min(max(ENUMERATE // (10 * masses.size), 5), 200)):
        suffered = regrets(weights) + 1e-12
        weights = np.maximum(weights * np.sqrt(suffered / suffered.max()), 1e-9)
    return weights, regrets(weights).max()

"""Upper bounds at any size: rules q → p whose worst case is proved. docs/theory.md has the proofs.

Throughout, ρ is the furthest that a point of [0, 1] lies from an action, q̄_s = E[y | S = s],
and w_s = Q^s(x).
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY
from frontier.game.game import Game
from frontier.solver.evidence import Guarantee

ENUMERATE = 3 * 10**8  # the most patterns × contexts × groups that a bound may enumerate
MOST_PATTERNS = 2**15


class Promise(NamedTuple):
    response: str
    bounds: dict[str, float]
    parameters: dict[str, object] | None = None


def named_guarantees(game: Game, parity_levels: Iterable[float]) -> list[Guarantee]:
    """The responses that apply. Those with a parameter are tuned to each level of parity."""
    rules = game.rules
    promises = [Promise("best-constant", {"regret": 0.0, PARITY: 0.0})]
    if rules.is_forecasting:
        promises += [
            promise._replace(bounds=_that_apply(game, promise.bounds))
            for promise in _forecasting(game, list(parity_levels))
        ]
    limits = ceilings(game)
    return [
        Guarantee(
            response,
            np.minimum([bounds.get(name, math.inf) for name in rules.names], limits),
            parameters or {},
        )
        for response, bounds, parameters in promises
    ]


def ceilings(game: Game) -> np.ndarray:
    """What no way of playing exceeds, for each criterion; infinite where we have no such bound."""
    known: dict[str, float] = {}
    if game.rules.is_forecasting:
        known = dict.fromkeys(("calibration", "regret", "equalized-payoffs", "loss"), 1.0)
        known[GROUP_CALIBRATION] = game.groups
        known["group-regret"] = game.distribution.shares.max()
        known[PARITY] = np.ptp(game.rules.forecasts) * game.distribution.tv
    known = _that_apply(game, known)
    return np.array([known.get(name, math.inf) for name in game.rules.names])


def _that_apply(game: Game, bounds: dict[str, float]) -> dict[str, float]:
    """The proofs about rewards are for −(a − y)² with outcomes 0 and 1."""
    squared = game.rules.reward is None and game.rules.is_binary
    return {name: b for name, b in bounds.items() if squared or not BUILT_IN[name].uses_reward}


def _forecasting(game: Game, parity_levels: list[float]) -> Iterator[Promise]:
    forecasts, Q, groups = np.sort(game.rules.forecasts), game.distribution, game.groups
    unaware = game.rules.nature == "unaware"
    rates = np.r_[0.0, (forecasts[1:] + forecasts[:-1]) / 2, 1.0]  # the hardest to forecast
    nearest = np.r_[forecasts, forecasts[-1]]
    rho = float(np.abs(rates - nearest).max())
    least_loss = float((nearest**2 + rates * (1 - 2 * nearest)).max())
    informed = {"calibration": rho, "regret": 0.0, "loss": least_loss}

    yield Promise("mean", informed | {PARITY: 0.0, "equalized-payoffs": Q.tv if unaware else 1.0})
    if forecasts[0] <= 0.5 <= forecasts[-1]:
        below, above = forecasts[forecasts <= 0.5][-1], forecasts[forecasts >= 0.5][0]
        loss = 0.25 + (0.5 - below) * (above - 0.5)
        fair = {PARITY: 0.0, "equalized-payoffs": 0.0, "loss": loss, "regret": loss}
        uneven = {"group-regret": Q.shares.max() * loss, GROUP_CALIBRATION: groups / 2}
        yield Promise("coin", fair | uneven | {"calibration": 0.5})
    if unaware:
        by_group = {GROUP_CALIBRATION: groups * rho, "group-regret": 0.0}
        yield Promise("follow", informed | by_group | {"equalized-payoffs": least_loss * Q.tv})
    if GROUP_CALIBRATION in game.rules.names:
        yield from _for_group_calibration(game, rho, parity_levels)
    if "group-regret" in game.rules.names and forecasts[0] == 0 and forecasts[-1] == 1:
        yield from _for_group_regret(game, rho, parity_levels)


def _for_group_calibration(game: Game, rho: float, levels: list[float]) -> Iterator[Promise]:
    laws, tv, groups = game.distribution.conditionals, game.distribution.tv, game.groups
    unaware, h = game.rules.nature == "unaware", game.rules.grid_step
    if groups == 2 and h:
        straddled = h if unaware else 1 - (1 - h) * tv
        yield Promise("straddle", {GROUP_CALIBRATION: straddled, PARITY: (1 - h) * tv})
        if unaware:
            for delta in levels:
                bounds = {GROUP_CALIBRATION: max(tv - delta, h), PARITY: delta}
                yield Promise("bridge", bounds, {"delta": delta})
            return

    spread: float = groups // 2
    patterns = math.comb(groups, groups // 2) * (groups if groups % 2 else 1)
    if unaware and groups > 1 and _can_enumerate(game, patterns):
        spread = max(np.maximum(laws @ signs, 0).sum() for signs in _balanced_signs(groups))
    yield Promise("pool", {GROUP_CALIBRATION: groups * rho + spread, PARITY: 0.0})

    if not unaware:
        overlap = groups / 2
        if _can_enumerate(game, 2 ** (groups - 1)):
            total, balanced = laws.sum(axis=1), np.zeros(game.contexts)
            for members in product((0.0, 1.0), repeat=groups - 1):
                side = laws[:, 1:] @ members
                np.maximum(balanced, np.minimum(side, total - side), out=balanced)
            overlap = balanced.sum()
        yield Promise("median", {GROUP_CALIBRATION: groups * rho + overlap})


def _can_enumerate(game: Game, patterns: int) -> bool:
    return patterns <= MOST_PATTERNS and patterns * game.masses.size <= ENUMERATE


def _balanced_signs(groups: int) -> Iterator[np.ndarray]:
    """Every σ that sums to zero with at most one zero."""
    for raised in combinations(range(groups), groups // 2):
        signs = np.full(groups, -1.0)
        signs[list(raised)] = 1.0
        if groups % 2:
            yield from (signs + np.eye(groups)[zero] for zero in np.flatnonzero(signs < 0))
        else:
            yield signs


def _for_group_regret(game: Game, rho: float, levels: list[float]) -> Iterator[Promise]:
    Q, unaware = game.distribution, game.rules.nature == "unaware"
    rounding, roots = Q.shares.max() * rho**2, np.sqrt(Q.shares)
    # The least, over constants c, of the largest γ_s·(c − q̄_s)² is set by a pair of groups.
    apart = 0.0
    for s, t in combinations(range(game.groups), 2):
        reach = np.abs(Q.conditionals[:, s] - Q.conditionals[:, t]).sum() / 2 if unaware else 1.0
        apart = max(apart, (reach * roots[s] * roots[t] / (roots[s] + roots[t])) ** 2)
    yield Promise("centre", {"group-regret": apart + rounding, PARITY: 0.0})
    if unaware:
        for delta in (level for level in levels if 0 < level < Q.tv):
            bounds = {"group-regret": (1 - delta / Q.tv) ** 2 * apart + rounding, PARITY: delta}
            yield Promise("shrink", bounds, {"delta": delta})
        return

    def regrets(weights: np.ndarray) -> np.ndarray:
        influence = game.masses * weights
        influence /= np.maximum(influence.sum(axis=1, keepdims=True), 1e-300)
        return (game.masses * (1 - influence) ** 2).sum(axis=0)

    # Any weights give a bound. These are tuned until the groups that suffer most suffer alike.
    weights = np.ones(game.groups)
    for _ in range(min(max(ENUMERATE // (10 * game.masses.size), 5), 200)):
        suffered = regrets(weights) + 1e-12
        weights = np.maximum(weights * np.sqrt(suffered / suffered.max()), 1e-9)
    bound = regrets(weights).max() + rounding
    yield Promise("blend", {"group-regret": bound}, {"weights": weights.tolist()})

"""Upper bounds at any size: rules q → p whose worst case is proved. See docs/responses.md.

Throughout, ρ is the furthest that a point of [0, 1] lies from an action, and q̄_s = E[y | S = s].
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY
from frontier.game.game import Game
from frontier.solver import patterns
from frontier.solver.evidence import Guarantee

# Any parameter gives a true bound; these are the ones tried.
CHANCES = np.arange(1, 10) / 10
SLOPES = 2.0 ** (np.arange(-10, 11) / 2)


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

    rounding, forecasts = groups * rho, game.rules.forecasts
    spread = patterns.pool_error(laws) if unaware else groups // 2
    yield Promise("pool", {GROUP_CALIBRATION: rounding + spread, PARITY: 0.0})
    if not unaware:
        yield Promise("median", {GROUP_CALIBRATION: rounding + patterns.median_error(laws)})
    if groups == 1 or (groups == 2 and h):
        return
    if not unaware and (errors := patterns.hedge_errors(laws, CHANCES)) is not None:
        for theta, error in zip(CHANCES, errors, strict=True):
            bounds = {GROUP_CALIBRATION: rounding + error, PARITY: theta * np.ptp(forecasts) * tv}
            yield Promise("hedge", bounds, {"chance": float(theta)})
    can_round = forecasts.min() == 0 and forecasts.max() == 1
    if unaware and can_round and (reaches := patterns.lean_reaches(laws, SLOPES)) is not None:
        for delta in (level for level in levels if 0 < level < tv):
            errors = np.maximum(np.sqrt(reaches) - np.sqrt(SLOPES * delta), 0) ** 2
            bounds = {GROUP_CALIBRATION: rounding + errors.min(), PARITY: delta}
            yield Promise("lean", bounds, {"delta": delta, "slope": float(SLOPES[errors.argmin()])})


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
    for _ in range(min(max(patterns.ENUMERATE // (10 * game.masses.size), 5), 200)):
        suffered = regrets(weights) + 1e-12
        weights = np.maximum(weights * np.sqrt(suffered / suffered.max()), 1e-9)
    bound = regrets(weights).max() + rounding
    yield Promise("blend", {"group-regret": bound}, {"weights": weights.tolist()})

"""Responses that serve many criteria at once. docs/proofs.md has the proofs."""

from collections.abc import Iterator

import numpy as np

from frontier.solver.bounds.promises import NO_GAP, guarantee, in_each_group
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response

EQUAL = "equalized-payoffs"


class BestConstant(Response, kind="best-constant"):
    summary = "everyone gets the best constant action"


class Mean(Response, kind="mean"):
    summary = "everyone gets the action nearest the mean outcome"


class Coin(Response, kind="coin"):
    summary = "everyone gets one of the two actions around ½, so that the mean is ½"


class Follow(Response, kind="follow"):
    summary = "each context gets the action nearest its chance of outcome 1"


def applies(state: Bracketing) -> bool:
    return True


def prove(state: Bracketing) -> Iterator[Guarantee]:
    game, rules, Q = state.game, state.game.rules, state.game.distribution
    yield guarantee(game, BestConstant(), NO_GAP | {"regret": 0.0}, for_any_reward=True)
    if not rules.is_forecasting:
        return
    forecasts = np.sort(rules.forecasts)
    rates = np.r_[0.0, (forecasts[1:] + forecasts[:-1]) / 2, 1.0]  # the hardest to forecast
    nearest = np.r_[forecasts, forecasts[-1]]
    least_loss = float((nearest**2 + rates * (1 - 2 * nearest)).max())
    if rules.is_continuous:
        least_loss = 0.25
    informed = {"calibration": rules.rounding, "regret": 0.0, "loss": least_loss}

    uneven = {EQUAL: game.seen_distances.max()} if EQUAL in rules.names else {}
    yield guarantee(game, Mean(), informed | NO_GAP | uneven)
    if forecasts[0] <= 0.5 <= forecasts[-1]:
        below, above = forecasts[forecasts <= 0.5][-1], forecasts[forecasts >= 0.5][0]
        loss = 0.25 + (0.5 - below) * (above - 0.5)
        fair = NO_GAP | {EQUAL: 0.0, "loss": loss, "regret": loss}
        by_group = in_each_group(game, 0.5) | {"group-regret": Q.shares.max() * loss}
        yield guarantee(game, Coin(), fair | by_group | {"calibration": 0.5})
    if not game.nature.awareness:
        by_group = in_each_group(game, rules.rounding) | {"group-regret": 0.0}
        payoffs = {EQUAL: least_loss * Q.tv}
        yield guarantee(game, Follow(), informed | by_group | payoffs)

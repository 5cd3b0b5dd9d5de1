"""Responses for calibration weighted by the groups' shares. docs/proofs.md has the proofs."""

from collections.abc import Iterator

from frontier.game.criteria import PARITY, WEIGHTED_CALIBRATION
from frontier.solver.bounds.patterns import median_error
from frontier.solver.bounds.promises import guarantee
from frontier.solver.bracketing import Bracketing
from frontier.solver.evidence import Guarantee, Response


class WeightedPool(Response, kind="weighted-pool"):
    summary = "everyone gets the action nearest the median of the groups' mean outcomes, by share"


class WeightedMedian(Response, kind="weighted-median"):
    summary = "each context gets the action nearest the median of its groups' chances, by mass"


def applies(state: Bracketing) -> bool:
    return state.game.rules.is_forecasting and WEIGHTED_CALIBRATION in state.game.rules.names


def prove(state: Bracketing) -> Iterator[Guarantee]:
    game, Q = state.game, state.game.distribution
    rounding, sees_group = Q.shares.sum() * game.rules.rounding, game.rules.nature.sees_group
    spread = median_error(Q.shares[None]) * (1.0 if sees_group else Q.tv)
    yield guarantee(game, WeightedPool(), {WEIGHTED_CALIBRATION: rounding + spread, PARITY: 0.0})
    if sees_group:
        error = rounding + median_error(Q.masses)
        yield guarantee(game, WeightedMedian(), {WEIGHTED_CALIBRATION: error})

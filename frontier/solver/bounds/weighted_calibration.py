"""Responses for calibration weighted by the groups' shares. docs/proofs.md has the proofs."""

from collections.abc import Iterator

from frontier.game.criteria import WEIGHTED_CALIBRATION
from frontier.solver.bounds.patterns import median_error
from frontier.solver.bounds.promises import NO_GAP, guarantee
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
    rounding, p = Q.shares.sum() * game.rules.rounding, game.nature.awareness
    spread = median_error(Q.shares[None]) * game.seen_distances.max()
    yield guarantee(game, WeightedPool(), NO_GAP | {WEIGHTED_CALIBRATION: rounding + spread})
    if p:
        error = rounding + p * median_error(Q.masses)
        yield guarantee(game, WeightedMedian(), {WEIGHTED_CALIBRATION: error})

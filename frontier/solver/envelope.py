"""Upper bounds from guarantees: the best mixture of them at each level."""

import math
from collections.abc import Sequence

import numpy as np

from frontier.game.game import Game
from frontier.solver.blocks import violations
from frontier.solver.evidence import SLACK, Guarantee, Mixture, Policy
from frontier.solver.highs import LinearProgram


def best_mixtures(guarantees: Sequence[Guarantee], levels: Sequence[np.ndarray]) -> list[Mixture]:
    """For each row of levels, the mixture of least objective that keeps the constraints."""
    usable = [guarantee for guarantee in guarantees if np.isfinite(guarantee.bounds).all()]
    if not usable:
        return [Mixture()] * len(levels)
    bounds = np.array([guarantee.bounds for guarantee in usable]).T
    constraints = np.arange(len(bounds) - 1)
    unlimited = np.full(len(constraints), -np.inf)
    matrix = np.vstack([bounds[1:], np.ones(len(usable))])
    program = LinearProgram()
    program.load(
        bounds[0], matrix, np.r_[unlimited, 1], np.r_[-unlimited, 1], np.zeros(len(usable))
    )

    def mix(row: np.ndarray) -> Mixture:
        # A single response is the plainer evidence, and is judged with no LP's tolerance.
        alone = np.where((row + SLACK >= bounds[1:].T).all(axis=1), bounds[0], math.inf)
        program.bound_rows(constraints, unlimited, row)
        solution, best = program.solve(), int(alone.argmin())
        single = Mixture(alone[best], ((1.0, usable[best]),) * bool(alone[best] < math.inf))
        if solution is None or solution.value > single.upper - 1e-11:
            return single
        weights = np.where(solution.columns > 1e-14, solution.columns, 0.0)
        weights /= weights.sum()
        if (bounds[1:] @ weights > row + 1.5 * SLACK).any():
            return single  # the mixture keeps the levels only to the LP's tolerance: no proof
        parts = tuple((float(weights[i]), usable[i]) for i in np.flatnonzero(weights))
        return Mixture(float(bounds[0] @ weights), parts)

    return [mix(row) for row in levels]


def value_against(game: Game, policy: Policy, strategy: np.ndarray) -> float:
    """The objective's violation when a policy meets one strategy of Nature's."""
    return float(violations(game, policy, game.outcome_masses(strategy))[0])

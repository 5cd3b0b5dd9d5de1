"""What the observed frontier's policies score on Q's held-out rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from frontier.base.errors import InputError
from frontier.frontiers.result import Frontier
from frontier.game.game import Game
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution
from frontier.solver.blocks import block_masses
from frontier.solver.evidence import Policy


def held_out_game(Q: Distribution, rules: Rules) -> Game | None:
    """The same rules at the held-out rows' own outcomes, if there are such rows to score."""
    if Q.held_out is None or rules.nature.is_free:
        return None
    try:
        return Game(Q.held_out, replace(rules, radius=0.0))
    except InputError as error:
        raise InputError(f"The held-out rows cannot be scored. {error}") from error


def scored(frontier: Frontier, game: Game | None) -> Frontier:
    """The frontier with each policy's violations in `game`, expected over its own chances."""
    if game is None:
        return frontier
    rates = game.distribution.atoms.outcome_rates
    assert rates is not None
    masses = game.outcome_masses(np.stack([1 - rates, rates], axis=-1))
    known = frontier.distribution.atoms.masses.sum(axis=1)

    def violations(policy: Policy) -> dict[str, float]:
        policy = _extended(policy, known, game.contexts)
        by_block = block_masses(game, policy.blocks, masses)
        plays = by_block.T @ policy.probabilities[: by_block.shape[0]]
        mean = game.payoffs.total(plays.toarray().reshape(game.payoffs.shape)) * game.scale
        return dict(zip(game.rules.names, game.payoffs.violations(mean).tolist(), strict=True))

    points = (
        replace(point, held_out=violations(point.best_reply) if point.best_reply else None)
        for point in frontier.points
    )
    return replace(frontier, points=tuple(points))


def _extended(policy: Policy, known: np.ndarray, contexts: int) -> Policy:
    """Where Q has no mass, a policy has learned nothing, and plays its overall mix."""
    count = policy.probabilities.shape[0]
    mix = np.bincount(policy.blocks, known, count) @ policy.probabilities
    blocks = np.full(contexts, count)
    blocks[: len(known)] = np.where(known > 0, policy.blocks, count)
    return Policy(blocks, sparse.vstack([policy.probabilities, sparse.csr_array([mix])], "csr"))

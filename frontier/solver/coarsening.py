"""Coarse games. A Player who sees or may play less does no better, so their upper bounds hold."""

from dataclasses import dataclass

import numpy as np

from frontier.game.game import Game
from frontier.solver.blocks import split, totals

SMALL = 150  # products in a game that the global solver takes whole
LARGEST = 300_000  # terms in the largest program worth building


@dataclass(frozen=True)
class Coarsening:
    blocks: np.ndarray  # (contexts,): what the Player sees
    actions: np.ndarray  # what it may play
    alike: np.ndarray  # (contexts,): contexts that merge with no loss share a number
    is_lossless: bool


def coarsenings(game: Game) -> list[Coarsening]:
    """Ever finer games, ending with the whole one if that is not too large to build."""
    posteriors = game.masses / np.maximum(game.masses.sum(axis=1, keepdims=True), 1e-300)
    limits = np.broadcast_to(game.nature.limits, (game.contexts, game.nature.cells, 2))
    traits = np.column_stack([posteriors.round(12), limits.reshape(game.contexts, -1), game.kinds])
    alike = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
    distinct, order = alike.max() + 1, np.argsort(game.rules.forecasts)
    kinds, _, outcomes, _ = game.payoffs.shape
    terms_per_play = game.table.nnz / (kinds * game.actions)

    stages, blocks, kept = [], np.zeros(game.contexts, dtype=np.int64), 3
    if distinct * game.actions * game.nature.cells * (outcomes - 1) <= SMALL:
        blocks, kept = alike, game.actions
    while max(int(blocks.max()) + 1, kinds) * min(kept, game.actions) * terms_per_play <= LARGEST:
        actions = order[np.unique(np.linspace(0, game.actions - 1, kept).round().astype(int))]
        is_lossless = blocks.max() + 1 == distinct and len(actions) == game.actions
        stages.append(Coarsening(blocks, actions, alike, is_lossless))
        if is_lossless:
            break
        halved = halve(blocks, traits[:, :-1] if kinds == 1 else traits, game.masses.sum(axis=1))
        blocks = halved if 2 * (blocks.max() + 1) < distinct else alike
        kept = 2 * kept - 1
    return stages


def halve(blocks: np.ndarray, traits: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Cut each block at the mean of the trait that varies most within it."""
    weights = masses[:, None] + 1e-300
    deviations = traits - (totals(blocks, weights * traits) / totals(blocks, weights))[blocks]
    widest = totals(blocks, weights * deviations**2).argmax(axis=1)
    return split(blocks, deviations[np.arange(len(blocks)), widest[blocks]] > 0, 2)

"""Partitions of the contexts. A partition gives each context the number of its block."""

import numpy as np
from scipy import sparse

from frontier.game.game import Game
from frontier.solver.evidence import Policy


def split(blocks: np.ndarray, labels: np.ndarray, label_count: int) -> np.ndarray:
    """Split each block by its contexts' labels, which lie below `label_count`."""
    keys = blocks.astype(np.int64) * label_count + labels
    if keys.max() > 8 * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]  # the same, with no sort


def merge_pure(policy: Policy) -> np.ndarray:
    """Merge the blocks that always play the same action."""
    chances = policy.probabilities
    count, actions = chances.shape
    is_pure = np.diff(chances.indptr) == 1
    labels = np.where(is_pure, chances.indices[chances.indptr[:-1]], actions + np.arange(count))
    return np.unique(labels, return_inverse=True)[1][policy.blocks]


def with_constant(policy: Policy, chance: float) -> Policy:
    """With this chance, everyone gets the middle action."""
    count, actions = policy.probabilities.shape
    entries = np.full(count, chance), np.full(count, actions // 2), np.arange(count + 1)
    constant = sparse.csr_array(entries, shape=(count, actions))
    return Policy(policy.blocks, sparse.csr_array((1 - chance) * policy.probabilities + constant))


def totals(blocks: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The sum of `values` over each block, along the first axis."""
    contexts = len(blocks)
    members = sparse.csc_array((np.ones(contexts), blocks, np.arange(contexts + 1)))
    return (members @ values.reshape(contexts, -1)).reshape(-1, *values.shape[1:])


def one_of_each(blocks: np.ndarray) -> np.ndarray:
    """A context of each block."""
    member = np.empty(blocks.max() + 1, dtype=np.int64)
    member[blocks] = np.arange(len(blocks))
    return member


def by_kind(game: Game, blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split the blocks by kind: each context's piece, and each piece's block and kind."""
    pieces = split(blocks, game.kinds, game.payoffs.shape[0])
    member = one_of_each(pieces)
    return pieces, blocks[member], game.kinds[member]


def block_masses(game: Game, blocks: np.ndarray, outcome_masses: np.ndarray) -> sparse.csr_array:
    """Each block's mass on each (kind, group, outcome)."""
    pieces, owners, kinds = by_kind(game, blocks)
    width = outcome_masses[0].size
    columns = kinds[:, None] * width + np.arange(width)
    return sparse.csr_array(
        (totals(pieces, outcome_masses).ravel(), (np.repeat(owners, width), columns.ravel())),
        shape=(owners.max() + 1, game.payoffs.shape[0] * width),
    )


def violations(game: Game, policy: Policy, outcome_masses: np.ndarray) -> np.ndarray:
    """Each criterion's violation when a policy meets these outcomes."""
    plays = block_masses(game, policy.blocks, outcome_masses).T @ policy.probabilities
    mean = game.payoffs.total(plays.toarray().reshape(game.payoffs.shape)) * game.scale
    return game.payoffs.violations(mean)

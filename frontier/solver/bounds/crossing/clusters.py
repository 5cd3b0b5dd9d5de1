"""Blocks of similar contexts, for a Q with too many to treat one by one."""

import numpy as np

from frontier.solver.blocks import totals
from frontier.solver.deadline import Deadline


def clustered(laws: np.ndarray, halvings: int, deadline: Deadline) -> np.ndarray:
    """Each context's block. A block is halved across the main axis of its ratios Q^s(x)/mass."""
    masses = np.maximum(laws.mean(axis=1, keepdims=True), 1e-300)
    ratios, blocks = laws / masses, np.zeros(len(laws), dtype=np.int64)
    for _ in range(halvings):
        if deadline.passed:
            break
        offsets = ratios - (totals(blocks, laws) / totals(blocks, masses))[blocks]
        axes = np.eye(laws.shape[1])[totals(blocks, masses * offsets**2).argmax(axis=1)]
        for _ in range(3):  # steps of the power method
            along = (offsets * axes[blocks]).sum(axis=1, keepdims=True)
            axes = totals(blocks, masses * along * offsets)
            axes /= np.maximum(np.abs(axes).max(axis=1, keepdims=True), 1e-300)
        blocks = np.unique(2 * blocks + (along[:, 0] > 0), return_inverse=True)[1]
    return blocks

"""The next partition of the contexts, after a round that left the response LP open."""

import math

import numpy as np

from frontier.game.game import Game
from frontier.solver.blocks import merge_pure, split
from frontier.solver.evidence import Policy

MEET = 2e-9  # two bounds this close are one value
ROOMY = 40_000  # columns


class Refinement:
    """One descent, at one level. Each step takes a partition, and keeps it or gives a better."""

    def __init__(self, game: Game) -> None:
        self._contexts, self._actions = game.contexts, game.actions
        self._last_value, self._blocks_solved = math.inf, 0

    def after(
        self,
        blocks: np.ndarray,
        cheapest: np.ndarray,
        policy: Policy | None,
        bounds: tuple[float, float],
    ) -> np.ndarray | None:
        """None if no block splits: the duals are then optimal for the whole LP.

        `bounds` are the height of this round's line, and the value of `policy`.
        """
        finer = split(blocks, cheapest, self._actions)
        if finer.max() == blocks.max():
            return None
        if policy and self._may_merge(finer, *bounds):
            finer = split(merge_pure(policy), cheapest, self._actions)
        self._last_value = min(self._last_value, bounds[1])
        return self._whole_if_tailing_off(finer)

    def _may_merge(self, blocks: np.ndarray, height: float, value: float) -> bool:
        """Merging keeps the LP small but forgets cuts, so a slow descent does without it."""
        has_fallen = value < self._last_value - MEET
        is_slow = value > (self._last_value + max(height, 0.0)) / 2
        is_crowded = (blocks.max() + 1) * self._actions > ROOMY
        return has_fallen and (is_crowded or not is_slow)

    def _whole_if_tailing_off(self, blocks: np.ndarray) -> np.ndarray:
        """A refinement that has cost twice the whole LP gives way to that."""
        self._blocks_solved += blocks.max() + 1
        return np.arange(self._contexts) if self._blocks_solved > 2 * self._contexts else blocks

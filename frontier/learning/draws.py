"""The random draws of a run: who arrives, and what Nature's strategy gives them."""

from typing import NamedTuple

import numpy as np

from frontier.base.compiled import kernel
from frontier.learning.rounds import draw


class Draws(NamedTuple):
    contexts: np.ndarray
    groups: np.ndarray
    outcomes: np.ndarray  # unless the adversary reacts to the learner
    for_actions: np.ndarray  # uniform
    for_outcomes: np.ndarray  # uniform


class Drawer:
    """Each purpose has its own stream, so the draws do not depend on how many are asked at once."""

    def __init__(self, masses: np.ndarray, rng: np.random.Generator) -> None:
        self._streams = rng.spawn(3)
        self._groups = masses.shape[1]
        self._cumulative = np.cumsum(masses)
        self._cumulative /= self._cumulative[-1]
        # A guide table finds a cell in constant time, however many contexts there are.
        self._guide = self._cumulative.searchsorted(np.arange(masses.size) / masses.size)

    def next(self, count: int, strategy: np.ndarray) -> Draws:
        for_cells, for_actions, for_outcomes = (stream.random(count) for stream in self._streams)
        contexts, groups, outcomes = np.empty((3, count), dtype=np.int64)
        draws = Draws(contexts, groups, outcomes, for_actions, for_outcomes)
        _fill(self._cumulative, self._guide, self._groups, for_cells, strategy, draws)
        return draws


@kernel
def _fill(
    cumulative: np.ndarray,
    guide: np.ndarray,
    groups: int,
    uniforms: np.ndarray,
    strategy: np.ndarray,
    draws: Draws,
) -> None:
    # Short loops of their own let the processor overlap the cache misses of a large Q.
    cells = draws.contexts
    for t in range(len(uniforms)):
        cells[t] = guide[int(uniforms[t] * len(guide))]
    for t in range(len(uniforms)):
        while cumulative[cells[t]] <= uniforms[t]:
            cells[t] += 1
        draws.contexts[t], draws.groups[t] = divmod(cells[t], groups)
    for t in range(len(uniforms)):
        cell = min(draws.groups[t], strategy.shape[1] - 1)
        draws.outcomes[t] = draw(strategy[draws.contexts[t], cell], draws.for_outcomes[t])

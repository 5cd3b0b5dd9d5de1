"""The random draws of a run: who arrives, what Nature sees, and what its strategy gives them."""

from typing import NamedTuple

import numpy as np

from frontier.base.compiled import kernel
from frontier.game.game import Game


class Draws(NamedTuple):
    contexts: np.ndarray
    atoms: np.ndarray
    cells: np.ndarray  # the signal's value
    outcomes: np.ndarray  # unless the adversary reacts to the learner
    for_actions: np.ndarray  # uniform
    for_outcomes: np.ndarray  # uniform


class Drawer:
    """Each purpose has its own stream, so the draws do not depend on how many are asked at once."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._streams = rng.spawn(4)

    def enter(self, game: Game) -> None:
        """From now on, draw from this game's Q."""
        self._signal = np.array(game.nature.signal, order="C")
        self._is_noisy = np.count_nonzero(self._signal) > len(self._signal)
        self._cumulative = np.cumsum(game.masses)
        self._cumulative /= self._cumulative[-1]
        # A guide table finds a cell in constant time, however many contexts there are.
        steps = max(game.masses.size, 1024)
        self._guide = self._cumulative.searchsorted(np.arange(steps) / steps)

    def next(self, count: int, strategy: np.ndarray) -> Draws:
        for_people, for_actions, for_outcomes = (one.random(count) for one in self._streams[:3])
        for_cells = self._streams[3].random(count) if self._is_noisy else np.zeros(count)
        contexts, atoms, cells = np.empty((3, count), dtype=np.int64)
        draws = Draws(contexts, atoms, cells, np.empty(count), for_actions, for_outcomes)
        strategy = np.require(strategy, float, ["C", "W"])
        _fill(self._cumulative, self._guide, self._signal, strategy, for_people, for_cells, draws)
        return draws


def draw(chances: np.ndarray, uniform: float) -> int:
    return int(min(np.cumsum(chances).searchsorted(uniform, "right"), chances.nonzero()[0][-1]))


@kernel
def _fill(
    cumulative: np.ndarray,
    guide: np.ndarray,
    signal: np.ndarray,
    strategy: np.ndarray,
    for_people: np.ndarray,
    for_cells: np.ndarray,
    draws: Draws,
) -> None:
    # Short loops of their own let the processor overlap the cache misses of a large Q.
    contexts, atoms, cells, outcomes, _, for_outcomes = draws
    for t in range(len(contexts)):
        contexts[t] = guide[int(for_people[t] * len(guide))]
    for t in range(len(contexts)):
        place = contexts[t]
        while cumulative[place] <= for_people[t]:
            place += 1
        contexts[t] = np.uint32(place) // np.uint32(len(signal))
        atoms[t] = place - contexts[t] * len(signal)
    for t in range(len(contexts)):
        # Each draw is the last index with a chance whose predecessors sum to at most the uniform.
        cell, before = 0, 0.0
        for g in range(signal.shape[1]):
            chance = signal[atoms[t], g]
            cell, before = g if (before <= for_cells[t]) & (chance > 0.0) else cell, before + chance
        outcome, before = 0, 0.0
        for y in range(strategy.shape[2]):
            chance = strategy[contexts[t], cell, y]
            outcome = y if (before <= for_outcomes[t]) & (chance > 0.0) else outcome
            before += chance
        cells[t], outcomes[t] = cell, outcome

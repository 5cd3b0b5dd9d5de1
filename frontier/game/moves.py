"""Nature's moves in one game: the cells that it tells apart, and its limits in each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from frontier.game.measures import GRAIN


@dataclass(frozen=True, eq=False)
class Moves:
    """A strategy has axes (contexts, cells, outcomes), with a cell for each value of the signal.

    A member of atom s falls in cell g with chance `signal[s, g]`. With two outcomes, the chance of
    the second lies between `limits[x, cell]`; that array has a single row when all contexts share
    it. With more outcomes Nature is free.
    """

    signal: np.ndarray
    limits: np.ndarray
    outcomes: int

    @classmethod
    def free(cls, signal: np.ndarray, outcomes: int) -> "Moves":
        return cls(signal, np.tile([0.0, 1.0], (1, signal.shape[1], 1)), outcomes)

    @classmethod
    def near(cls, outcome_rates: np.ndarray, radius: float) -> "Moves":
        # One step inward, so that rounding never puts a limit further off than the radius.
        low = np.nextafter(outcome_rates - radius, outcome_rates)
        high = np.nextafter(outcome_rates + radius, outcome_rates)
        limits = np.clip(np.stack([low, high], axis=-1), 0.0, 1.0)
        return cls(_identity(outcome_rates.shape[1]), limits, 2)

    @cached_property
    def awareness(self) -> float:
        """The most by which it can set two atoms' outcome rates apart within a context."""
        signal = self.signal
        if self.cells_are_atoms:
            return float(self.cells > 1)
        if (np.count_nonzero(signal, axis=1) == 1).all():
            return float(np.ptp(signal.argmax(axis=1)) > 0)
        furthest = max(float(np.abs(signal - row).sum(axis=1).max()) for row in signal) / 2
        return min(furthest, 1.0) if furthest > 1e-14 else 0.0

    @cached_property
    def cells_are_atoms(self) -> bool:
        return len(self.signal) == self.cells and bool((self.signal.diagonal() == 1).all())

    def chances(self, strategy: np.ndarray) -> np.ndarray:
        """P(y | x, s), as (contexts, atoms, outcomes). A lone cell's row stands for every atom."""
        if self.cells == 1 or self.cells_are_atoms:
            return strategy
        # One product of matrices, which is far quicker than one for each context.
        spread = np.kron(self.signal.T, np.eye(self.outcomes))
        flat = strategy.reshape(len(strategy), -1) @ spread
        return flat.reshape(len(strategy), -1, self.outcomes)

    @property
    def cells(self) -> int:
        return self.limits.shape[1]

    @property
    def is_fixed(self) -> bool:
        return np.array_equal(self.limits[..., 0], self.limits[..., 1])

    def strategy(self, weights: np.ndarray) -> np.ndarray:
        """The strategy with these weights on Nature's extreme choices, exactly within limits.

        The extreme choices are the two limits, or the outcomes if there are more than two.
        """
        if self.outcomes == 2:
            low, high = self.limits[..., 0], self.limits[..., 1]
            rates = np.clip(low + weights[..., 1] * (high - low), low, high)
            return np.stack([1 - rates, rates], axis=-1)
        strategy = np.floor(weights / weights.sum(axis=-1, keepdims=True) / GRAIN) * GRAIN
        strategy[..., 0] = 1 - strategy[..., 1:].sum(axis=-1)
        return strategy

    def extreme(self, choices: np.ndarray) -> np.ndarray:
        """The strategy that makes extreme choice number choices[x, cell]."""
        return self.strategy(np.eye(self.outcomes)[choices])

    def random(self, contexts: int, rng: np.random.Generator) -> np.ndarray:
        return self.strategy(rng.dirichlet(np.ones(self.outcomes), (contexts, self.cells)))

    def mirror(self, strategy: np.ndarray) -> np.ndarray:
        """The strategy reflected within the limits: y becomes 1 − y when Nature is free."""
        if self.outcomes > 2:
            return np.ascontiguousarray(strategy[..., ::-1])
        rates = self.limits.sum(axis=-1) - strategy[..., 1]
        return np.stack([1 - rates, rates], axis=-1)


def _identity(size: int) -> np.ndarray:
    """As a view of one row, since overlapping groups can have thousands of atoms."""
    return sliding_window_view(np.eye(1, 2 * size - 1, size - 1)[0], size)[::-1]

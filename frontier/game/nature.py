"""Nature: what it sees, and the limits on its strategy."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from frontier.game.measures import GRAIN


class NatureKind(StrEnum):
    """The three Natures, and all that differs between them."""

    AWARE = "aware"
    UNAWARE = "unaware"
    OBSERVED = "observed"

    @property
    def sees_group(self) -> bool:
        return self is not NatureKind.UNAWARE

    @property
    def is_free(self) -> bool:
        """Whether it may choose any outcome, or must keep near the rates that Q observed."""
        return self is not NatureKind.OBSERVED

    def cells(self, groups: int) -> int:
        return groups if self.sees_group else 1


NATURES = tuple(kind.value for kind in NatureKind)


@dataclass(frozen=True)
class Nature:
    """A strategy has axes (contexts, cells, outcomes).

    The cells are what Nature tells apart within a context: the groups, or one cell if it is
    unaware. With two outcomes, the chance of the second lies between `limits[x, cell]`; that
    array has a single row when all contexts share it. With more outcomes Nature is free.
    """

    limits: np.ndarray
    outcomes: int

    @classmethod
    def free(cls, cells: int, outcomes: int) -> "Nature":
        return cls(np.tile([0.0, 1.0], (1, cells, 1)), outcomes)

    @classmethod
    def near(cls, outcome_rates: np.ndarray, radius: float) -> "Nature":
        # One step inward, so that rounding never puts a limit further off than the radius.
        low = np.nextafter(outcome_rates - radius, outcome_rates)
        high = np.nextafter(outcome_rates + radius, outcome_rates)
        return cls(np.clip(np.stack([low, high], axis=-1), 0.0, 1.0), 2)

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

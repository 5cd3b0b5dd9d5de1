"""The three shapes that a criterion's payoff m(a, y, x, s) takes.

A table has the axes (kinds, atoms, outcomes, actions); contexts of one kind have equal payoffs.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from frontier.checker.measures import Measure
from frontier.checker.rationals import Rationals


class Payoff(ABC):
    """A member of an atom moves the coordinates `places[family, atom]`, in each family.

    Coordinate j of the mean payoff is divided by `divisors[j]`, the mass that it is given.
    """

    def __init__(
        self, measure: Measure, table: Rationals, places: np.ndarray, divisors: np.ndarray
    ) -> None:
        self.measure, self.places, self.divisors = measure, places, divisors
        self._table = table

    def costs(self, direction: np.ndarray) -> Rationals:
        """⟨direction, m⟩ as a table, exactly."""
        return self._costs(self.prices(direction))

    def prices(self, direction: np.ndarray) -> Rationals:
        """What the direction pays for each of an atom's places, as (atoms, places)."""
        return Rationals.of(direction / self.divisors)[self.places].sum(axis=0)[0]

    def dense(self) -> np.ndarray:
        """The divided payoffs, as (kinds, atoms, outcomes, actions, coordinates)."""
        table = np.zeros((*self._floats.shape[:4], len(self.divisors)))
        for atom, places in enumerate(self.places.swapaxes(0, 1)):
            for of_family in places:
                table[:, atom][..., of_family] = self._by_place(self._floats[:, atom])
        return table / self.divisors.astype(float)

    def means(self, plays: np.ndarray, kinds: np.ndarray, atom: int) -> np.ndarray:
        """The undivided payoff of each row of action probabilities: (rows, outcomes, places)."""
        return self._means(plays, self._floats[kinds if len(self._floats) > 1 else [0], atom])

    @cached_property
    def _floats(self) -> np.ndarray:
        return self._table.floats()

    @abstractmethod
    def _costs(self, prices: Rationals) -> Rationals:
        """`prices` has a row for each atom."""

    @abstractmethod
    def _by_place(self, table: np.ndarray) -> np.ndarray:
        """One atom's table, with a last axis of its places."""

    @abstractmethod
    def _means(self, plays: np.ndarray, table: np.ndarray) -> np.ndarray: ...


class Residuals(Payoff):
    """Only the coordinate of the action played moves, by the table's a − y."""

    def _costs(self, prices: Rationals) -> Rationals:
        return self._table * prices[:, None, :]

    def _by_place(self, table: np.ndarray) -> np.ndarray:
        return table[..., None] * np.eye(table.shape[-1])

    def _means(self, plays: np.ndarray, table: np.ndarray) -> np.ndarray:
        return table * plays[:, None, :]


class Regrets(Payoff):
    """The coordinate of each action b moves by r(a, y) − r(b, y)."""

    def _costs(self, prices: Rationals) -> Rationals:
        rivals = prices[:, None, :]
        return self._table * rivals.sum(axis=2) - (self._table * rivals).sum(axis=3)

    def _by_place(self, table: np.ndarray) -> np.ndarray:
        return table[..., None] - table[..., None, :]

    def _means(self, plays: np.ndarray, table: np.ndarray) -> np.ndarray:
        return (table * plays[:, None, :]).sum(axis=2, keepdims=True) - table


class Quantities(Payoff):
    """Each coordinate moves by a quantity of its own, on a fifth axis of the table."""

    def _costs(self, prices: Rationals) -> Rationals:
        return (self._table * prices[:, None, None, :]).sum(axis=4)[..., 0]

    def _by_place(self, table: np.ndarray) -> np.ndarray:
        return table

    def _means(self, plays: np.ndarray, table: np.ndarray) -> np.ndarray:
        return (plays[:, None, None, :] @ table)[:, :, 0]

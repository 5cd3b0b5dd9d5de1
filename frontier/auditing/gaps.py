"""A gap between groups' means and their ratio, each with its 95% interval."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from frontier.auditing.cells import divided
from frontier.auditing.means import TAIL, Interval, Means
from frontier.auditing.rows import UndefinedError

_PAIRS_AT_ONCE = 2**20

# From (a, the bound under it, b, the bound over it), a lower bound on a − b or on a / b.
_PairBound = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Gap:
    """The comparison of every two groups' means, within each part and stratum that has both.

    The sample's gap is biased upwards, most of all when the true one is 0, so no interval is built
    around it. The end nearer to equality is the strongest evidence of any pair. Any pair could make
    it wrong, so they all share its tail. The other end is right if the bound of the truly widest
    pair is, so each pair may use the whole tail.
    """

    means: Means
    families: np.ndarray
    looks: int | None = None  # how many independent parts these count as, if fewer than they are

    def __post_init__(self) -> None:
        if len(self.families) < 2:
            raise UndefinedError("it compares groups, and there is only one")
        if not self._compared.any():
            raise UndefinedError("no stratum has rows of two groups to compare")

    def in_stratum(self, position: int) -> "Gap":
        return Gap(self.means.in_stratum(position), self.families)

    @cached_property
    def _compared(self) -> np.ndarray:
        """As (parts, strata): how many ordered pairs of groups have rows."""
        present = (self.means.masses > 0).sum(axis=2)
        return present * (present - 1)

    @cached_property
    def width(self) -> float:
        """The largest difference."""
        least, most = self._extremes(lambda least, most: least - most)
        return _tidy(most - least, max(abs(least), abs(most)))

    @cached_property
    def ratio(self) -> float:
        """The smallest group's mean over the largest's, where that is least."""
        if self.means.span[0] < 0:
            raise UndefinedError("some predictions are negative")
        least, most = self._extremes(lambda least, most: divided(least, most, np.inf))
        if not most:
            raise UndefinedError("every group's figure is 0")
        return _tidy(least / most, 1)

    def _extremes(
        self, likeness: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> tuple[Fraction, Fraction]:
        """The least and the greatest mean, in the part and stratum where they are least alike."""
        places = np.argwhere(self._compared)
        means = self.means.estimates[self._compared > 0]
        at = likeness(np.nanmin(means, axis=1), np.nanmax(means, axis=1)).argmin()
        least, most = (int(pick(means[at])) for pick in (np.nanargmin, np.nanargmax))
        return self.means.exactly((*places[at], least)), self.means.exactly((*places[at], most))

    def interval(self) -> Interval:
        low, high = self.means.span
        width, bounds = self.width, (_difference_apart, _difference_overlapping)
        lower = max(self._over_pairs(np.fmax, self._shared_tail, *bounds), 0.0)
        upper = min(-self._over_pairs(np.fmin, TAIL, *bounds), high - low)
        return min(lower, width), max(width, upper)

    def ratio_interval(self) -> Interval:
        ratio, bounds = self.ratio, (_ratio_apart, _ratio_overlapping)
        lower = self._over_pairs(np.fmin, TAIL, *bounds)
        upper = 1 / max(self._over_pairs(np.fmax, self._shared_tail, *bounds), 1.0)
        return min(lower, ratio), max(upper, ratio)

    @property
    def _shared_tail(self) -> float:
        parts = len(self._compared)
        return TAIL / self._compared.sum() * parts / (self.looks or parts)

    def _over_pairs(
        self, extreme: np.ufunc, tail: float, apart: _PairBound, overlapping: _PairBound
    ) -> float:
        """The least or the greatest of the ordered pairs' lower bounds. Empty cells give NaN."""
        arrays = (self.means.estimates, *self.means.bounds(tail))
        means, low, high = (array[self._compared > 0] for array in arrays)
        first, second = np.nonzero(~np.eye(len(self.families), dtype=bool))
        are_apart = self.families[first] == self.families[second]
        step, found = max(_PAIRS_AT_ONCE // len(first), 1), []
        for some in (slice(start, start + step) for start in range(0, len(means), step)):
            pairs = means[some, first], low[some, first], means[some, second], high[some, second]
            bounds = np.where(are_apart, apart(*pairs), overlapping(*pairs))
            found.append(extreme.reduce(bounds, axis=None))
        return float(extreme.reduce(found))


def _difference_apart(
    a: np.ndarray, low: np.ndarray, b: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The errors of groups that share no row add in squares."""
    return a - b - np.hypot(a - low, high - b)


def _difference_overlapping(
    a: np.ndarray, low: np.ndarray, b: np.ndarray, high: np.ndarray
) -> np.ndarray:
    return low - high


def _ratio_apart(a: np.ndarray, low: np.ndarray, b: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The r at which the bound on a − r·b is 0: the root of (a − r·b)² = fall² + r²·rise²."""
    a, b, fall, rise = (divided(x, a + high) for x in (a, b, a - low, high - b))
    above, below = a**2 - fall**2, b**2 - rise**2
    divisor = a * b + np.sqrt(np.maximum((a * b) ** 2 - above * below, 0))
    return np.where(divisor == 0, 0.0, divided(above, divisor))


def _ratio_overlapping(
    a: np.ndarray, low: np.ndarray, b: np.ndarray, high: np.ndarray
) -> np.ndarray:
    return divided(low, high)


def _tidy(figure: Fraction, scale: Fraction | int) -> float:
    """Sums of weights such as 0.1 are rounded, which must not take 0.8 below a rule's 0.8."""
    short = round(figure, 4)
    return float(short if abs(figure - short) < 1e-13 * scale else figure)

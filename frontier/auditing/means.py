"""Confidence bounds on means, for few rows, rare values and weights too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from frontier.auditing.cells import Cells, divided
from frontier.auditing.rows import Scored

TAIL = 0.025  # the chance of a miss at each end of a 95% interval

Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Means:
    """The weighted mean in each cell, of values within `span`. Each record is one draw.

    With a record's weight w, and its value v as a share of the way along the span, `sums` holds
    Σw, Σwv, Σw², Σw²v, Σw²v² and the heaviest w, each as (parts, strata, groups).
    """

    sums: np.ndarray
    span: Interval = (0.0, 1.0)
    _bounds: dict[float, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        rows: Scored,
        cells: Cells,
        values: np.ndarray,
        included: np.ndarray | None = None,
        span: Interval = (0.0, 1.0),
    ) -> "Means":
        """`included` is how much of each row counts. All rows show how heavy one can be."""
        if span != (0, 1):
            values = (values - span[0]) / ((span[1] - span[0]) or 1)
        heaviest, counted = rows.heaviest(cells), values
        if included is None:
            squares = [None, values, values * values]
        else:
            heaviest, counted = heaviest * included.max(), included * values
            squares = [included * included, included * counted, counted * counted]
        sums = [rows.sum(cells, included), rows.sum(cells, counted)]
        sums += [rows.sum_by_squares(cells, terms) for terms in squares]
        return cls(np.array([*sums, heaviest]), span)

    @classmethod
    def joined(cls, parts: Sequence["Means"]) -> "Means":
        return cls(np.concatenate([means.sums for means in parts], axis=1), parts[0].span)

    def parts(self, chosen: np.ndarray | list[int]) -> "Means":
        return replace(self, sums=self.sums[:, chosen])

    def in_stratum(self, position: int) -> "Means":
        return replace(self, sums=self.sums[:, :, [position]])

    @property
    def masses(self) -> np.ndarray:
        return self.sums[0]

    @cached_property
    def estimates(self) -> np.ndarray:
        """NaN for an empty cell."""
        return self._on_span(divided(self.sums[1], self.sums[0]))

    def exactly(self, cell: tuple[int, ...]) -> Fraction:
        """A mean with no rounding of its own, so that one of counts is exact."""
        low, high = map(Fraction, self.span)
        return low + (high - low) * Fraction(self.sums[1][cell]) / Fraction(self.sums[0][cell])

    def bounds(self, tail: float = TAIL) -> tuple[np.ndarray, np.ndarray]:
        """A lower and an upper bound on each cell's mean, each wrong with about this chance."""
        if tail not in self._bounds:
            heaviest = self.sums[5]
            w, wv = divided(self.sums[:2], heaviest)
            ww, wwv, wwvv = divided(self.sums[2:5], heaviest**2)
            low = _lower(w, wv, ww, wwv, wwvv, tail)
            high = 1 - _lower(w, w - wv, ww, ww - wwv, ww - 2 * wwv + wwvv, tail)
            self._bounds[tail] = (
                np.minimum(self._on_span(low), self.estimates),
                np.maximum(self._on_span(high), self.estimates),
            )
        return self._bounds[tail]

    def _on_span(self, shares: np.ndarray) -> np.ndarray:
        return self.span[0] + (self.span[1] - self.span[0]) * shares


def _lower(
    w: np.ndarray, wv: np.ndarray, ww: np.ndarray, wwv: np.ndarray, wwvv: np.ndarray, tail: float
) -> np.ndarray:
    """Add one row of the heaviest weight, 1, and the value 0, for what the sample may have missed.

    The bound is a quantile of the beta law that has the mean and variance of the Bayesian
    bootstrap of those rows. For unweighted zeros and ones, it is Clopper and Pearson's.
    """
    from scipy.special import betaincinv

    mean = wv / (w + 1)
    squares = np.maximum(wwvv - 2 * mean * wwv + mean**2 * ww, 0) + mean**2
    variance = squares / ((w + 1) ** 2 + ww + 1)
    size = divided(mean * (1 - mean), variance) - 1
    return np.where((mean > 0) & (size > 0), betaincinv(mean * size, (1 - mean) * size, tail), 0.0)

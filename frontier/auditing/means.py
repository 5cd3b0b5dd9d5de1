"""Confidence bounds on means of values in [0, 1], for few rows, rare values and weights too."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

TAIL = 0.025  # the chance of a miss at each end of a 95% interval


@dataclass(frozen=True, eq=False)
class Means:
    """The weighted mean of the values in each cell. A row is `count` independent draws."""

    values: np.ndarray
    cell: np.ndarray
    weight: np.ndarray
    count: np.ndarray
    included: np.ndarray | float = 1.0  # how much of each row; all show how heavy one can be

    @cached_property
    def _relative(self) -> np.ndarray:
        """The weights, in units of the heaviest that their cell may have.

        A cell may have missed the rare heavy rows. So its heaviest is taken to stand at least as
        far above its mean weight as that of the median cell does.
        """
        usual = np.bincount(self.cell, self.count * self.weight) / np.bincount(
            self.cell, self.count
        )
        heaviest = np.zeros(len(usual))
        np.maximum.at(heaviest, self.cell, self.weight)
        heaviest = np.maximum(heaviest, usual * np.median(heaviest / usual))
        return self.included * self.weight / heaviest[self.cell]

    def _sum(self, terms: np.ndarray | float) -> np.ndarray:
        return np.bincount(self.cell, self.count * self._relative * terms)

    @cached_property
    def estimates(self) -> np.ndarray:
        return self._sum(self.values) / self._sum(1.0)

    def bounds(self, tail: float) -> tuple[np.ndarray, np.ndarray]:
        """A lower and an upper bound on each cell's mean, each wrong with about this chance."""
        low, high = self._lower(self.values, tail), 1 - self._lower(1 - self.values, tail)
        return np.minimum(low, self.estimates), np.maximum(high, self.estimates)

    def _lower(self, values: np.ndarray, tail: float) -> np.ndarray:
        """Add one row of the heaviest weight and the value 0, for what the sample may have missed.

        The bound is a quantile of the beta law that has the mean and variance of the Bayesian
        bootstrap of those rows. For unweighted zeros and ones, it is Clopper and Pearson's.
        """
        total = self._sum(1.0) + 1
        mean = self._sum(values) / total
        squares = self._sum(self._relative * (values - mean[self.cell]) ** 2) + mean**2
        variance = squares / (total**2 + self._sum(self._relative) + 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = mean * (1 - mean) / variance - 1
            return np.where(variance > 0, betaincinv(mean * size, (1 - mean) * size, tail), 0.0)

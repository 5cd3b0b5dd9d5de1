"""Rows whose group and outcome are known, and what forecasts score on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from frontier.postprocessing.goal import Goal
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.result import Measured


@dataclass(frozen=True, eq=False)
class Truth:
    goal: Goal
    group: np.ndarray
    outcome: np.ndarray
    groups: int

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of rows behind each mean, as (parts, groups)."""
        counts = np.bincount(self.outcome * self.groups + self.group, minlength=2 * self.groups)
        return self.goal.parts @ counts.reshape(2, self.groups)

    @cached_property
    def averaging(self) -> sparse.csr_array:
        """Takes the rows' forecasts to the means that the constraint compares, part by part."""
        part, row = np.nonzero(self.goal.parts[:, self.outcome])
        mean = part * self.groups + self.group[row]
        shape = (self.sizes.size, len(self.group))
        return sparse.csr_array((1 / self.sizes.ravel()[mean], (mean, row)), shape=shape)

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's share of its group."""
        return 1 / np.bincount(self.group)[self.group]

    def measure(self, lottery: Lottery) -> Measured:
        """The criteria, in expectation over the draws."""
        forecasts = lottery.mean()
        means = (self.averaging @ forecasts).reshape(self.sizes.shape)
        squares = (self.averaging @ forecasts**2).reshape(self.sizes.shape)
        variances = np.maximum(squares - means**2, 0) / np.maximum(self.sizes - 1, 1)
        residuals = lottery.actions - self.outcome[:, None]
        return Measured(
            gap=float(np.ptp(means, axis=1).max()),
            gap_error=float(np.sqrt(np.sort(variances)[:, -2:].sum(axis=1).max())),
            loss=float((lottery.chances * residuals**2).sum(axis=1).mean()),
            calibration=self._calibration(lottery, residuals),
        )

    def _calibration(self, lottery: Lottery, residuals: np.ndarray) -> float | None:
        if self.goal.actions is None:
            return None
        action = np.searchsorted(self.goal.actions, self.goal.nearest(lottery.actions))
        place = action * self.groups + self.group[:, None]
        parts = self.weights[:, None] * lottery.chances * residuals
        return float(np.abs(np.bincount(place.ravel(), parts.ravel())).sum())

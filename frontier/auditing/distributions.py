"""Distribution parity: the widest gap between two groups' shares at or under any threshold."""

import math
from dataclasses import dataclass

import numpy as np

from frontier.auditing.gaps import Gap
from frontier.auditing.means import Means
from frontier.auditing.rows import Scored, distinct_values

GRID = 50  # thresholds at which the shares are bounded, besides that of the widest gap
LOOKS = 24  # independent ones that they count as, since neighbours err together


@dataclass(frozen=True, eq=False)
class _Law:
    """A group's forecasts in order, with Σw and Σw² up to each, from 0."""

    forecasts: np.ndarray
    masses: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, rows: Scored, run: slice) -> "_Law":
        def running(terms: np.ndarray | None) -> np.ndarray:
            if terms is None:
                return np.arange(run.stop - run.start + 1.0)
            return np.concatenate([[0], np.cumsum(terms[run])])

        masses = running(rows.mass)
        squares = masses if rows.weight is None else running(rows.squared_mass)
        return cls(rows.forecast[run], masses, squares)

    def shares(self, thresholds: np.ndarray) -> np.ndarray:
        return self.masses[np.searchsorted(self.forecasts, thresholds, "right")] / self.masses[-1]

    def sums(self, thresholds: np.ndarray) -> list[np.ndarray]:
        """The first five of `Means.sums`, for being at or under each threshold."""
        at = np.searchsorted(self.forecasts, thresholds, "right")
        every = np.full_like(at, -1)
        squares = self.squares[at]
        return [self.masses[every], self.masses[at], self.squares[every], squares, squares]


def distribution_gap(means: Means, thresholds: np.ndarray, families: np.ndarray) -> Gap:
    """The Kolmogorov–Smirnov distance, from `shares_under`. Each threshold is a part."""
    most = max(len(np.unique(own)) for own in thresholds.T)
    return Gap(means, families, looks=min(max(most - 1, 1), LOOKS))


def shares_under(rows: Scored) -> tuple[Means, np.ndarray]:
    """Each group's share at or under each threshold, and those as (thresholds, strata)."""
    each = rows.by_group
    cells = each.cells
    _, strata, groups = cells.shape
    sums, thresholds = np.zeros((6, GRID + 1, strata, groups)), np.zeros((GRID + 1, strata))
    sums[5] = each.heaviest(cells)
    stratum_of, group_of = np.divmod(cells.of_run, groups)
    for stratum in np.unique(stratum_of):
        runs = np.flatnonzero(stratum_of == stratum)
        starts, stops = cells.starts[runs], cells.starts[runs] + cells.lengths[runs]
        laws = [_Law.of(each, slice(*ends)) for ends in zip(starts, stops, strict=True)]
        whole = slice(starts[0], stops[-1])
        mass = None if each.mass is None else each.mass[whole]
        values, masses = rows.values if strata == 1 else distinct_values(each.forecast[whole], mass)
        thresholds[:, stratum] = np.sort([*_grid(values, masses), _widest(laws, values)])
        for group, law in zip(group_of[runs], laws, strict=True):
            sums[:5, :, stratum, group] = law.sums(thresholds[:, stratum])
    return Means(sums), thresholds


def _grid(values: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Every value if they are few, and otherwise their quantiles."""
    if len(values) <= GRID:
        return values.take(np.arange(GRID), mode="clip")
    running = np.cumsum(masses)
    return values.take(np.searchsorted(running, np.linspace(0, running[-1], GRID)), mode="clip")


def _widest(laws: list[_Law], values: np.ndarray) -> float:
    """The threshold with the widest gap. Only stretches that could hold it are searched."""

    def extremes(thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        least, most = np.ones(len(thresholds)), np.zeros(len(thresholds))
        for shares in (law.shares(thresholds) for law in laws):
            least, most = np.minimum(least, shares), np.maximum(most, shares)
        return least, most

    step = max(math.isqrt(len(values)) // 8, 1)
    least, most = extremes(np.append(values[::step], values[-1]))
    # Shares only rise, so within a stretch none is over the most at its end, or under the least
    # at its start.
    could = np.flatnonzero(most[1:] - least[:-1] >= (most - least).max())
    candidates = values.take((could[:, None] * step + np.arange(step)).ravel(), mode="clip")
    least, most = extremes(candidates)
    return float(candidates[(most - least).argmax()])

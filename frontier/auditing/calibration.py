"""Calibration on a sample: its errors, its diagram, and what chance alone would show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frontier.auditing.cells import Cells, divided
from frontier.auditing.means import Means
from frontier.auditing.rows import Scored, UndefinedError
from frontier.base.errors import InputError, option
from frontier.base.limits import MAX_TABLE
from frontier.game.criteria import GROUP_CALIBRATIONS

CALIBRATIONS = ("calibration", *GROUP_CALIBRATIONS)
MAX_DRAWN = 1_001  # bins with rows in them, in a reliability diagram

Edges = tuple[float, ...] | None  # from 0 to 1; None gives each distinct forecast its own bin


@dataclass(frozen=True, eq=False)
class Binned:
    """The rows' sums as (groups, bins), over the bins that hold any. The rows have no strata."""

    rows: Scored
    edges: Edges
    is_pooled: bool = False  # all rows are then one group

    @property
    def each(self) -> Scored:
        """The rows that the cells are of."""
        return self.rows if self.is_pooled else self.rows.by_group

    @cached_property
    def cells(self) -> Cells:
        values = self.rows.values[0]
        if self.edges is not None:  # the nudge puts 0.3 in [0.3, 0.4), however it was rounded
            firsts = np.searchsorted(values, np.array(self.edges[:-1]) * (1 - 1e-9))
            values = values[np.unique(firsts[firsts < len(values)])]
        atoms, forecasts = self.each.cells, self.each.forecast
        if 4 * atoms.shape[2] * len(values) > MAX_TABLE:
            raise InputError(
                f"The forecasts fill {len(values):,} calibration bins, which is too many for so "
                f"many groups. Ask for fewer with {option('calibration_bins')}."
            )
        # An atom's forecasts are in order, so each bin starts where its least value would go.
        starts = np.concatenate(
            [
                start + np.searchsorted(forecasts[start : start + length], values)
                for start, length in zip(atoms.starts, atoms.lengths, strict=True)
            ]
        )
        lengths = np.diff(starts, append=len(forecasts))
        groups = np.zeros_like(atoms.of_run) if self.is_pooled else atoms.of_run
        flat = (groups[:, None].astype(np.int64) * len(values) + np.arange(len(values))).ravel()
        shape = 1 if self.is_pooled else len(self.rows.groups), len(values)
        return Cells(starts[lengths > 0], lengths[lengths > 0], flat[lengths > 0], shape)

    @cached_property
    def pooled(self) -> "Binned":
        return Binned(self.rows, self.edges, is_pooled=True)

    @cached_property
    def masses(self) -> np.ndarray:
        return self.each.sum(self.cells)

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.each.sum(self.cells, self.each.residual)

    @cached_property
    def squares(self) -> np.ndarray:
        return self.each.sum_by_squares(self.cells, self.each.loss)

    @cached_property
    def variances_if_true(self) -> np.ndarray:
        """Of `residuals`, were the forecasts the true chances."""
        forecasts = self.each.forecast
        return self.each.sum_by_squares(self.cells, forecasts * (1 - forecasts))

    @property
    def variances(self) -> np.ndarray:
        """A cell that missed a rare outcome shows too little spread of its own."""
        return np.maximum(self.squares, self.variances_if_true)

    def by_group(self) -> np.ndarray:
        return np.abs(self.residuals).sum(axis=1) / self.masses.sum(axis=1)

    def errors(self) -> dict[str, float]:
        return dict(zip(CALIBRATIONS, self._errors(self.residuals).tolist(), strict=True))

    def _errors(self, residuals: np.ndarray) -> np.ndarray:
        """Each of `CALIBRATIONS`, from residuals whose last axes are (groups, bins)."""
        one_family, totals = self.rows.families == 0, self.masses.sum(axis=1)
        within, total = np.abs(residuals).sum(axis=-1), totals[one_family].sum()
        overall = np.abs(residuals[..., one_family, :].sum(axis=-2)).sum(axis=-1) / total
        each = within / totals
        return np.array([overall, each.sum(-1), each.max(-1), within.sum(-1) / total])

    def errors_if_perfect(self) -> dict[str, float]:
        """The mean of each error, if each outcome were drawn from its own forecast.

        The rarer outcome's count in a cell is drawn at once, from the binomial law that has its
        mean and nearly its variance. That is exact where the cell's forecasts are equal.
        """
        if self.rows.weight is not None:
            raise UndefinedError("weights give no sample size")
        if self.rows.is_fractional:
            raise UndefinedError("it assumes outcomes that are 0 or 1, and these are fractional")
        ones, filled = self.each.sum(self.cells, self.each.forecast), self.masses > 0
        signs = np.where(2 * ones > self.masses, -1, 1)[filled]
        means = np.minimum(ones, self.masses - ones)[filled].clip(0)
        sizes = divided(means**2, means - self.variances_if_true[filled], np.inf)
        sizes = np.ceil(np.minimum(sizes, self.masses[filled]) * (1 - 1e-9)).astype(np.int64)
        chances = divided(means, sizes, 0).clip(0, 1)
        rng, at_once, errors = np.random.default_rng(0), max(10**6 // filled.size, 1), []
        draws = int(np.clip(2e7 / filled.size, 20, 1000))
        for some in np.diff(np.arange(0, draws, at_once), append=draws):
            residuals = np.zeros((some, *filled.shape))
            residuals[:, filled] = signs * (
                means - rng.binomial(sizes, chances, (some, len(sizes)))
            )
            errors.append(self._errors(residuals))
        return dict(zip(CALIBRATIONS, np.hstack(errors).mean(axis=1).tolist(), strict=True))


@dataclass(frozen=True)
class Bin:
    """A point of a group's reliability diagram. `low` and `high` bound the rate, at 95%."""

    share: float  # of the group
    mean_forecast: float
    outcome_rate: float
    low: float
    high: float


def reliability(binned: Binned) -> tuple[tuple[Bin, ...], ...]:
    """Each group's bins that hold any rows, in order."""
    rows, cells, masses = binned.each, binned.cells, binned.masses
    outcomes = rows.outcomes()
    if cells.shape[1] > MAX_DRAWN:
        raise UndefinedError(f"the forecasts fill more than {MAX_DRAWN:,} bins")
    rates = Means.of(rows, cells, outcomes)
    shares = masses / masses.sum(axis=1, keepdims=True)
    forecasts = divided(rows.sum(cells, rows.forecast), masses)
    table = np.stack([shares, forecasts, rates.estimates, *rates.bounds()], axis=2)
    return tuple(tuple(Bin(*row) for row in own.tolist() if row[0]) for own in table)

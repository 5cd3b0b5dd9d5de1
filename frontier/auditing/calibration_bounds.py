"""95% intervals for the population's calibration errors, in the bins that were used.

An error is Σ|μ| over cells, where μ is a cell's mean residual times its share. Its estimate Σ|D| is
biased upwards, by up to 0.8 standard errors in every cell, so the two ends are found apart.

Lower. Σ|μ| ≥ Σ h·μ for any signs h in [−1, 1]. Each record takes its h from the other records, so
the sum of h·residual is unbiased for something that the error is at least.

Upper. For a given Σ|μ|, the estimate's mean is least when every μ is the same number of its own
standard errors. The end is the error that, spread so, would seldom give an estimate this small.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from frontier.auditing.calibration import Binned
from frontier.auditing.cells import divided
from frontier.auditing.means import TAIL, Interval
from frontier.game.criteria import GROUP_CALIBRATION, WEIGHTED_CALIBRATION, WORST_CALIBRATION

# A group's bins tend to err alike, so each hears the others: with at most this many standard
# errors in all, and a ninth of that from any one.
HEARD, FEWEST_HEARD = 2.0, 9
FEW_ROWS = 100


def calibration_intervals(binned: Binned) -> dict[str, Interval]:
    sums, families = _Sums.of(binned), binned.rows.families
    groups = len(families)

    # Families share their rows, so their margins add in full.
    members = [np.flatnonzero(families == family) for family in range(families.max() + 1)]
    # Any group could make the lower end wrong, but only the truly worst one the upper end.
    each = [sums.bounds(np.array([s]), lower_tail=TAIL / groups) for s in range(groups)]
    ends = {
        "calibration": _Sums.of(binned.pooled).bounds(np.array([0])),
        GROUP_CALIBRATION: np.sum([sums.bounds_on_sum(own) for own in members], axis=0),
        WORST_CALIBRATION: np.max(each, axis=0),
        WEIGHTED_CALIBRATION: np.sum([sums.bounds(own, by_share=True) for own in members], axis=0),
    }
    return {
        name: (min(float(ends[name][0]), error), max(float(ends[name][1]), error))
        for name, error in binned.errors().items()
    }


@dataclass(frozen=True, eq=False)
class _Sums:
    """For each group, sums over its records, of weight w, residual r and sign h."""

    mass: np.ndarray  # Σ w
    estimate: np.ndarray  # Σ |D|
    signed: np.ndarray  # Σ w h r
    noise: np.ndarray  # Σ of the cells' standard errors
    ww: np.ndarray
    wwhr: np.ndarray
    wwrr: np.ndarray
    heaviest: np.ndarray

    @classmethod
    def of(cls, binned: Binned) -> "_Sums":
        rows, cells = binned.each, binned.cells
        signed = _signs(binned) * rows.residual
        by_cell = (
            binned.masses,
            np.abs(binned.residuals),
            rows.sum(cells, signed),
            np.sqrt(binned.squares),
            rows.sum_by_squares(cells),
            rows.sum_by_squares(cells, signed),
            binned.squares,
        )
        heaviest = rows.heaviest(rows.everyone if binned.is_pooled else rows.cells)
        return cls(*np.sum(by_cell, axis=2), heaviest.ravel())  # type: ignore[call-arg]

    def bounds_on_sum(self, groups: np.ndarray) -> Interval:
        """A tiny group's noise can drown what the others show, so they are also bounded alone."""
        sizes = np.rint(self.mass[groups] ** 2 / self.ww[groups])
        large = groups[sizes >= min(FEW_ROWS, sizes.max())]
        if len(large) == len(groups):
            return self.bounds(groups)
        low, high = self.bounds(groups, lower_tail=TAIL / 2)
        return max(low, self.bounds(large, lower_tail=TAIL / 2)[0]), high

    def bounds(
        self, groups: np.ndarray, *, by_share: bool = False, lower_tail: float = TAIL
    ) -> Interval:
        """For the sum of the errors of groups that share no row, each perhaps times its share."""
        mass, estimate, signed, noise, ww, wwhr, wwrr, heaviest = (
            sums[groups] for sums in vars(self).values()
        )
        if by_share:
            scale, centre = np.full(len(mass), 1 / mass.sum()), max(signed.sum() / mass.sum(), 0)
        else:
            scale, centre = 1 / mass, np.maximum(signed / mass, 0)
        # Σ w² (h r − centre)², with h² at its largest.
        variance = max(scale**2 @ (wwrr - 2 * centre * wwhr + centre**2 * ww), 0)
        # What one rare record moves the sum by. Few records have the very heaviest weight.
        step = (scale * np.sqrt(heaviest * ww / mass)).max()

        def margin(tail: float) -> tuple[float, float]:
            """The normal part, and one for rare residuals, as in Wilson's bounds on a rate."""
            z = NormalDist().inv_cdf(1 - tail)
            return z * math.sqrt(variance + (z * step / 2) ** 2), z**2 * step / 2

        normal, rare = margin(TAIL)
        upper = _largest_error(scale @ estimate, scale @ noise, normal) + rare
        return max(scale @ signed - sum(margin(lower_tail)), 0), min(upper, scale @ mass)


def _signs(binned: Binned) -> np.ndarray:
    """For each row, how surely the other records show that its cell's residual is positive."""
    rows, cells = binned.each, binned.cells
    shown = np.tanh(divided(binned.residuals, np.sqrt(binned.variances), 0))
    heard = (shown.sum(axis=1, keepdims=True) - shown) * HEARD
    heard /= max(cells.shape[1] - 1, FEWEST_HEARD)
    own = rows.residual if rows.weight is None else rows.weight * rows.residual
    variance = cells.for_rows(binned.squares) - own * own
    np.maximum(variance, cells.for_rows(binned.variances_if_true + 1e-300), out=variance)
    evidence = cells.for_rows(binned.residuals) - own
    evidence /= np.sqrt(variance, out=variance)
    evidence += cells.for_rows(heard)
    return np.tanh(evidence, out=evidence)


def _largest_error(estimate: float, noise: float, margin: float) -> float:
    """Solve noise·E|m + Z| − margin·sd|m + Z| = estimate for the error noise·m, by bisection."""
    low, high = estimate, estimate + margin
    if estimate >= 6 * noise:  # no sign is in doubt
        return high
    for _ in range(30):
        middle = (low + high) / 2
        m = middle / noise
        mean = m * math.erf(m / math.sqrt(2)) + math.sqrt(2 / math.pi) * math.exp(-m * m / 2)
        if noise * mean - margin * math.sqrt(max(1 + m * m - mean * mean, 0)) > estimate:
            high = middle
        else:
            low = middle
    return high

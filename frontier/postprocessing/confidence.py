"""The loosest level whose gap in the population is within δ, with a given chance.

Half of the people set the prices, and the others test each level. A level passes if every
difference between two groups has an upper confidence limit within δ. If the level is too loose then
one fixed difference is, so the limits need no correction for their number. Nor do the levels, since
they are tested from the tightest on, and the first failure ends the tests.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from frontier.base.errors import InputError, option
from frontier.postprocessing.truth import Means

RUNGS_UNDER_DELTA = 10


@dataclass(frozen=True, eq=False)
class Limits:
    confidence: float
    rows: int
    upper: np.ndarray  # for each level of the ladder

    def rung(self, delta: float) -> int:
        if (passed := int(np.sum(np.maximum.accumulate(self.upper) <= delta))) > 0:
            return passed - 1
        advice = "No number of rows can show a gap of 0."
        if delta > 0:  # the limit at level 0 is all noise, which falls as 1/√rows
            needed = float(f"{1.1 * self.rows * (self.upper[0] / delta) ** 2:.2g}")
            advice = f"It would take about {needed:,.0f} rows like them."
        raise InputError(
            f"{self.rows:,} rows cannot show that the gap is within δ = {delta:g} with "
            f"{option('confidence', self.confidence)}. {advice} These can show a δ of "
            f"{self.upper[0] * 1.005:.3g} or more."
        )


def upper_limit(limited: Iterable[Means], confidence: float, *, are_shares: bool) -> float:
    """The greatest of Student's one-sided limits on the differences between two groups."""
    widest = 0.0
    for values, variances, sizes in limited:
        quantiles = stdtrit(np.maximum(sizes - 1, 1), confidence)
        if are_shares:  # a rare decision may not have shown yet; this is Wilson's term for that
            variances = variances + (quantiles / sizes) ** 2
        margins = quantiles**2 * variances
        for group in range(values.shape[-1] - 1):
            differences = np.abs(values[..., [group]] - values[..., group + 1 :])
            reach = np.sqrt(margins[..., [group]] + margins[..., group + 1 :])
            widest = max(widest, float((differences + reach).max()))
    return min(widest, 1.0) if are_shares else widest

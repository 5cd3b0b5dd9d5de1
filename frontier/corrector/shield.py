"""The shield, on which the corrector's guarantee rests.

Group s has n_s forecasts so far, which sum to S_s. With the credit C, [β, β + δ] is a *band* if

    n_s·β − C  ≤  S_s  ≤  n_s·(β + δ) + C    for every s.

That says H − δ ≤ β ≤ L, where H = max_s (S_s − C)/n_s and L = min_s (S_s + C)/n_s. So there is a
band exactly when H − L ≤ δ, and then any two means have m_s − m_r ≤ δ + C/n_s + C/n_r. A forecast
is *safe* if a band remains, whichever of the groups that may receive it do.
"""

import numpy as np

from frontier.base.compiled import kernel

CREDIT = 2.0
ROUNDING = 1e-12
INSET = 1e-9  # a clipped forecast stays so far inside, or rounding would show a gap past its bound


@kernel
def has_band(groups: np.ndarray, delta: float) -> bool:
    """Whether there is one for the unpriced sums, which with no grid are the model's own."""
    high, low = 0.0, 1.0
    for s in range(len(groups)):
        high, low = _tightened(high, low, groups[s].size, groups[s].unpriced)
    return high - low <= delta + ROUNDING


@kernel
def safe_interval(
    groups: np.ndarray, delta: float, chances: np.ndarray, is_known: bool
) -> tuple[float, float]:
    """The least and the greatest safe forecast. Unless they are known, any groups may receive it.

    After group s receives a, it must keep within δ of the others' H and L:

        (n_s + 1)·(H − δ) − C  ≤  S_s + a  ≤  (n_s + 1)·(L + δ) + C.

    Two groups that both receive a cannot be pushed apart by it, so they add no condition.
    """
    high, low = 0.0, 1.0
    for s in range(len(groups)):
        high, low = _tightened(high, low, groups[s].size, groups[s].total)
    width = max(delta, high - low)  # late groups can break the band; it then gets no wider
    floor, ceiling = high - width, low + width
    least, greatest = 0.0, 1.0
    for s in range(len(groups)):
        if not is_known or chances[s] > 0.0:
            size, total = groups[s].size + 1.0, groups[s].total
            least = max(least, size * floor - CREDIT - total)
            greatest = min(greatest, size * ceiling + CREDIT - total)
    # Whatever lies in a band is safe. Rounding in the large sums above must not deny that.
    return min(least, max(floor, 0.0)), max(greatest, min(ceiling, 1.0))


@kernel
def clipped(wanted: float, least: float, greatest: float) -> float:
    if least <= wanted <= greatest:
        return wanted
    inset = min(INSET, (greatest - least) / 2)
    return least + inset if wanted < least else greatest - inset


@kernel
def _tightened(high: float, low: float, size: float, total: float) -> tuple[float, float]:
    """H and L with one more group. The credit covers all the forecasts of a tiny one."""
    if size <= CREDIT:
        return high, low
    return max(high, (total - CREDIT) / size), min(low, (total + CREDIT) / size)

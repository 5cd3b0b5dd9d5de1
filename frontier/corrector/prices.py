"""The prices of parity, which make the corrector want what is fair, so that the shield can idle.

Each ordered pair of groups has a price μ_sr ≥ 0 for m_s − m_r ≤ δ, where m_s is a mean forecast.
After t rounds, ω_s = t/(n_s + 1) is about the inverse of the group's share. So a person who is in
each group with the chance π_s pays, for each unit of forecast,

    c = Σ_s π_s·ω_s·Σ_r (μ_sr − μ_rs).
"""

import math

import numpy as np

from frontier.base.compiled import kernel
from frontier.corrector.shield import CREDIT
from frontier.corrector.state import EMPTY

# These were chosen by trial. They bear on accuracy alone, and the bound holds whatever they are.
RATE = 0.9  # of AdaGrad
CALM = 30.0  # added to AdaGrad's squares, so that the first few rounds do not throw the prices
MARGIN = 0.15  # the prices aim this far inside δ, over √t,
REPAYMENT = 0.03  # and this much further for each unit of the shield's credit that is in use
LEVERAGE = 4.0  # ω·π past which a group's prices are damped, or its forecasts would be noise
CROWDING = 0.75  # the rate falls as this power of the number of pairs that a group is in
FEW = 40.0  # members; a smaller group's mean is mostly noise, so the prices leave it some credit
DEAREST = 200.0  # where the chances say nothing, no price is enough, and the shield does the work
ALMOST_ZERO, ALMOST_ONE = 1e-300, 1 - 2.0**-53


@kernel
def price_of_group(pairs: np.ndarray, groups: np.ndarray, s: int, weight: float) -> float:
    """What a member of group s pays."""
    net = 0.0
    for r in range(len(groups)):
        net += pairs[s, r].price - pairs[r, s].price
    return net * inverse_share(groups[s], weight)


@kernel
def inverse_share(group: np.record, weight: float) -> float:
    """ω."""
    return weight / (group.size + 1.0)


@kernel
def priced(suggestion: float, price: float) -> float:
    """The a that minimises −f·log a − (1 − f)·log(1 − a) + c·a, for the suggestion f and price c.

    It is the root in [0, 1] of c·a² − (1 + c)·a + f, and is certain only if f is.
    """
    if price == 0.0:
        return suggestion
    f, b = suggestion, 1.0 + price
    root = math.sqrt(max(b * b - 4 * price * f, 0.0))
    forecast = 2 * f / (b + root) if b > 0.0 else (b - root) / (2 * price)  # neither cancels
    return min(max(forecast, min(f, ALMOST_ZERO)), max(f, ALMOST_ONE))


@kernel
def move_prices(
    totals: np.record,
    groups: np.ndarray,
    pairs: np.ndarray,
    wanted: float,
    shares: np.ndarray,
    counted: np.ndarray,
    weight: float,
) -> None:
    """A step of AdaGrad: each price rises by this round's estimate of its pair's excess over δ.

    The estimate is of the forecasts that were wanted, since the shield would hide their excess.
    A late group amends the estimate that its `counted` chances gave, at the round's `weight` now.
    """
    is_new = len(counted) == 0
    for s in range(len(groups)):
        group = groups[s]
        mean = group.total / group.size if group.size > EMPTY else wanted
        # mean + share·ω·(a − mean) is unbiased for the group's mean under present play.
        effect = inverse_share(group, totals.weight) * (wanted - mean)
        group.estimate = (
            mean + shares[s] * effect if is_new else weight * (shares[s] - counted[s]) * effect
        )
    crowding = _crowding(groups)
    for s in range(len(groups)):
        for r in range(len(groups)):
            one, other, pair = groups[s], groups[r], pairs[s, r]
            if s != r and one.size > EMPTY and other.size > EMPTY:
                excess = one.estimate - other.estimate
                if is_new:
                    excess -= _aim(one, other, totals)
                pair.squares += excess * excess
                rate = _rate(one, other, totals.weight) / crowding
                step = rate * excess / math.sqrt(pair.squares + CALM)
                pair.price = min(max(pair.price + step, 0.0), DEAREST)


@kernel
def note_chances(group: np.record, chance: float) -> None:
    group.chances += chance
    group.chance_squares += chance * chance


@kernel
def _aim(one: np.record, other: np.record, totals: np.record) -> float:
    """The gap at which the pair's price holds still."""
    aim = max(totals.delta - MARGIN / math.sqrt(totals.weight + 1.0), 0.0)
    smaller = min(one.size, other.size)
    if smaller < FEW:
        return aim + 1 / (smaller + 1) - 1 / (FEW + 1)
    gap = one.total / one.size - other.total / other.size
    credit_in_use = max(gap - totals.delta, 0.0) / (1 / one.size + 1 / other.size)
    return aim - REPAYMENT * min(credit_in_use, CREDIT)


@kernel
def _rate(one: np.record, other: np.record, weight: float) -> float:
    """A price moves a small group's forecasts much more, so it must move more gently."""
    inverse_shares = inverse_share(one, weight) + inverse_share(other, weight)
    damping = max((_leverage(one, weight) + _leverage(other, weight)) / LEVERAGE, 1.0)
    return RATE / math.sqrt(max(inverse_shares, 1.0) * damping)


@kernel
def _crowding(groups: np.ndarray) -> float:
    """One forecast moves all its group's pairs alike, so their noise adds up in its price."""
    others = -1.0
    for s in range(len(groups)):
        others += groups[s].size > EMPTY
    return others**CROWDING if others > 1.0 else 1.0


@kernel
def _leverage(group: np.record, weight: float) -> float:
    """ω·π for a typical member."""
    return inverse_share(group, weight) * group.chance_squares / (group.chances + EMPTY)

"""Choosing among a grid's actions: rounding, the prices of calibration, and decisions."""

import math

import numpy as np

from frontier.base.compiled import kernel
from frontier.corrector.prices import LEVERAGE, inverse_share
from frontier.corrector.shield import ROUNDING
from frontier.corrector.state import RECENT

TRUST = 100.0  # outcomes' worth of belief that the model is right on average in a group
TOLERANCE = 1e-9  # of the safe interval's ends, which are differences of large sums


@kernel
def uniform(seed: int, number: int) -> float:
    """A round's draw from [0, 1). It hashes, and so keeps no state."""
    bits = np.uint64(seed)
    for salt in (np.uint64(0), np.uint64(number), np.uint64(0)):
        bits = (bits + salt + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(29)
    return float(bits >> np.uint64(11)) * 2.0**-53


@kernel
def nearest(actions: np.ndarray, value: float, rounds_up: bool) -> int:
    """The nearest action's number. `rounds_up` breaks a tie."""
    shifted = value + ROUNDING if rounds_up else value - ROUNDING
    first, last = 0, len(actions) - 1
    while first < last:
        middle = (first + last) // 2
        if actions[middle] + actions[middle + 1] < 2 * shifted:
            first = middle + 1
        else:
            last = middle
    return first


@kernel
def nearest_safe(actions: np.ndarray, wanted: float, least: float, greatest: float) -> float:
    """Of the actions in the safe interval, the nearest to the one that is wanted."""
    a = nearest(actions, min(max(wanted, least), greatest), False)
    if actions[a] > greatest + TOLERANCE and a > 0:
        return actions[a - 1]
    if actions[a] < least - TOLERANCE and a + 1 < len(actions):
        return actions[a + 1]
    return actions[a]


@kernel
def best_calibrated(
    actions: np.ndarray,
    totals: np.record,
    groups: np.ndarray,
    cells: np.ndarray,
    tallies: np.ndarray,
    target: float,
    suggestion: float,
    chances: np.ndarray,
) -> float:
    """The a that minimises (a − target)² + κ·Σ_s π_s·ω_s·u_{s,a}·(a − q_s).

    κ is the weight of calibration, u its prices, and q_s the outcome's chance in group s.
    """
    best, least = 0, 0.0
    for a in range(len(actions)):
        charge = 0.0
        for s in range(len(groups)):
            leverage = min(chances[s] * inverse_share(groups[s], totals.weight), LEVERAGE)
            tally = tallies[RECENT, s]
            outcome_chance = suggestion + tally.bias / (tally.answered + TRUST)
            charge += leverage * cells[s, a].price * (actions[a] - outcome_chance)
        cost = (actions[a] - target) ** 2 + totals.calibration_weight * charge
        if a == 0 or cost < least:
            best, least = a, cost
    return actions[best]


@kernel
def move_calibration_price(totals: np.record, cell: np.record, error: float) -> None:
    """A step of AdaGrad. A cell is seldom visited, so its past fades only when it is."""
    cell.squares *= totals.retention ** max(totals.rounds - cell.moved, 0.0)
    cell.squares += error * error
    cell.moved = totals.rounds
    cell.price = min(max(cell.price + error / math.sqrt(cell.squares + ROUNDING), -1.0), 1.0)

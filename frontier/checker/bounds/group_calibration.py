"""The responses for group-calibration against parity."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations, islice, pairwise, permutations, product

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import ROUNDING, TOLERANCE, number, numbers, position, require
from frontier.checker.formulas import larger_group_reach
from frontier.checker.game import DISTRIBUTIONS, NO_GAP, PARITY
from frontier.checker.setting import Promise, Setting, stored_delta

# Up to these sizes, patterns of groups are enumerated. They must not fall below the solver's.
MOST_PATTERNS = 2**15
MOST_PRODUCTS = 3 * 10**8
MOST_VALUES = 15
RANGES = 2048


def straddle(setting: Setting, _: object) -> Promise:
    h = _step(setting, "straddle")
    gap = (1 - h) * setting.law.tv
    return setting.over_the_groups(1 - gap if setting.nature.awareness else h) | {PARITY: gap}


def bridge(setting: Setting, parameters: Document) -> Promise:
    setting.require_unaware("bridge")
    delta, h = stored_delta(parameters), _step(setting, "bridge")
    return setting.over_the_groups(max(setting.law.tv - delta, h)) | {PARITY: delta}


def pool(setting: Setting, _: object) -> Promise:
    spread, rounding = setting.once(_spread), setting.groups * setting.rho
    # Two groups get the action nearest their midpoint, which lies between them or within ρ of it.
    error = max(spread, rounding) if setting.groups == 2 else spread + rounding
    return setting.over_the_groups(error) | NO_GAP


def median(setting: Setting, _: object) -> Promise:
    return _rounded(setting, setting.nature.awareness * setting.once(_overlap))


def larger_group(setting: Setting, parameters: Document) -> Promise:
    require(setting.groups == 2 and not setting.law.overlaps, "larger-group needs two groups")
    setting.require_both_ends("larger-group")
    delta, floor = stored_delta(parameters), setting.nature.awareness * (1 - setting.law.tv)
    return _rounded(setting, max(setting.once(_reach) - delta, floor)) | {PARITY: delta}


def _reach(setting: Setting) -> float:
    return larger_group_reach(setting.game, setting.nature)


def hedge(setting: Setting, parameters: Document) -> Promise:
    chance, groups = number(parameters["chance"], "hedge's chance"), setting.groups
    laws, worst, tv = setting.law.conditionals, 0.0, setting.law.tv
    require(0 <= chance <= 1, "hedge's chance is outside [0, 1]")
    rates = setting.once(_corners)
    require(_can_enumerate(laws, _count_of_halves(groups) * len(rates)), "hedge is too large")
    at_median = setting.once(_median_errors)
    for signs in _halves(groups):
        errors = chance * at_median + (1 - chance) * laws @ (signs * rates).T
        worst = max(worst, errors.max(axis=1).sum())
    gaps = {PARITY: chance * np.ptp(setting.forecasts) * tv, DISTRIBUTIONS: chance * tv}
    return _rounded(setting, worst) | gaps


def lean_median(setting: Setting, parameters: Document) -> Promise:
    """In each of many ranges of R, the medians are played with a chance that keeps δ at its top."""
    setting.require_both_ends("lean-median")
    delta, steps = stored_delta(parameters), position(parameters["steps"], 65, "count of steps")
    slopes = numbers(parameters["slopes"], (len(parameters["slopes"]),), "the list of slopes")
    require(steps and 0 < len(slopes) <= 64, "lean-median needs 1 to 64 steps and slopes")
    require(((slopes >= 0) & (slopes <= 1e3)).all(), "a slope is outside [0, 1000]")
    require(0 < delta < setting.law.tv + TOLERANCE, "lean-median's δ is outside (0, TV)")
    reaches, grid = setting.once(_reaches, steps, tuple(slopes)), np.arange(steps + 1) / steps
    edges = np.r_[0.0, np.linspace(delta, max(setting.law.tv, delta), RANGES + 1)]
    bottoms, allowed, bounds = edges[:-1], delta / edges[1:], []
    for slope, reach in zip(slopes, reaches, strict=True):
        within = np.where(grid <= allowed[:, None], reach, math.inf).min(axis=1)
        bounds.append(np.minimum(within, np.interp(allowed, grid, reach)) - slope * bottoms)
    return _rounded(setting, max(np.min(bounds, axis=0).max(), 0.0)) | {PARITY: delta}


def _group_signal(setting: Setting) -> np.ndarray:
    """Overlapping groups have none of their own, but their rates are within the awareness."""
    signal, p = setting.nature.signal, setting.nature.awareness
    if setting.law.overlaps:
        signal = np.hstack([p * np.eye(setting.groups), np.full((setting.groups, 1), 1 - p)])
    return signal[:, signal.sum(axis=0) > 0]


def _corners(setting: Setting) -> np.ndarray:
    """The groups' rates when each value of the signal gets 0 or 1, as (corners, groups)."""
    signal = _group_signal(setting)
    require(signal.shape[1] <= MOST_VALUES, "the signal has too many values to list its corners")
    return np.array([signal @ outcomes for outcomes in product([0, 1], repeat=signal.shape[1])])


def _median_errors(setting: Setting) -> np.ndarray:
    """Σ_s w_s·|q_s − their median|, from the lighter side of each cut: (contexts, corners)."""
    laws, rates = setting.law.conditionals, setting.once(_corners)
    total, errors = laws.sum(axis=1, keepdims=True), np.zeros((len(laws), len(rates)))
    for below, above in pairwise(np.sort(rates, axis=1).T):
        side = laws @ (rates > below[:, None]).T
        errors += (above - below) * np.minimum(side, total - side)
    return errors


def _reaches(setting: Setting, steps: int, slopes: tuple[float, ...]) -> np.ndarray:
    """The most that (1 − θ)·F + θ·G + β·R can be, as (slopes β, chances θ)."""
    laws, rates, signal = setting.law.conditionals, setting.once(_corners), _group_signal(setting)
    lows, highs, groups = rates.min(axis=1), rates.max(axis=1), setting.groups
    medians = sorted({*lows, *highs})
    work = len(medians) * (len(rates) + groups * (groups - 1) * len(slopes))
    require(
        _count_of_halves(groups) * (steps + 1) * len(laws) * work <= 4 * 10**9,
        "lean-median is too large",
    )
    may_be_low = may_be_high = np.ones((len(laws), len(rates)), dtype=bool)
    if ((signal > signal.min(axis=0)).sum(axis=1) <= 1).all():
        # Every corner then has two rates at most, and the median is the heavier side's.
        upper = laws @ (2 * rates > (lows + highs)[:, None]).T
        half = laws.sum(axis=1, keepdims=True) / 2
        may_be_low, may_be_high = upper <= half * (1 + ROUNDING), upper >= half * (1 - ROUNDING)
    allowed = [(may_be_low & (lows == m)) | (may_be_high & (highs == m)) for m in medians]
    gaps = np.stack([laws[:, s] - laws[:, t] for s, t in permutations(range(groups), 2)])
    followed, reaches = setting.once(_median_errors), np.zeros((len(slopes), steps + 1))
    tilts = [[slope * m * gaps for m in medians] for slope in slopes]
    for signs in _halves(groups):
        if tuple(signs) < tuple(-signs):  # y → 1 − y gives this pattern the other one's value
            continue
        pooled = laws @ (signs * rates).T
        for step in range(steps + 1):
            errors = ((steps - step) * pooled + step * followed) / steps
            best = [errors.max(axis=1, where=mask, initial=-math.inf) for mask in allowed]
            for row, of_slope in zip(reaches, tilts, strict=True):
                tilted = reduce(np.maximum, map(np.add, best, of_slope))
                row[step] = max(row[step], tilted.sum(axis=1).max())
    return reaches


def lean(setting: Setting, parameters: Document) -> Promise:
    delta, slope = stored_delta(parameters), number(parameters["slope"], "a slope")
    setting.require_both_ends("lean")
    require(0 < slope <= 1e3, "lean's slope is outside (0, 1000]")
    require(setting.groups > 1, "lean needs two groups or more")
    laws, pairs = setting.law.conditionals, list(permutations(np.eye(setting.groups), 2))
    patterns = _count_of_halves(setting.groups) * len(pairs)
    require(_can_enumerate(laws, patterns), "lean is too large")
    tilted = (
        half + slope * (high - low) for half in _halves(setting.groups) for high, low in pairs
    )
    reach = max(sums.clip(0).sum(axis=0).max() for sums in _weighed(laws, tilted))
    unaware = max(math.sqrt(reach) - math.sqrt(slope * delta), 0.0) ** 2
    error, gap = setting.narrowed(unaware, setting.groups, delta)
    return setting.over_the_groups(error) | {PARITY: gap}


def _rounded(setting: Setting, error: float) -> Promise:
    return setting.over_the_groups(setting.groups * setting.rho + error)


def _step(setting: Setting, name: str) -> float:
    """h. Floats miss the even grid by rounding, which moves a bound by far less than 1e-9."""
    a = setting.forecasts
    require(setting.groups == 2, f"{name} needs two groups")
    require(
        len(a) > 1 and np.abs(a - np.arange(len(a)) / (len(a) - 1)).max() <= ROUNDING,
        f"{name} needs the even grid",
    )
    return 1 / (len(a) - 1)


def _spread(setting: Setting) -> float:
    """The most by which the upper half of the groups' mean outcomes can exceed the lower."""
    laws, groups = setting.nature.seen_laws, setting.groups
    if not _can_enumerate(laws, _count_of_halves(groups)):
        return groups // 2
    return max(sums.clip(0).sum(axis=0).max() for sums in _weighed(laws, _halves(groups)))


def lighter_sides(weights: np.ndarray) -> float:
    """Σ_x of the lighter side, in the most even split of the groups' weights at x."""
    imbalance = total = weights.sum(axis=1)
    if not _can_enumerate(weights, 2 ** (weights.shape[1] - 1)):
        return total.sum() / 2
    for sums in _weighed(weights, product([1], *[[1, -1]] * (weights.shape[1] - 1))):
        imbalance = np.minimum(imbalance, np.abs(sums).min(axis=1))
    return (total - imbalance).sum() / 2


def _overlap(setting: Setting) -> float:
    return lighter_sides(setting.law.conditionals)


def _count_of_halves(groups: int) -> int:
    return math.comb(groups, groups // 2) * math.comb(groups - groups // 2, groups // 2)


def _halves(groups: int) -> Iterator[np.ndarray]:
    """Each way to name an upper half of the groups, +1, and a lower half, −1."""
    everyone = range(groups)
    for upper in combinations(everyone, groups // 2):
        for lower in combinations(set(everyone) - set(upper), groups // 2):
            yield np.array([(s in upper) - (s in lower) for s in everyone])


def _can_enumerate(laws: np.ndarray, patterns: int) -> bool:
    return patterns <= MOST_PATTERNS and patterns * laws.size <= MOST_PRODUCTS


def _weighed(laws: np.ndarray, signs: Iterable[Iterable[float]]) -> Iterator[np.ndarray]:
    """Σ_s σ_s·Q^s(x) as (contexts, patterns), a few patterns σ at a time."""
    remaining = iter(signs)
    while batch := list(islice(remaining, max(2**20 // len(laws), 1))):
        yield laws @ np.array(batch, dtype=float).T


TWINS = {
    twin.__name__.replace("_", "-"): twin
    for twin in (straddle, bridge, pool, median, hedge, lean, larger_group, lean_median)
}

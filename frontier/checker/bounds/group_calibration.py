"""The responses for group-calibration against parity."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, islice, permutations, product

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import ROUNDING, number, require
from frontier.checker.game import PARITY
from frontier.checker.setting import Promise, Setting, stored_delta

# Up to these sizes, patterns of groups are enumerated. They must not fall below the solver's.
MOST_PATTERNS = 2**15
MOST_PRODUCTS = 3 * 10**8


def straddle(setting: Setting, _: object) -> Promise:
    h = _step(setting, "straddle")
    gap = (1 - h) * setting.law.tv
    return setting.over_the_groups(h if setting.nature.is_unaware else 1 - gap) | {PARITY: gap}


def bridge(setting: Setting, parameters: Document) -> Promise:
    setting.require_unaware("bridge")
    delta, h = stored_delta(parameters), _step(setting, "bridge")
    return setting.over_the_groups(max(setting.law.tv - delta, h)) | {PARITY: delta}


def pool(setting: Setting, _: object) -> Promise:
    return _rounded(setting, setting.once(_spread), 0.0)


def median(setting: Setting, _: object) -> Promise:
    return _rounded(setting, setting.once(_overlap), math.inf)


def hedge(setting: Setting, parameters: Document) -> Promise:
    chance, groups = number(parameters["chance"], "hedge's chance"), setting.groups
    laws, worst = setting.law.conditionals, 0.0
    require(0 <= chance <= 1, "hedge's chance is outside [0, 1]")
    require(_can_enumerate(laws, _count_of_halves(groups) << groups), "hedge is too large")
    outcomes = np.array(list(product([0, 1], repeat=groups))).T
    at_median = (laws.sum(axis=1, keepdims=True) - np.abs(laws @ (2 * outcomes - 1))) / 2
    for signs in _halves(groups):
        errors = chance * at_median + (1 - chance) * laws @ (signs[:, None] * outcomes)
        worst = max(worst, errors.max(axis=1).sum())
    return _rounded(setting, worst, chance * np.ptp(setting.forecasts) * setting.law.tv)


def lean(setting: Setting, parameters: Document) -> Promise:
    delta, slope = stored_delta(parameters), number(parameters["slope"], "a slope")
    setting.require_unaware("lean")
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
    return _rounded(setting, max(math.sqrt(reach) - math.sqrt(slope * delta), 0.0) ** 2, delta)


def _rounded(setting: Setting, error: float, gap: float) -> Promise:
    return setting.over_the_groups(setting.groups * setting.rho + error) | {PARITY: gap}


def _step(setting: Setting, name: str) -> float:
    """h. Floats miss the even grid by rounding, which moves a bound by far less than 1e-9."""
    a = setting.forecasts
    require(setting.groups == 2, f"{name} needs two groups")
    require(setting.game.is_binary, f"{name} needs the outcomes 0 and 1")
    require(
        len(a) > 1 and np.abs(a - np.arange(len(a)) / (len(a) - 1)).max() <= ROUNDING,
        f"{name} needs the even grid",
    )
    return 1 / (len(a) - 1)


def _spread(setting: Setting) -> float:
    """The most by which the upper half of the groups' mean outcomes can exceed the lower."""
    laws, groups = setting.law.conditionals, setting.groups
    if not setting.nature.is_unaware or not _can_enumerate(laws, _count_of_halves(groups)):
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


TWINS = {twin.__name__: twin for twin in (straddle, bridge, pool, median, hedge, lean)}

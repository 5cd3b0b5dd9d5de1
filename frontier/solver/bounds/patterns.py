"""Nature's best against the responses for group-calibration, over every pattern of the groups.

`laws` is w_s = Q^s(x), as (contexts, groups). A pattern is never sampled: where there are too
many, a function gives a bound that needs none, or None.
"""

import math
from collections.abc import Iterator
from itertools import combinations, permutations, product

import numpy as np

ENUMERATE = 3 * 10**8  # the most patterns × contexts × groups that a bound may enumerate
MOST_PATTERNS = 2**15


def pool_error(laws: np.ndarray) -> float:
    """The most that Nature can make F = Σ_s |q̄_s − their median|, from the laws of what it sees."""
    groups = laws.shape[1]
    if groups == 1 or not can_enumerate(laws, balanced_count(groups)):
        return groups // 2
    if np.count_nonzero(laws, axis=1).max() == 1:  # Nature tells all the groups apart
        return groups // 2
    return max(np.maximum(laws @ signs, 0).sum() for signs in balanced_signs(groups))


def median_error(laws: np.ndarray) -> float:
    """The most that Nature can make G = Σ_x Σ_s w_s·|q_{x,s} − their weighted median|."""
    groups = laws.shape[1]
    if not can_enumerate(laws, 2 ** (groups - 1)):
        return laws.sum() / 2
    total, balanced = laws.sum(axis=1), np.zeros(len(laws))
    for members in product((0.0, 1.0), repeat=groups - 1):
        side = laws[:, 1:] @ members
        np.maximum(balanced, np.minimum(side, total - side), out=balanced)
    return balanced.sum()


def lean_reaches(laws: np.ndarray, slopes: np.ndarray) -> np.ndarray | None:
    """For each slope β, the most that an unaware Nature can make F + β·range(q̄)."""
    groups = laws.shape[1]
    if not can_enumerate(laws, balanced_count(groups) * groups * (groups - 1), len(slopes)):
        return None
    gaps = np.column_stack([laws[:, s] - laws[:, t] for s, t in permutations(range(groups), 2)])
    reaches = np.zeros(len(slopes))
    for signs in balanced_signs(groups):
        pooled = (laws @ signs)[:, None]
        tilted = [np.maximum(pooled + slope * gaps, 0).sum(axis=0).max() for slope in slopes]
        reaches = np.maximum(reaches, tilted)
    return reaches


def can_enumerate(laws: np.ndarray, patterns: int, times: int = 1) -> bool:
    return patterns <= MOST_PATTERNS and times * patterns * laws.size <= ENUMERATE


def balanced_count(groups: int) -> int:
    return math.comb(groups, groups // 2) * ((groups + 1) // 2 if groups % 2 else 1)


def balanced_signs(groups: int) -> Iterator[np.ndarray]:
    """Every σ that sums to zero with at most one zero."""
    for raised in combinations(range(groups), groups // 2):
        signs = np.full(groups, -1.0)
        signs[list(raised)] = 1.0
        if groups % 2:
            yield from (signs + np.eye(groups)[zero] for zero in np.flatnonzero(signs < 0))
        else:
            yield signs

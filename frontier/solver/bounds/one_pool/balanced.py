"""Balanced patterns: the vertices of {σ : |σ_s| ≤ c_s, Σσ = 0} within each orthant.

Each gives the lower bound P(σ) − δ·|σ|₁/2, and together they bound the frontier at δ = 0.
"""

from copy import copy

import numpy as np

from frontier.solver.deadline import Deadline
from frontier.solver.highs import OutOfTimeError

MOST_PATTERNS = 3**12
MOST_PRODUCTS = 2 * 10**8  # patterns × contexts


def positive_parts(laws: np.ndarray, vectors: np.ndarray, deadline: Deadline) -> np.ndarray:
    """P(v) = Σ_x (v·w_x)₊ for each row v."""
    parts, step = np.empty(len(vectors)), max(2**17 // len(laws), 1)
    for start in range(0, len(vectors), step):
        if deadline.passed:
            raise OutOfTimeError
        sums = vectors[start : start + step].astype(float) @ laws.T
        parts[start : start + step] = np.maximum(sums, 0, out=sums).sum(axis=1)
    return parts


def balanced_patterns(weights: np.ndarray, contexts: int) -> np.ndarray | None:
    """As (patterns, groups), or None if they are too many."""
    groups = len(weights)
    # Equal weights leave no group strictly between its ends, so any one may do the balancing.
    balancers = range(groups if np.ptp(weights) else 1)
    if 3 ** (groups - 1) * len(balancers) > MOST_PATTERNS:
        return None
    signs = np.indices((3,) * (groups - 1), dtype=np.int8).reshape(groups - 1, -1).T - 1
    found = []
    for s in balancers:
        others = signs * np.delete(weights, s)
        others = others[np.abs(others.sum(axis=1)) <= weights[s] * (1 + 1e-12)]
        found.append(np.insert(others, s, -others.sum(axis=1), axis=1))
    patterns = np.concatenate(found)
    return patterns if len(patterns) * contexts <= MOST_PRODUCTS else None


class Balanced:
    def __init__(self, laws: np.ndarray, patterns: np.ndarray, deadline: Deadline) -> None:
        self.patterns = patterns
        self._heights = positive_parts(laws, patterns, deadline)
        self._slopes = np.abs(patterns).sum(axis=1) / 2

    def less(self, saving: float, weights: np.ndarray) -> "Balanced":
        """With what pooling saves on each pattern's unused weight. No line falls below 0."""
        lowered = copy(self)
        unused = (weights.sum() - 2 * self._slopes) * (self._slopes > 0)
        lowered._heights = self._heights - saving * unused
        return lowered

    def lines(self, delta: float) -> np.ndarray:
        return self._heights - delta * self._slopes

    def kinks(self) -> list[float]:
        """The levels at which the highest line changes, in order."""
        found, best = [], int(self._heights.argmax())
        while len(flatter := np.flatnonzero(self._slopes < self._slopes[best] - 1e-9)):
            drops = self._heights[best] - self._heights[flatter]
            meetings = drops / (self._slopes[best] - self._slopes[flatter])
            best = flatter[meetings.argmin()]
            found.append(float(meetings.min()))
        return found

    def at_zero(self, weights: np.ndarray, rho: float) -> tuple[float, float]:
        """The bound at δ = 0, and the γ that gives it."""

        def bound(tangent: float) -> float:
            highest = self.lines(4 * rho * tangent).max()
            return float(highest + rho * weights.sum() * (1 + tangent**2))

        return min((bound(t), t) for t in np.linspace(0, 1, 4 * len(weights) + 1).tolist())

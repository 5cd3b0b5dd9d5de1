"""The three measures, each as a polytope of directions and as a largest violation over a box."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np


@dataclass(frozen=True)
class Measure:
    """A sum or a range is taken within each of `parts` equal runs, and the largest counts."""

    name: str  # "l1", "shortfall" or "range"
    parts: int = 1

    def contains(self, direction: np.ndarray) -> bool:
        """Whether a vector of Fractions lies in the polytope."""
        sizes: list[Fraction] = [abs(entry) for entry in direction]
        if self.name == "l1":
            return sum(map(max, np.split(np.array(sizes), self.parts))) <= 1
        if self.name == "shortfall":
            return max(direction) <= 0 and sum(sizes) <= 1
        return sum(sizes) <= 2 and all(sum(run) == 0 for run in np.split(direction, self.parts))

    def largest(self, low: np.ndarray, high: np.ndarray) -> float:
        """The largest violation of a mean payoff between `low` and `high`."""
        if self.name == "l1":
            sizes = np.maximum(np.abs(low), np.abs(high))
            return float(np.max([run.sum() for run in np.split(sizes, self.parts)]))
        if self.name == "shortfall":
            return float(np.max(-low, initial=0.0))
        low, high = low.reshape(self.parts, -1), high.reshape(self.parts, -1)
        # A coordinate cannot be both the top and the bottom of a range.
        gaps = [high[:, j, None] - np.delete(low, j, axis=1) for j in range(low.shape[1])]
        return float(np.max([gap.max(initial=0.0) for gap in gaps]))

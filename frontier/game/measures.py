"""Measures turn a mean payoff v into a violation: max ⟨λ, v⟩ over a polytope of directions λ."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

# Directions are rounded to multiples of this, so that their sums are exact in floating point.
GRAIN = 2.0**-44


class Epigraph(NamedTuple):
    """violation(v) ≤ t exactly when v = `span`·z and `size`·z ≤ t for some z.

    The first `free` entries of z have any sign; the others are at least 0.
    """

    span: sparse.sparray
    size: sparse.sparray
    free: int = 0


@dataclass(frozen=True)
class Measure(ABC):
    """With several `parts`, v is cut into that many equal pieces, and the worst one counts."""

    parts: int = 1

    def violation(self, mean: np.ndarray) -> float:
        return self.worst_violation(mean, mean)

    @abstractmethod
    def worst_violation(self, low: np.ndarray, high: np.ndarray) -> float:
        """The largest violation of any v with low ≤ v ≤ high."""

    @abstractmethod
    def epigraph(self, length: int) -> Epigraph: ...

    @abstractmethod
    def cone_part(self, direction: np.ndarray) -> tuple[np.ndarray, float]:
        """The nearest multiple of a point of the polytope, and the least such multiplier."""

    def snap(self, direction: np.ndarray) -> np.ndarray:
        """A point exactly in the polytope, next to `direction` if that is nearly in it."""
        direction, multiplier = self.cone_part(direction)
        return np.trunc(direction / max(multiplier, 1.0) / GRAIN) * GRAIN


class L1(Measure):
    """Σ|v|. The polytope is the cube [−1, 1]^d, or with parts {Σ_part max|λ| ≤ 1}.

    With a part for each coordinate, it is max|v|.
    """

    def worst_violation(self, low: np.ndarray, high: np.ndarray) -> float:
        return float(np.maximum(-low, high).reshape(self.parts, -1).sum(axis=1).max())

    def epigraph(self, length: int) -> Epigraph:
        identity = sparse.eye_array(length)
        sums = sparse.kron(sparse.eye_array(self.parts), np.ones((1, length // self.parts)), "coo")
        return Epigraph(sparse.hstack([identity, -identity]), sparse.hstack([sums, sums]))

    def cone_part(self, direction: np.ndarray) -> tuple[np.ndarray, float]:
        return direction, float(np.abs(direction).reshape(self.parts, -1).max(axis=1).sum())


class Shortfall(Measure):
    """max(0, −min v). The polytope is {λ ≤ 0, Σ|λ| ≤ 1}."""

    def worst_violation(self, low: np.ndarray, high: np.ndarray) -> float:
        return max(0.0, -float(low.min()))

    def epigraph(self, length: int) -> Epigraph:
        span = sparse.hstack([sparse.coo_array(-np.ones((length, 1))), sparse.eye_array(length)])
        return Epigraph(span, sparse.eye_array(1, length + 1))

    def cone_part(self, direction: np.ndarray) -> tuple[np.ndarray, float]:
        negative = np.minimum(direction, 0.0)
        return negative, float(-negative.sum())


class Range(Measure):
    """max v − min v. The polytope is {Σλ = 0 within each part, Σ|λ| ≤ 2}."""

    def worst_violation(self, low: np.ndarray, high: np.ndarray) -> float:
        low, high = low.reshape(self.parts, -1), high.reshape(self.parts, -1)
        if low.shape[1] == 1:
            return 0.0
        # Each coordinate is set against the lowest of the others.
        lowest, second = np.sort(low, axis=1).T[:2, :, None]
        return float((high - np.where(low == lowest, second, lowest)).max())

    def epigraph(self, length: int) -> Epigraph:
        floors = sparse.kron(sparse.eye_array(self.parts), np.ones((length // self.parts, 1)))
        span = sparse.hstack([floors, sparse.eye_array(length)])
        size = sparse.eye_array(length, length + self.parts, k=self.parts)
        return Epigraph(span, size, free=self.parts)

    def cone_part(self, direction: np.ndarray) -> tuple[np.ndarray, float]:
        pieces = direction.reshape(self.parts, -1)
        centred = (pieces - pieces.mean(axis=1, keepdims=True)).ravel()
        return centred, float(np.abs(centred).sum() / 2)

    def snap(self, direction: np.ndarray) -> np.ndarray:
        pieces = super().snap(direction).reshape(self.parts, -1)
        for piece in pieces:
            # Take what rounding left over from the heavier side, so that Σ|λ| cannot grow.
            surplus = piece.sum()
            piece[np.argmax(piece * np.sign(surplus))] -= surplus
        return pieces.ravel()

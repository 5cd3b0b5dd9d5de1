"""Arrays of exact rationals: Python's integers over one denominator, far faster than Fractions."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Rationals:
    numerators: np.ndarray  # of Python integers
    denominator: int

    @classmethod
    def of(cls, values: Any) -> "Rationals":
        """The exact values of floats, integers or Fractions."""
        array = np.asarray(values)
        if array.dtype == float and array.ndim:
            return cls._of_floats(array)
        ratios = [value.as_integer_ratio() for value in array.ravel().tolist()]
        common = math.lcm(*{below for _, below in ratios})
        numerators = np.array([above * (common // below) for above, below in ratios], dtype=object)
        return cls(numerators.reshape(array.shape), common)

    @classmethod
    def _of_floats(cls, array: np.ndarray) -> "Rationals":
        """Each is an odd number times a power of two."""
        fractions, powers = np.frexp(array)
        whole = (fractions * 2.0**53).astype(np.int64)
        zeros = np.maximum(np.frexp((whole & -whole).astype(float))[1] - 1, 0)
        powers = np.where(whole != 0, powers - 53 + zeros, 0)
        least = int(powers.min(initial=0))
        return cls((whole >> zeros).astype(object) << (powers - least).astype(object), 1 << -least)

    def __getitem__(self, index: Any) -> "Rationals":
        return Rationals(self.numerators[index], self.denominator)

    def __neg__(self) -> "Rationals":
        return Rationals(-self.numerators, self.denominator)

    def __add__(self, other: "Rationals") -> "Rationals":
        common = math.lcm(self.denominator, other.denominator)
        mine, theirs = (r.numerators * (common // r.denominator) for r in (self, other))
        return Rationals(mine + theirs, common)

    def __sub__(self, other: "Rationals") -> "Rationals":
        return self + -other

    def __mul__(self, other: "Rationals") -> "Rationals":
        return Rationals(self.numerators * other.numerators, self.denominator * other.denominator)

    def __matmul__(self, other: "Rationals") -> "Rationals":
        return Rationals(self.numerators @ other.numerators, self.denominator * other.denominator)

    def sum(self, axis: int) -> "Rationals":
        """The axis stays, with length 1."""
        return Rationals(self.numerators.sum(axis=axis, keepdims=True), self.denominator)

    def fractions(self) -> np.ndarray:
        return self.numerators * Fraction(1, self.denominator)

    def floats(self) -> np.ndarray:
        return (self.numerators / self.denominator).astype(float)

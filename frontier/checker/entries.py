"""Reads a document's entries strictly, so that NaN or a negative index proves nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

TOLERANCE = 1e-9  # by which a claim may exceed its evidence
EXACT = 1e-6  # bounds this close meet
ROUNDING = 1e-12  # by which stored probabilities may miss a sum of 1


class Flaw(ValueError):
    """Why a claim does not follow. In the game's own entries it means a damaged file."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Flaw(otherwise)


def numbers(stored: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    """Finite floats of exactly this shape."""
    try:
        array = np.array(stored)
    except ValueError:
        raise Flaw(f"{what} has rows of unequal length") from None
    require(array.shape == shape, f"{what} has the shape {array.shape}, where {shape} is needed")
    require(array.dtype.kind in "iuf" and np.isfinite(array).all(), f"{what} is not finite")
    return array.astype(float)


def number(stored: Any, what: str) -> float:
    return float(numbers(stored, (), what))


def chances(stored: Sequence[Any], what: str) -> np.ndarray:
    """Probabilities, rescaled by no more than rounding explains."""
    array = numbers(stored, (len(stored),), f"the list of {what}")
    require((array >= 0).all(), f"one of the {what} is negative")
    require(abs(array.sum() - 1) <= ROUNDING, f"the {what} sum to {array.sum():.15g}, not 1")
    return array / array.sum()


def position(stored: Any, count: int, what: str) -> int:
    require(type(stored) is int and 0 <= stored < count, f"there is no {what} number {stored!r}")
    return stored

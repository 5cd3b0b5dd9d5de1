"""Reads a document's entries strictly, so that NaN or a negative index proves nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from frontier.base.errors import InputError
from frontier.base.version import __version__

TOLERANCE = 1e-9  # by which a claim may exceed its evidence
EXACT = 1e-6  # bounds this close meet
ROUNDING = 1e-12  # by which stored probabilities may miss a sum of 1
CHUNK = 2**16


class Flaw(ValueError):
    """Why a claim does not follow. In the game's own entries it means a damaged file."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Flaw(otherwise)


def numbers(stored: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    """Finite floats of exactly this shape."""
    try:
        array = np.asarray(stored)
    except ValueError:
        raise Flaw(f"{what} has rows of unequal length") from None
    require(array.shape == shape, f"{what} has the shape {array.shape}, where {shape} is needed")
    require(array.dtype.kind in "iuf" and np.isfinite(array).all(), f"{what} is not finite")
    return array.astype(float, copy=False)


def number(stored: Any, what: str) -> float:
    return float(numbers(stored, (), what))


def chances(stored: Sequence[Any], what: str) -> np.ndarray:
    """Probabilities, rescaled by no more than rounding explains."""
    array = numbers(stored, (len(stored),), f"the list of {what}")
    require((array >= 0).all(), f"one of the {what} is negative")
    require(abs(array.sum() - 1) <= ROUNDING, f"the {what} sum to {array.sum():.15g}, not 1")
    return array / array.sum()


def position(stored: Any, count: int, what: str) -> int:
    is_whole = type(stored) is int or isinstance(stored, np.integer)
    require(is_whole and 0 <= stored < count, f"there is no {what} number {stored!r}")
    return int(stored)


def positions(stored: Any, count: int, what: str) -> np.ndarray:
    """A list of positions, which a file may hold as an array."""
    is_array = isinstance(stored, np.ndarray) and stored.ndim == 1 and stored.dtype.kind in "iu"
    if is_array and ((stored >= 0) & (stored < count)).all():
        return stored.astype(np.int64, copy=False)
    return np.array([position(entry, count, what) for entry in stored], dtype=np.int64)


def in_chunks(rows: int, width: int) -> Iterator[slice]:
    """So that only a few rows are held as big integers at once."""
    step = max(CHUNK // width, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def unknown(what: str, name: object) -> InputError:
    """What a later release may have added is no flaw."""
    return InputError(
        f"This result has a {what} called {name!r}, which frontier {__version__} does not know. "
        "Upgrade frontier to verify files from a newer release."
    )

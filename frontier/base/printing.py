"""Text that stays true: bounds round outward, and labels hold no control characters."""

import math
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from frontier.base.tolerances import NOISE

_JOINERS = "\u200c\u200d"  # invisible, but part of how some scripts are spelt
_UNPRINTABLE = ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp")


_DIGITS = ContextVar("digits", default=4)


@contextmanager
def showing_digits(digits: int) -> Iterator[None]:
    """Within this, and in this thread alone, a figure has so many decimals by default."""
    token = _DIGITS.set(digits)
    try:
        yield
    finally:
        _DIGITS.reset(token)


def shown_digits(digits: int | None = None) -> int:
    return _DIGITS.get() if digits is None else digits


def rounded_down(bound: float, digits: int | None = None) -> str:
    if bound == math.inf:
        return "∞"
    digits = shown_digits(digits)
    return f"{math.floor((bound + _noise(digits)) * 10**digits) / 10**digits:.{digits}f}"


def rounded_up(bound: float, digits: int | None = None) -> str:
    if bound == math.inf:
        return "∞"
    digits = shown_digits(digits)
    return f"{math.ceil((bound - _noise(digits)) * 10**digits) / 10**digits:.{digits}f}"


def _noise(digits: int) -> float:
    return min(NOISE, 10.0 ** -(digits + 4))


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that none reaches a terminal or a file."""
    if text.isprintable():
        return text
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in _UNPRINTABLE and character not in _JOINERS
        else character
        for character in text
    )

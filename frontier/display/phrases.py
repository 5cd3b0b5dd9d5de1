"""The numbers and words that all tables share."""

import math
from collections.abc import Iterable

from frontier.base.printing import rounded_down, rounded_up, shown_digits
from frontier.base.tolerances import EXACT


def number(value: float | None, digits: int | None = None) -> str:
    """A measured figure or a level; no bound. None is blank."""
    return "" if value is None else f"{value:z.{shown_digits(digits)}f}".replace("-", "−")


def decimals_for(size: float, significant: int, noise: float) -> int:
    """The usual decimals, or enough to show so many digits of a `size` that is above `noise`."""
    needed = significant - 1 - math.floor(math.log10(size)) if size > noise else 0
    return max(needed, shown_digits())


def interval(lower: float, upper: float, digits: int | None = None) -> str:
    return f"[{rounded_down(lower, digits)}, {rounded_up(upper, digits)}]"


def bounds(lower: float, upper: float, digits: int | None = None) -> str:
    """An exact value to the nearest digit, and any other bounds rounded outwards."""
    if lower == math.inf:
        return "infeasible"
    if upper - lower <= min(EXACT, 10.0 ** -shown_digits(digits)):
        return number(upper, digits)
    return interval(lower, upper, digits)


def between(lower: float, upper: float) -> str:
    if upper == math.inf:
        return f"at least {rounded_down(lower)}"
    if upper - lower <= EXACT:
        return number(upper)
    return f"between {rounded_down(lower)} and {rounded_up(upper)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def level_name(tau: float | None, delta: float | None) -> str:
    if delta is None:
        return "no constraint"
    return f"δ = {delta:.4g}" if tau is None else f"τ = {tau:.4g} (δ = {delta:.4g})"

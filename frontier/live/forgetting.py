"""Forgetting: a round that lies `half_life` rounds back weighs half as much as the latest."""

import math
from typing import Any

from frontier.base.errors import number_within

LONGEST_HALF_LIFE = 1e12  # rounds; past this a round's decay is lost in rounding


def checked_half_life(half_life: Any) -> float | None:
    """In rounds, and at least 1. None, or infinity, never forgets."""
    if half_life is None or (isinstance(half_life, float) and half_life == math.inf):
        return None
    return number_within(half_life, "The half-life, in rounds,", 1, LONGEST_HALF_LIFE)


def retention(half_life: float | None) -> float:
    """λ = 2^(−1/half_life), the share of its weight that the past keeps each round."""
    return 1.0 if half_life is None else 2.0 ** (-1.0 / half_life)

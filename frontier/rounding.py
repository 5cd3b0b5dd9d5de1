"""Bounds as text that is still a bound: lower ones round down, and upper ones up."""

import math

NOISE = 1e-9  # claims hold to this, so 0.7499999999999 is shown as 0.75


def rounded_down(bound: float, digits: int = 4) -> str:
    if bound == math.inf:
        return "∞"
    return f"{math.floor((bound + NOISE) * 10**digits) / 10**digits:.{digits}f}"


def rounded_up(bound: float, digits: int = 4) -> str:
    if bound == math.inf:
        return "∞"
    return f"{math.ceil((bound - NOISE) * 10**digits) / 10**digits:.{digits}f}"

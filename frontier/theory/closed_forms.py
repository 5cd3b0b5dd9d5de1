"""Group-calibration against demographic parity, for two groups, at the level δ = τ·TV.

The published formulas are those of Chzhen, Giraud and Stoltz (2021), for actions in all of
[0, 1]. The grid formulas, for the even grid with step h, are this project's.
"""

from collections.abc import Callable
from functools import cache

import sympy

from frontier.base.errors import one_of

tau, TV, h = sympy.symbols("tau TV h", nonnegative=True)

_PUBLISHED = {"aware": 1 - tau * TV, "unaware": (1 - tau) * TV}
_ON_GRID = {"aware": 1 - sympy.Min(tau, 1 - h) * TV, "unaware": sympy.Max((1 - tau) * TV, h)}


def formula(nature: str, *, grid: bool) -> sympy.Expr:
    formulas = _ON_GRID if grid else _PUBLISHED
    return formulas[one_of(nature, formulas, "Nature with a closed form")]


@cache
def _function(nature: str, grid: bool) -> Callable[[float, float, float], float]:
    return sympy.lambdify((tau, TV, h), formula(nature, grid=grid), "math")


def published(nature: str, tau: float, tv: float) -> float:
    return float(_function(nature, False)(tau, tv, 0.0))


def on_grid(nature: str, tau: float, tv: float, step: float) -> float:
    return float(_function(nature, True)(tau, tv, step))

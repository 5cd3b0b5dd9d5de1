"""Group-calibration against parity, for two groups, at the level δ = τ·TV.

The formulas for the aware and the unaware Nature, with actions in all of [0, 1], are those of
Chzhen, Giraud and Stoltz (2021). The others are this project's, and docs/theory.md proves them.
Each is written once, for numbers and for SymPy's symbols alike.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from frontier.base.errors import InputError, one_of

if TYPE_CHECKING:
    import sympy

_AWARENESS = {"aware": 1, "unaware": 0}


class SignalTerms(NamedTuple):
    p: Any  # the total variation between the groups' laws of the signal
    TV_G: Any  # that between their laws of the context and the signal together
    T: Any  # the most that following each context's larger group costs, in error plus gap


def at_awareness(p: Any, tau: Any, tv: Any) -> Any:
    return p + (1 - p - tau) * tv


def published(nature: str, tau: Any, tv: Any) -> Any:
    return at_awareness(_AWARENESS[nature], tau, tv)


def on_grid(
    nature: str, tau: Any, tv: Any, step: Any, larger: Callable = max, smaller: Callable = min
) -> Any:
    """For the aware or the unaware Nature, on the even grid with this step."""
    if nature == "aware":
        return published(nature, smaller(tau, 1 - step), tv)
    return larger(published(nature, tau, tv), step)


def signal_bounds(terms: SignalTerms, tau: Any, tv: Any, larger: Callable = max) -> tuple[Any, Any]:
    """The frontier of any signal lies between these two."""
    floor = terms.p * (1 - tv)
    return larger(terms.TV_G - tau * tv, floor), larger(terms.T - tau * tv, floor)


def signal_terms(laws: np.ndarray, signal: np.ndarray) -> SignalTerms:
    """From the groups' laws of the context, as (contexts, 2), and of the signal, as (2, values)."""
    (w0, w1), seen = laws.T, 0.0
    reaches = np.zeros((2, len(laws)))
    for chance0, chance1 in signal.T:
        seen += np.abs(w1 * chance1 - w0 * chance0).sum() / 2
        followed = (w1 - w0) * np.where(w1 > w0, chance1, chance0)
        apart = np.minimum(w0, w1) * (chance1 - chance0)
        reaches += np.maximum([followed + apart, followed - apart], 0)
    p = np.abs(signal[1] - signal[0]).sum() / 2
    return SignalTerms(float(p), float(seen), float(reaches.max(axis=0).sum()))


def formula(name: str, *, grid: bool) -> "sympy.Expr":
    import sympy

    tau, tv, h, p, seen, reach = sympy.symbols("tau TV h p TV_G T", nonnegative=True)
    lower, upper = signal_bounds(SignalTerms(p, seen, reach), tau, tv, sympy.Max)
    formulas = {nature: published(nature, tau, tv) for nature in _AWARENESS}
    formulas |= {
        "awareness": at_awareness(p, tau, tv),
        "signal-lower": lower,
        "signal-upper": upper,
    }
    one_of(name, formulas, "Nature with a closed form")
    if not grid:
        return formulas[name]
    if name not in _AWARENESS:
        raise InputError(
            "Only the aware and the unaware Nature have a formula for the grid. The others' "
            "frontiers exceed their formulas by at most the grid's step."
        )
    return on_grid(name, tau, tv, h, sympy.Max, sympy.Min)

"""Where the closed forms apply, what they give there, and the cross-check against the LPs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from frontier.base.errors import InputError
from frontier.base.tolerances import EXACT, NOISE
from frontier.frontiers.points import Point
from frontier.game.criteria import GROUP_CALIBRATION, PARITIES, PARITY
from frontier.game.nature import Nature, NatureLike
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution
from frontier.theory import closed_forms

if TYPE_CHECKING:
    import sympy

_terms: WeakKeyDictionary[Distribution, dict[Nature, closed_forms.SignalTerms]] = (
    WeakKeyDictionary()
)


def closed_form(nature: NatureLike, *, grid: bool = False) -> "sympy.Expr":
    """The two-group frontier as a SymPy expression in `tau` and `TV`.

    Those of the aware and the unaware Nature are the paper's, and the others are this project's.

    Parameters
    ----------
    nature : {"aware", "unaware", "awareness", "signal-lower", "signal-upper"} or Nature
        "awareness" leaves the awareness as the symbol `p`. The last two bound the frontier of any
        signal, in the symbols `p`, `TV_G` and `T` of the theory page.
    grid : bool, default False
        Give the aware or unaware formula for the even grid of step `h`.

    Examples
    --------
    >>> closed_form("aware")
    -TV*tau + 1
    >>> closed_form("awareness")
    TV*(-p - tau + 1) + p
    """
    if not isinstance(nature, Nature) or nature.awareness in (0, 1):
        return closed_forms.formula(str(nature), grid=grid)
    if nature.awareness is None:
        raise InputError(
            "A signal's frontier depends on more of Q than TV. Ask for its two bounds, "
            "'signal-lower' and 'signal-upper'."
        )
    formula = closed_forms.formula("awareness", grid=grid)
    (p,) = (symbol for symbol in formula.free_symbols if symbol.name == "p")
    return formula.subs(p, nature.awareness)


def has_closed_form(Q: Distribution, rules: Rules) -> bool:
    is_the_papers = rules.minimize == GROUP_CALIBRATION and rules.subject_to in PARITIES
    is_a_pair = len(Q.groups) == 2 and not Q.overlaps
    if not (is_the_papers and is_a_pair and rules.is_binary and not rules.also):
        return False
    if rules.nature.signal is None:
        return rules.nature.is_free
    terms = _signal_terms(Q, rules.nature)
    return rules.subject_to == PARITY and terms.T <= terms.TV_G + NOISE  # its two bounds meet


def _signal_terms(Q: Distribution, nature: Nature) -> closed_forms.SignalTerms:
    known = _terms.setdefault(Q, {})
    if nature not in known:
        known[nature] = closed_forms.signal_terms(Q.conditionals, nature.matrix(Q.groups))
    return known[nature]


def _grid_step(rules: Rules) -> float | None:
    """h, where there is a formula for the grid."""
    has_one = rules.subject_to == PARITY and rules.nature.awareness in (0, 1)
    return rules.grid_step if has_one else None


def tau_of(delta: float, tv: float) -> float:
    """δ / TV, read as 1 once δ exceeds TV."""
    return 1.0 if delta > tv else delta / tv if tv else 0.0


def published(Q: Distribution, rules: Rules, tau: float | None) -> float | None:
    """The frontier with every forecast in [0, 1]."""
    if tau is None or not has_closed_form(Q, rules):
        return None
    if rules.nature.signal is None:
        return closed_forms.at_awareness(rules.nature.awareness, tau, Q.tv)
    return closed_forms.signal_bounds(_signal_terms(Q, rules.nature), tau, Q.tv)[0]


def sampling_interval(
    Q: Distribution, rules: Rules, held_fixed: str, level: float | None
) -> tuple[float, float] | None:
    """The grid formula over the interval of TV, with τ or δ held at `level`."""
    step = _grid_step(rules)
    if level is None or step is None or not has_closed_form(Q, rules) or not Q.tv_interval:
        return None
    low, high = sorted(  # either way the formula is monotone in TV
        closed_forms.on_grid(
            rules.nature.name, level if held_fixed == "tau" else tau_of(level, tv), tv, step
        )
        for tv in Q.tv_interval
    )
    return low, high


@dataclass(frozen=True)
class FormulaCheck:
    """The LPs' `lower` at one level, beside the formulas that it was found without.

    The verdict is "agrees" (with `published`, the closed form), "grid" (it differs from that as the
    grid of actions requires), "unfinished" (time ran out) or "disagrees".
    """

    nature: str
    tau: float
    numerical: float
    published: float
    on_grid: float | None  # None where the grid has no formula
    verdict: str


def formula_check(point: Point) -> FormulaCheck | None:
    if point.closed_form is None or point.tau is None:
        return None
    rules, tv = point.rules, point.distribution.tv
    if rules.is_continuous and rules.nature.signal:
        return None  # its worst outcome rates may lie between the actions that the search tries
    nature, step, exact = rules.nature.name, _grid_step(rules), None
    # Any grid with both ends adds at most a rounding for each group.
    low, high = point.closed_form, point.closed_form + 2 * rules.rounding
    if step is not None:
        low = high = exact = closed_forms.on_grid(nature, point.tau, tv, step)
    too_low, too_high = (
        point.lower < low - EXACT,
        rules.spans_outcomes and point.lower > high + EXACT,
    )
    if too_high or too_low:
        verdict = "unfinished" if point.timed_out and not too_high else "disagrees"
    else:
        verdict = "agrees" if point.lower <= point.closed_form + EXACT else "grid"
    return FormulaCheck(nature, point.tau, point.lower, point.closed_form, exact, verdict)

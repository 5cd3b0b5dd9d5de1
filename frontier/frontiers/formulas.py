"""Where the closed forms apply, what they give there, and the cross-check against the LPs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from frontier.base.tolerances import EXACT
from frontier.frontiers.points import Point
from frontier.game.rules import Rules
from frontier.population.distribution import Distribution

if TYPE_CHECKING:
    import sympy


def closed_form(nature: str, *, grid: bool = False) -> "sympy.Expr":
    """The two-group frontier as a SymPy expression in `tau` and `TV`.

    Parameters
    ----------
    nature : {"aware", "unaware"}
    grid : bool, default False
        Give the formula for the even grid of step `h`, in place of the published one.

    Examples
    --------
    >>> closed_form("aware")
    -TV*tau + 1
    """
    from frontier.theory.closed_forms import formula

    return formula(nature, grid=grid)


def has_closed_form(Q: Distribution, rules: Rules) -> bool:
    default_game = rules.has_default_criteria and rules.is_binary
    return (
        default_game and len(Q.groups) == 2 and not Q.overlaps and rules.nature.awareness in (0, 1)
    )


def tau_of(delta: float, tv: float) -> float:
    """δ / TV, read as 1 once δ exceeds TV."""
    return 1.0 if delta > tv else delta / tv if tv else 0.0


def published(Q: Distribution, rules: Rules, tau: float | None) -> float | None:
    if tau is None or not has_closed_form(Q, rules):
        return None
    from frontier.theory import closed_forms

    return closed_forms.published(rules.nature.name, tau, Q.tv)


def sampling_interval(
    Q: Distribution, rules: Rules, held_fixed: str, level: float | None
) -> tuple[float, float] | None:
    """The grid formula over the interval of TV, with τ or δ held at `level`."""
    step = rules.grid_step
    if level is None or step is None or not has_closed_form(Q, rules) or not Q.tv_interval:
        return None
    from frontier.theory.closed_forms import on_grid

    low, high = sorted(  # either way the formula is monotone in TV
        on_grid(rules.nature.name, level if held_fixed == "tau" else tau_of(level, tv), tv, step)
        for tv in Q.tv_interval
    )
    return low, high


@dataclass(frozen=True)
class FormulaCheck:
    """The LPs' `lower` at one level, beside the formulas that it was found without.

    The verdict is "agrees" (with the published formula), "grid" (it differs from that as the
    grid of actions requires), "unfinished" (time ran out) or "disagrees".
    """

    nature: str
    tau: float
    numerical: float
    published: float
    on_grid: float | None  # None on an uneven grid
    verdict: str


def formula_check(point: Point) -> FormulaCheck | None:
    if point.closed_form is None or point.tau is None:
        return None
    from frontier.theory.closed_forms import on_grid

    nature, step = point.rules.nature.value, point.rules.grid_step
    exact = None if step is None else on_grid(nature, point.tau, point.distribution.tv, step)
    # On an uneven grid the published formula is only a lower bound.
    too_low = point.lower < (point.closed_form if exact is None else exact) - EXACT
    too_high = exact is not None and point.lower > exact + EXACT
    if too_high or too_low:
        verdict = "unfinished" if point.timed_out and not too_high else "disagrees"
    else:
        verdict = "agrees" if point.lower <= point.closed_form + EXACT else "grid"
    return FormulaCheck(nature, point.tau, point.lower, point.closed_form, exact, verdict)

"""The numbers and sentences that tables and findings share."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from frontier.analysis.formulas import FormulaCheck
from frontier.analysis.frontiers import Comparison, Frontier
from frontier.analysis.points import Point
from frontier.data.distribution import Distribution
from frontier.printing import rounded_down, rounded_up
from frontier.solver.bracketing import EXACT

WORST_CASE = (
    "The aware and unaware frontiers are worst cases: a point below them cannot be guaranteed, "
    "though a real model on real outcomes often does far better."
)
IN_SAMPLE = (
    "The observed frontier is in-sample: it is fitted to the outcome rates of these same data, "
    "so it is optimistic about new data."
)
SCIP = "Some upper bounds come from SCIP's global search, and hold only to its tolerances."


def number(value: float | None, digits: int = 4) -> str:
    """A measured figure or a level; no bound. None is blank."""
    return "" if value is None else f"{value:z.{digits}f}".replace("-", "−")


def interval(lower: float, upper: float, digits: int = 4) -> str:
    return f"[{rounded_down(lower, digits)}, {rounded_up(upper, digits)}]"


def bounds(lower: float, upper: float, digits: int = 4) -> str:
    """An exact value to the nearest digit, and any other bounds rounded outwards."""
    if lower == math.inf:
        return "infeasible"
    if upper - lower <= EXACT:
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


def nature_name(frontier: Frontier) -> str:
    return frontier.nature + (f" (radius {frontier.radius:g})" if frontier.radius else "")


def level_name(tau: float | None, delta: float | None) -> str:
    if delta is None:
        return "no constraint"
    return f"δ = {delta:.4g}" if tau is None else f"τ = {tau:.4g} (δ = {delta:.4g})"


def first_of(comparison: Comparison) -> Frontier:
    """The frontiers share their criteria, actions and levels, so any one describes them all."""
    return comparison.frontiers[0]


def points_of(comparison: Comparison) -> list[Point]:
    return [point for frontier in comparison.values() for point in frontier.points]


def ordered_levels(frontier: Frontier) -> list[int]:
    """The positions of the distinct levels, from the tightest to the loosest."""
    positions = {(p.delta or 0.0, p.tau or 0.0): at for at, p in enumerate(frontier.points)}
    return [positions[level] for level in sorted(positions)]


def constraints(frontier: Frontier) -> list[str]:
    rules = frontier.rules
    main = [] if rules.subject_to is None else [f"{frontier.subject_to} ≤ δ"]
    names = rules.names[1 + len(main) :]
    return main + [f"{n} ≤ {level:g}" for n, (_, level) in zip(names, rules.also, strict=True)]


def furthest_pair(Q: Distribution) -> tuple[int, int]:
    """The two groups whose laws are TV apart. A lone group is paired with itself."""
    laws = np.ascontiguousarray(Q.conditionals.T)
    gaps = {
        (first, second): np.abs(laws[first] - laws[second]).sum()
        for second in range(len(laws))
        for first in range(second)
    }
    return max(gaps, key=gaps.__getitem__, default=(0, 0))


def setting(comparison: Comparison) -> str:
    Q = comparison.distribution
    sizes = [counted(len(Q.contexts), "context"), counted(len(Q.groups), "group")]
    sizes += [] if Q.rows is None else [counted(Q.rows, "row")]
    actions = counted(len(first_of(comparison).actions), "action")
    return f"{Q.name or 'Q'}: {', '.join(sizes)}, TV = {Q.tv:.4f}; {actions}."


def scope(comparison: Comparison) -> list[str]:
    """What the frontiers claim, and no more."""
    applies = {
        WORST_CASE: "aware" in comparison or "unaware" in comparison,
        IN_SAMPLE: "observed" in comparison,
        SCIP: any("scip" in point.responses for point in points_of(comparison)),
    }
    return [sentence for sentence, holds in applies.items() if holds]


def sampled_tv(Q: Distribution) -> str | None:
    if Q.tv_interval is None:
        return None
    return (
        f"TV is estimated as {Q.tv:.4f} from {counted(Q.rows or 0, 'row')}, with the 95% interval "
        f"{interval(*Q.tv_interval)} for these contexts."
    )


def sampling_error(comparison: Comparison) -> str | None:
    if (sentence := sampled_tv(comparison.distribution)) is None:
        return None
    if not any(point.sampling_interval for point in points_of(comparison)):
        return f"{sentence} The frontiers take the sample as Q: their bounds omit sampling error."
    moves = "τ is held fixed, so δ = τ·TV moves with TV"
    if first_of(comparison).held_fixed == "delta":
        moves = "δ is held fixed, so τ = δ/TV moves with TV"
    return f"{sentence} A sampling interval is the grid formula's range over it; {moves}."


def grid_effect(comparison: Comparison, checks: Sequence[FormulaCheck]) -> str | None:
    excesses = [check.numerical - check.published for check in checks if check.verdict == "grid"]
    if not excesses:
        return None
    first = first_of(comparison)
    step, cause = first.rules.grid_step, "on an uneven grid they are only lower bounds"
    if step is not None:
        cause = (
            f"with {len(first.actions):,} actions a step h = {step:.4g} apart, Nature can put an "
            "outcome's chance between two of them. The grid formulas allow for this, and more "
            "actions shrink it"
        )
    return (
        f"The grid puts {counted(len(excesses), 'value')} above the published formula, by at most "
        f"{max(excesses):.2g}. The published formulas allow every forecast in [0, 1]; {cause}."
    )


def formula_verdict(checks: Sequence[FormulaCheck]) -> str:
    verdicts = [check.verdict for check in checks]
    if wrong := [check for check in checks if check.verdict == "disagrees"]:
        return (
            f"The cross-check DISAGREES with the formulas at {len(wrong):,} of "
            f"{counted(len(checks), 'point')}, first for the {wrong[0].nature} Nature at "
            f"τ = {wrong[0].tau:.4g}. Do not rely on these numbers."
        )
    ends = {
        "agrees": "equal the published formula",
        "grid": "exceed the formula because of the grid of actions",
        "unfinished": "fall short because time ran out",
    }
    parts = [
        f"{end} at {counted(verdicts.count(verdict), 'point')}"
        for verdict, end in ends.items()
        if verdict in verdicts
    ]
    opening = "is unfinished" if "unfinished" in verdicts else "passes"
    return f"The cross-check {opening}: the values found by linear programming {joined(parts)}."

"""The axes of the frontiers' figure, whose horizontal one is τ or δ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.base.errors import InputError, one_of, option
from frontier.base.tolerances import EXACT
from frontier.display.style import fitted_range, inert
from frontier.frontiers import phrases
from frontier.frontiers.result import Comparison, Frontier

DENSE = 101


@dataclass(frozen=True)
class LevelAxis:
    """The horizontal axis: "tau", "delta", or with no constraint a place for each "nature"."""

    name: str
    comparison: Comparison
    natures: tuple[str, ...]  # all that are on the axes

    @property
    def first(self) -> Frontier:
        return phrases.first_of(self.comparison)

    def levels(self, frontier: Frontier) -> np.ndarray:
        """Where the frontier's distinct levels lie, in order."""
        order = phrases.ordered_levels(frontier)
        return self.places(frontier.nature, frontier.delta[order], frontier.tau[order])

    def dense(self, frontier: Frontier) -> np.ndarray:
        """The levels and many places between them, for what is known at every level."""
        levels = self.levels(frontier)
        return np.union1d(levels, np.linspace(levels.min(), levels.max(), DENSE))

    def places(self, nature: str, deltas: np.ndarray, taus: Any) -> np.ndarray:
        """`taus` are the levels asked for, which stand in where TV = 0 leaves δ/TV undefined."""
        if self.name == "nature":
            natures = self.natures
            return np.full(len(deltas), natures.index(one_of(nature, natures, "Nature")), float)
        if self.name == "delta":
            return deltas
        tv = self.comparison.distribution.tv
        return deltas / tv if tv >= EXACT else np.full(len(deltas), taus, float)


def chosen_axis(
    comparisons: Sequence[Comparison], x: str | None, earlier: str | None, has_marks: bool
) -> str:
    """The horizontal axis of these results. `earlier` is that of any already on the axes."""
    firsts = [phrases.first_of(comparison) for comparison in comparisons]
    unconstrained = {first.points[0].delta is None for first in firsts}
    if len(unconstrained | ({earlier == "nature"} if earlier else set())) > 1:
        raise InputError("Results with and without a constraint share no axis. Draw them apart.")
    if True in unconstrained:
        if x is not None or has_marks:
            raise InputError(
                "This result has no constraint, so no axis of τ or δ. "
                f"Leave out {option('x')} and {option('audits')}."
            )
        return "nature"
    needs_delta = [has_marks or first.held_fixed == "delta" for first in firsts]
    name = (earlier or ("delta" if any(needs_delta) else "tau")) if x is None else x
    if one_of(name, ("tau", "delta"), "horizontal axis") != (earlier or name):
        raise InputError(f"These axes already show {earlier}. Leave out {option('x')}.")
    for first, is_by_delta in zip(firsts, needs_delta, strict=True):
        if name == "tau" and first.points[0].tau is None:
            raise InputError(f"τ is for demographic-parity alone. Use {option('x', 'delta')}.")
        if name == "tau" and is_by_delta and first.distribution.tv < EXACT:
            raise InputError(f"TV is 0, so τ = δ/TV is undefined. Use {option('x', 'delta')}.")
    return name


def frame(ax: Axes, axes: Sequence[LevelAxis]) -> None:
    """Set the limits, to hold these results and all that was drawn before."""
    frontiers = [(axis, frontier) for axis in axes for frontier in axis.comparison.values()]
    name, natures = axes[0].name, axes[0].natures
    # Infeasible levels have no height, so they do not stretch the axis by themselves.
    levels = np.concatenate([axis.levels(frontier) for axis, frontier in frontiers])
    ax.update_datalim(np.column_stack([levels, np.zeros(len(levels))]), updatey=False)
    if name == "nature":
        ax.set_xticks(range(len(natures)), list(map(inert, natures)))
        ax.set_xlim(-0.5, len(natures) - 0.5)
    elif ax.dataLim.width < EXACT:
        reach = max(1.0 if name == "tau" else 2 * levels[0], levels[0]) or 1.0
        ax.update_datalim([(0, 0), (reach, 0)], updatey=False)
    ax.margins(x=0.02)
    is_open = any(np.isinf(frontier.upper).any() for _, frontier in frontiers)
    ax.set_ylim(*fitted_range(ax.dataLim.y0, ax.dataLim.y1, headroom=0.25 if is_open else 0.05))

"""The axes of the frontiers' figure, whose horizontal one is τ or δ."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.analysis.frontiers import Comparison, Frontier
from frontier.errors import InputError, one_of, option
from frontier.output import phrases
from frontier.output.style import (
    inert,
    label_axes,
)
from frontier.solver.bracketing import EXACT

DENSE = 101


@dataclass(frozen=True)
class LevelAxis:
    """The horizontal axis: "tau", "delta", or with no constraint a place for each "nature"."""

    name: str
    comparison: Comparison

    @classmethod
    def chosen(cls, comparison: Comparison, x: str | None, has_models: bool) -> "LevelAxis":
        first = phrases.first_of(comparison)
        if first.points[0].delta is None:
            if x is not None or has_models:
                raise InputError(
                    "This result has no constraint, so no axis of τ or δ. "
                    f"Leave out {option('x')} and {option('audits')}."
                )
            return cls("nature", comparison)
        needs_delta = has_models or first.held_fixed == "delta"
        name = ("delta" if needs_delta else "tau") if x is None else x
        if one_of(name, ("tau", "delta"), "horizontal axis") == "tau":
            if first.points[0].tau is None:
                raise InputError(f"τ is for demographic-parity alone. Use {option('x', 'delta')}.")
            if needs_delta and comparison.distribution.tv < EXACT:
                raise InputError(f"TV is 0, so τ = δ/TV is undefined. Use {option('x', 'delta')}.")
        return cls(name, comparison)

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
            natures = list(self.comparison)
            return np.full(len(deltas), natures.index(one_of(nature, natures, "Nature")), float)
        if self.name == "delta":
            return deltas
        tv = self.comparison.distribution.tv
        return deltas / tv if tv >= EXACT else np.full(len(deltas), taus, float)


def frame(ax: Axes, axis: LevelAxis) -> None:
    first, comparison = axis.first, axis.comparison
    constraint = inert(first.subject_to, 28)
    horizontal = {
        "tau": f"{constraint} level, τ = δ/TV (TV = {comparison.distribution.tv:.3f})",
        "delta": f"{constraint} level, δ",
        "nature": "Nature",
    }[axis.name]
    label_axes(ax, horizontal, f"{inert(first.minimize, 28)}, ε")
    # Infeasible levels have no height, so they do not stretch the axis by themselves.
    levels = np.concatenate([axis.levels(frontier) for frontier in comparison.values()])
    ax.update_datalim(np.column_stack([levels, np.zeros(len(levels))]))
    ax.margins(x=0.02)
    if axis.name == "nature":
        ax.set_xticks(range(len(comparison)), list(comparison))
        ax.set_xlim(-0.5, len(comparison) - 0.5)
    elif ax.dataLim.width < EXACT:
        reach = max(1.0 if axis.name == "tau" else 2 * levels[0], levels[0]) or 1.0
        ax.set_xlim(-0.02 * reach, 1.02 * reach)
    is_open = any(np.isinf(frontier.upper).any() for frontier in comparison.values())
    top = (ax.dataLim.y1 if ax.dataLim.y1 > EXACT else 1.0) * (1.25 if is_open else 1.05)
    ax.set_ylim(-0.02 * top, top)

"""Held-out points among the frontiers, each tied to the point that was claimed."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from frontier.base.tolerances import EXACT
from frontier.display.style import Entry, Look, dot, stroke
from frontier.frontiers.drawing.level_axis import LevelAxis
from frontier.frontiers.evaluating import Evaluation
from frontier.frontiers.phrases import ordered_levels
from frontier.frontiers.result import Frontier


def mark_held_out(
    ax: Axes, axis: LevelAxis, frontier: Frontier, look: Look, name: str
) -> list[Entry]:
    if not frontier.is_scored:
        return []
    if axis.name == "tau" and frontier.distribution.tv < EXACT:
        name += " (ε alone, as TV is 0)"
    evaluation = Evaluation(frontier)
    claimed = axis.places(frontier.nature, frontier.delta, frontier.tau), frontier.upper
    held_out = axis.places(frontier.nature, evaluation.delta, frontier.tau), evaluation.epsilon
    ties = np.transpose([claimed, held_out], (2, 0, 1))
    # The levels at which the constraint is slack share a policy, and only the tightest is tied.
    ordered = ties[ordered_levels(frontier)]
    tightest = {tuple(tie[1]): tie for tie in ordered[::-1] if np.isfinite(tie).all()}
    ax.add_collection(
        LineCollection([*tightest.values()], color=look.color, linewidth=stroke(0.3), alpha=0.5)
    )
    (marks,) = ax.plot(
        *held_out,
        linestyle="none",
        marker=look.marker,
        color=look.color,
        markerfacecolor="white",
        markersize=dot(0.9),
        label=name,
        zorder=4,
    )
    return [(marks, name)]

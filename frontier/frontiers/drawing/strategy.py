"""Nature's strategy and the Player's reply, context by context."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy import sparse

from frontier.base.errors import InputError
from frontier.base.labels import label_text
from frontier.display.formats import spread
from frontier.display.phrases import level_name
from frontier.display.result import Result
from frontier.display.style import (
    GREY,
    LOOKS,
    PALE,
    Entry,
    dot,
    drawing,
    em_width,
    inert,
    label_axes,
    legend_below,
    stroke,
)
from frontier.frontiers.drawing.selection import point_in
from frontier.frontiers.points import Point
from frontier.game.nature import NatureLike
from frontier.game.rules import Rules
from frontier.population.context_axis import (
    ContextAxis,
    draw_markers,
    draw_others,
    draw_steps,
    named_groups,
)
from frontier.population.sampling import furthest_pair


def plot_strategy(
    result: Point | Result,
    *,
    ax: Axes | None = None,
    nature: NatureLike | None = None,
    tau: float | None = None,
    delta: float | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw Nature's worst strategy found, and the Player's best reply, context by context.

    A disc's area is the chance that the Player plays that action. Pooled contexts show their mean.

    Parameters
    ----------
    result : Point, or a result with a frontier
    nature : str or Nature, optional
        By default, the result's first Nature.
    tau, delta : float, optional
        The level. By default, the middle one.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    point = point_in(result, nature, tau, delta)
    Q, rules = point.distribution, point.rules
    values, meaning = _outcome_scale(rules)
    pair = furthest_pair(Q.conditionals)
    axis = ContextAxis.of(Q, pair)
    title = f"Nature: {inert(rules.nature.label)}, {level_name(point.tau, point.delta)}"
    with drawing(ax, preset) as ax:
        atoms, is_overlapping = Q.atoms, Q.overlapping_atoms is not None
        masses, names = atoms.masses.sum(axis=1, keepdims=True), {0: "Nature"}
        chances = point.strategy
        if chances.shape[1] > 1:
            chances = point.outcome_chances
            masses = atoms.masses
            chosen = np.argsort(-masses.sum(axis=0))[:2].tolist() if is_overlapping else pair
            names = {s: f"Nature: {n}" for s, n in named_groups(atoms.labels, chosen).items()}
        with np.errstate(invalid="ignore"):  # Nature has no move where there is no mass
            means = axis.sums(masses * (chances @ values)) / axis.sums(masses)
        entries = _nature(ax, axis, means, names)
        if others := [s for s in range(masses.shape[1]) if s not in names]:
            noun = "intersection" if is_overlapping else "group"
            entries.append(draw_others(ax, axis, means[:, others], noun))
        entries += _player(ax, axis, point)
        ax.set_ylim(-0.08, 1.08)
        if not rules.is_forecasting:
            ticks = spread(range(len(rules.actions)), 11)
            labels = [inert(label_text(rules.actions[at]), 12) for at in ticks]
            actions = ax.secondary_yaxis("right")
            actions.set_yticks(rules.forecasts[ticks], labels)
            actions.set_ylabel("action")
        label_axes(ax, axis.draw(ax), meaning + (" and forecast" if rules.is_forecasting else ""))
        legend_below(ax, entries, title)
    return ax


def _outcome_scale(rules: Rules) -> tuple[np.ndarray, str]:
    """The height of each outcome, and what the mean height is."""
    if rules.is_forecasting and not rules.is_binary:
        return np.array(rules.outcomes, float), "mean outcome"
    if len(rules.outcomes) > 2:
        raise InputError(
            "The strategy figure needs two outcomes, or forecasts of outcomes in [0, 1]. "
            "A point's explain() gives any strategy in words."
        )
    return np.array([0.0, 1.0]), f"P(y = {inert(label_text(rules.outcomes[1]), 14)})"


def _nature(ax: Axes, axis: ContextAxis, means: np.ndarray, names: dict[int, str]) -> list[Entry]:
    looks = list(zip(names.items(), LOOKS, strict=False))
    if not axis.is_named:
        return [
            draw_steps(ax, axis, means[:, cell], look, 0.9, name) for (cell, name), look in looks
        ]
    ax.vlines(axis.edges[1:-1], -1, 2, color=PALE, linewidth=stroke(0.25), zorder=1)
    size = 0.8 if len(names) < 4 else 0.6
    return [
        draw_markers(ax, places, means[:, cell], look, size, name)
        for ((cell, name), look), places in zip(looks, axis.side_by_side(len(names)), strict=True)
    ]


def _player(ax: Axes, axis: ContextAxis, point: Point) -> list[Entry]:
    policy = point.best_reply
    if policy is None:
        reason = "infeasible" if point.status == "infeasible" else "time ran out"
        return [(Line2D([], [], linestyle="none"), f"no reply: {reason}")]
    # Sum by block, as the policy is stored, since contexts × actions may not fit in memory.
    weights = axis.Q.atoms.masses.sum(axis=1)
    shape = (len(axis), policy.probabilities.shape[0])
    by_block = sparse.csr_array((weights, (axis.columns, policy.blocks)), shape=shape)
    masses = (by_block @ policy.probabilities).toarray()
    columns, actions = np.nonzero(masses > 1e-6 * masses.sum(axis=1, keepdims=True))
    chances = masses[columns, actions] / masses.sum(axis=1)[columns]
    widest = dot(np.clip(2 * em_width(ax) / len(axis), 1.0, 3.0))
    name = "Player's reply (area: chance)"
    discs: dict[str, Any] = {"facecolor": PALE, "edgecolor": GREY, "linewidth": stroke(0.3)}
    forecasts = point.rules.forecasts[actions]
    ax.scatter(axis.middles[columns], forecasts, chances * widest**2, label=name, zorder=2, **discs)
    key = Line2D([], [], ls="none", marker="o", ms=dot(1.5), mfc=PALE, mec=GREY, mew=stroke(0.3))
    return [(key, name)]

"""Figures over the contexts: the groups' laws, and Nature's strategy with the Player's reply."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy import sparse

from frontier.analysis.points import Point
from frontier.data.distribution import Distribution
from frontier.data.labels import label_text
from frontier.errors import InputError
from frontier.game.rules import Rules
from frontier.output import phrases
from frontier.output.context_axis import ContextAxis, named_groups
from frontier.output.formats import spread
from frontier.output.selection import comparison_in, point_in
from frontier.output.style import (
    GREY,
    INK,
    LOOKS,
    PALE,
    Entry,
    Look,
    dot,
    drawing,
    em_width,
    inert,
    label_axes,
    legend_below,
    stroke,
)
from frontier.result import Result


def plot_laws(
    result: Distribution | Result | Point, *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw each group's law over the contexts. The shaded area is TV.

    Many contexts are sorted and pooled in a way that keeps that area. Of many groups, the two that
    are furthest apart are named, and the others are grey.

    Parameters
    ----------
    result : Distribution, Point, or a result with a frontier
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    if isinstance(result, Point):
        result = result.distribution
    Q = result if isinstance(result, Distribution) else comparison_in(result, "laws").distribution
    pair = phrases.furthest_pair(Q)
    axis, names = ContextAxis.of(Q, pair), named_groups(Q.groups, pair)
    # A pool's mass may be too small to move its edge, and then it has no area to show.
    widths = np.diff(axis.edges)[:, None]
    heights = axis.sums(Q.conditionals) / np.where(widths > 0, widths, 1)
    marked = [s for s in names if s not in pair] if axis.is_named else []
    places = dict(zip(marked, axis.side_by_side(len(marked)), strict=True))
    with drawing(ax, preset) as ax:
        entries: list[Entry] = []
        for (s, name), look in zip(names.items(), LOOKS, strict=False):
            if s in places:
                entries.append(_markers(ax, places[s], heights[:, s], look, 0.65, name))
            else:
                entries.append(
                    _steps(ax, axis, heights[:, s], look, 1 if s in pair else 0.45, name)
                )
        if others := [s for s in range(len(Q.groups)) if s not in names]:
            entries.append(_others(ax, axis, heights[:, others], "group"))
        if len(Q.groups) > 1:
            first, second = heights[:, pair].T
            name = f"TV = {Q.tv:.3f}" + (", between the thick lines" if len(Q.groups) > 2 else "")
            top = np.maximum(first, second)
            area = ax.stairs(top, axis.edges, baseline=second, fill=True, color=PALE, label=name)
            entries.append((area, name))
        ax.set_ylim(0, 1.06 * heights.max())
        measure = "density" if axis.is_pooled else "probability"
        label_axes(ax, axis.draw(ax), f"{measure} within the group")
        legend_below(ax, entries)
    return ax


def _steps(
    ax: Axes, axis: ContextAxis, heights: np.ndarray, look: Look, weight: float, name: str
) -> Entry:
    style: dict[str, Any] = {"color": look.color, "ls": look.dashes, "lw": stroke(0.9 * weight)}
    return ax.stairs(heights, axis.edges, baseline=None, zorder=3, label=name, **style), name


def _markers(
    ax: Axes, places: np.ndarray, heights: np.ndarray, look: Look, size: float, name: str
) -> Entry:
    style: dict[str, Any] = {"color": look.color, "ms": dot(size), "clip_on": False}
    return ax.plot(places, heights, look.marker, zorder=4, label=name, **style)[0], name


def _others(ax: Axes, axis: ContextAxis, heights: np.ndarray, noun: str) -> Entry:
    """The groups that have no look of their own, each as a small grey dot or a thin line."""
    name = f"{heights.shape[1]} other {noun}s"
    style: dict[str, Any] = {"color": INK, "alpha": 0.6, "zorder": 2.5, "label": name}
    if axis.is_named:
        places = axis.side_by_side(heights.shape[1]).T
        return ax.plot(places.ravel(), heights.ravel(), ".", ms=dot(0.7), mew=0, **style)[0], name
    corners = np.repeat(axis.edges, 2)[1:-1], np.repeat(heights, 2, axis=0)
    return ax.plot(*corners, linewidth=stroke(0.15), **style)[0], name


def plot_strategy(
    result: Point | Result,
    *,
    ax: Axes | None = None,
    nature: str | None = None,
    tau: float | None = None,
    delta: float | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw Nature's worst strategy found, and the Player's best reply, context by context.

    A disc's area is the chance that the Player plays that action. Pooled contexts show their mean.

    Parameters
    ----------
    result : Point, or a result with a frontier
    nature : str, optional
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
    pair = phrases.furthest_pair(Q)
    axis = ContextAxis.of(Q, pair)
    title = f"{rules.nature} Nature, {phrases.level_name(point.tau, point.delta)}"
    with drawing(ax, preset) as ax:
        atoms, is_overlapping = Q.atoms, Q.overlapping_atoms is not None
        masses, names = atoms.masses.sum(axis=1, keepdims=True), {0: "Nature"}
        if point.strategy.shape[1] > 1:
            masses = atoms.masses
            chosen = np.argsort(-masses.sum(axis=0))[:2].tolist() if is_overlapping else pair
            names = {s: f"Nature: {n}" for s, n in named_groups(atoms.labels, chosen).items()}
        with np.errstate(invalid="ignore"):  # Nature has no move where there is no mass
            means = axis.sums(masses * (point.strategy @ values)) / axis.sums(masses)
        entries = _nature(ax, axis, means, names)
        if others := [s for s in range(masses.shape[1]) if s not in names]:
            noun = "intersection" if is_overlapping else "group"
            entries.append(_others(ax, axis, means[:, others], noun))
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
        return [_steps(ax, axis, means[:, cell], look, 0.9, name) for (cell, name), look in looks]
    ax.vlines(axis.edges[1:-1], -1, 2, color=PALE, linewidth=stroke(0.25), zorder=1)
    size = 0.8 if len(names) < 4 else 0.6
    return [
        _markers(ax, places, means[:, cell], look, size, name)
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

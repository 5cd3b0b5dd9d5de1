"""The frontiers of each Nature together, with runs and audited models among them."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from frontier.analysis.auditing import Audit
from frontier.analysis.checking import Check
from frontier.analysis.evaluating import Evaluation
from frontier.analysis.formulas import published, sampling_interval, tau_of
from frontier.analysis.frontiers import Comparison, Frontier
from frontier.analysis.simulation import Simulation
from frontier.analysis.study import Report
from frontier.errors import InputError
from frontier.output import phrases
from frontier.output.frontier_marks import mark_model, mark_run, marks_at
from frontier.output.held_out_marks import mark_held_out
from frontier.output.level_axis import LevelAxis, frame
from frontier.output.selection import comparison_in, only_natures
from frontier.output.style import (
    GREY,
    INK,
    NATURE_LOOKS,
    Entry,
    dot,
    drawing,
    legend_below,
    stroke,
)
from frontier.solver.bracketing import EXACT

FEW_LEVELS = 8  # up to here each level is marked, as the lines between them are only chords
VISIBLE = 0.05  # of a frontier's height: a smaller doubt between exact levels gets no band

T = TypeVar("T")


def plot_frontiers(
    result: Frontier | Comparison | Check | Audit | Evaluation,
    *,
    ax: Axes | None = None,
    x: str | None = None,
    nature: str | Iterable[str] | None = None,
    runs: Simulation | Iterable[Simulation] = (),
    audits: Audit | Iterable[Audit] = (),
    preset: str | None = None,
) -> Axes:
    """Draw each Nature's frontier: a line where it is exact, and a band between its bounds.

    Parameters
    ----------
    result : Frontier, Comparison, Report, Check, Audit or Evaluation
        The observed frontier's held-out points are marked, if it has any.
    x : {"tau", "delta"}, optional
        The horizontal axis. By default, as the levels were given.
    nature : str or list of str, optional
        Draw only these Natures.
    runs : Simulation or list, optional
        Mark where these runs ended. A report's own runs are marked anyway.
    audits : Audit or list, optional
        Mark these models.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    comparison = only_natures(comparison_in(result, "frontiers"), nature)
    simulations = _listed(runs, Simulation, "runs")
    models = ([result] if isinstance(result, Audit) else []) + _listed(audits, Audit, "audits")
    axis = LevelAxis.chosen(comparison, x, has_models=bool(models))
    with drawing(ax, preset) as ax:
        entries = [entry for f in comparison.values() for entry in _frontier(ax, axis, f)]
        for frontier in comparison.values():
            entries += _formula(ax, axis, frontier) + _sampling(ax, axis, frontier)
            look = NATURE_LOOKS[frontier.nature]
            entries += mark_held_out(ax, axis, frontier, look, "observed, on held-out rows")
        for one in result.confirmations if isinstance(result, Report) else ():
            if one.simulation.nature in comparison:
                entries += mark_run(ax, axis, one.simulation, inside=one.aim == "inside")
        for simulation in simulations:
            entries += mark_run(ax, axis, simulation, inside=False)
        for model, marker in zip(models, cycle("*PXhpd"), strict=False):
            entries += mark_model(ax, axis, model, marker)
        if isinstance(result, Check):
            place = axis.levels(result.frontier)
            mark = marks_at(ax, place, [result.epsilon], "*", INK, size=1.8)
            entries.append((mark, f"target: {_VERDICTS[result.verdict]}"))
        frame(ax, axis)
        for frontier in comparison.values():
            entries += _unbounded(ax, axis, frontier)
        legend_below(ax, entries)
    return ax


_VERDICTS = {"yes": "approachable", "no": "cannot be guaranteed", "undecided": "undecided"}


def _listed(given: Any, kind: type[T], option: str) -> list[T]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f"{option} takes {kind.__name__} results. Open saved ones with load.")
    return items


def _ends(frontier: Frontier) -> tuple[np.ndarray, np.ndarray]:
    order = phrases.ordered_levels(frontier)
    return frontier.lower[order], frontier.upper[order]


def _frontier(ax: Axes, axis: LevelAxis, frontier: Frontier) -> list[Entry]:
    look, levels = NATURE_LOOKS[frontier.nature], axis.levels(frontier)
    lower, upper = (np.where(np.isfinite(end), end, np.nan) for end in _ends(frontier))
    name = phrases.nature_name(frontier)
    name += " Nature" if frontier.rules.nature.is_free else ", in-sample"
    if np.isnan(lower).all():
        return []
    is_sparse = np.isfinite(upper).sum() <= FEW_LEVELS or np.ptp(levels) == 0
    (line,) = ax.plot(
        levels,
        upper,
        color=look.color,
        linestyle=look.dashes if np.ptp(levels) else "none",
        linewidth=stroke(1.15),
        marker=look.marker if is_sparse else "none",
        markersize=dot(0.8),
        label=name,
        zorder=3,
    )
    places, floor, chords = _band(axis, frontier, lower, upper)
    is_exact = not any(point.status == "bounded" for point in frontier.points)
    if is_exact and not (chords - floor > VISIBLE * chords.max() + EXACT).any():
        return [(line, name)]
    if is_sparse:
        ax.vlines(levels, lower, upper, color=look.color, linewidth=stroke(0.6))
    ax.plot(
        places,
        floor,
        color=look.color,
        linestyle=look.dashes,
        linewidth=stroke(0.55),
        marker="_" if is_sparse else "none",
        markevery=np.isin(places, levels).tolist(),
        label=f"_{frontier.nature} lower bound",
    )
    band = ax.fill_between(places, floor, chords, color=look.color, alpha=0.22, linewidth=0)
    return [((band, line), f"{name}, bounds")]


def _band(
    axis: LevelAxis, frontier: Frontier, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Places, and both bounds at each. The frontier is convex, so a chord of upper bounds is an
    upper bound. A chord of lower bounds is none: there the certificates' lines serve."""
    order, levels, places = (
        phrases.ordered_levels(frontier),
        axis.levels(frontier),
        axis.dense(frontier),
    )
    places = places[places >= levels[np.isfinite(lower)].min()]
    lines = [point.certificate for point in frontier.points if point.status != "infeasible"]
    rows = map(frontier.rules.levels, np.interp(places, levels, frontier.delta[order]))
    floor = [max(0.0, *(line.height(row) for line in lines)) for row in rows]
    claimed = np.interp(places, levels, lower)
    return (
        places,
        np.where(np.isin(places, levels), claimed, floor),
        np.interp(places, levels, upper),
    )


def _unbounded(ax: Axes, axis: LevelAxis, frontier: Frontier) -> list[Entry]:
    """What is infinite runs to the top of the axes, so it is drawn once that is fixed."""
    look, levels, entries = NATURE_LOOKS[frontier.nature], axis.levels(frontier), list[Entry]()
    lower, upper = _ends(frontier)
    is_open, top = np.isfinite(lower) & np.isinf(upper), ax.get_ylim()[1]
    if is_open.any():
        rays = ax.vlines(levels[is_open], lower[is_open], top, color=look.color, alpha=0.45)
        entries.append((rays, f"{frontier.nature}: no upper bound proved"))
    if (infeasible := np.isinf(lower)).any():
        height = 1 - 0.04 * list(axis.comparison).index(frontier.nature)
        (marks,) = ax.plot(
            levels[infeasible],
            np.full(infeasible.sum(), height),
            linestyle="none",
            marker=look.marker,
            color=look.color,
            markerfacecolor="white",
            markersize=dot(0.8),
            transform=ax.get_xaxis_transform(),
            clip_on=False,
            label=f"{frontier.nature}: infeasible",
        )
        entries.append((marks, f"{frontier.nature}: infeasible"))
    return entries


def _formula(ax: Axes, axis: LevelAxis, frontier: Frontier) -> list[Entry]:
    if frontier.points[0].closed_form is None:
        return []
    Q, levels = frontier.distribution, axis.dense(frontier)
    taus = [min(at, 1) if axis.name == "tau" else tau_of(at, Q.tv) for at in levels.tolist()]
    heights = np.array([published(Q, frontier.rules, tau) for tau in taus])
    name, shape = "published formula", "-" if np.ptp(levels) else "_"
    (line,) = ax.plot(levels, heights, shape, color=INK, zorder=4, label=name)
    line.set(linewidth=stroke(0.3), markersize=dot(2.5))
    return [(line, name)]


def _sampling(ax: Axes, axis: LevelAxis, frontier: Frontier) -> list[Entry]:
    """The band holds the level of the axis fixed, however the levels were given."""
    if frontier.points[0].sampling_interval is None:
        return []
    Q, rules, levels = frontier.distribution, frontier.rules, axis.dense(frontier)
    held = np.minimum(levels, 1) if axis.name == "tau" else levels
    low, high = np.array([sampling_interval(Q, rules, axis.name, at) for at in held.tolist()]).T
    name = f"95% sampling, {'τ' if axis.name == 'tau' else 'δ'} fixed"
    color = to_rgba(NATURE_LOOKS[frontier.nature].color, 0.16)
    if np.ptp(levels) == 0:
        ax.vlines(levels[:1], low.min(), high.max(), color=color, linewidth=stroke(6), label=name)
    else:
        ax.fill_between(levels, low, high, color=color, linewidth=0, label=name)
    return [(Patch(color=to_rgba(GREY, 0.25), linewidth=0), name)]

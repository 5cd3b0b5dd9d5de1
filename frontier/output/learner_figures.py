"""The learner's runs: how fast they close on the target, and by what path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import NullLocator

from frontier.analysis.simulation import Simulation
from frontier.analysis.study import Report
from frontier.errors import InputError
from frontier.output import phrases
from frontier.output.selection import confirmations_in, run_in
from frontier.output.style import (
    GREY,
    INK,
    NATURE_LOOKS,
    PALE,
    Entry,
    dot,
    drawing,
    inert,
    label_axes,
    legend_below,
    stroke,
)
from frontier.printing import NOISE
from frontier.solver.bracketing import EXACT

MOST_PATHS = 10
SETTLED = 100  # rounds; before this a few draws throw the mean across the whole plane


def plot_convergence(
    result: Simulation | Report, *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw the distance to the target on log axes: its root mean square, range and bound.

    A report's runs are pooled by Nature and by aim. A distance of 0 has no place on a log axis,
    so it is marked on the bottom edge.

    Parameters
    ----------
    result : Simulation or Report
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    pools: dict[tuple[str, str], list[Simulation]] = {}
    if isinstance(result, Simulation):
        pools["frontier", result.nature] = [result]
    else:
        for one in confirmations_in(result, "convergence"):
            pools.setdefault((one.aim, one.simulation.nature), []).append(one.simulation)
    everything = [simulation for pool in pools.values() for simulation in pool]
    rounds, pooled = everything[0].rounds, "runs" if isinstance(result, Simulation) else "levels"
    bounds = [simulation.bound for simulation in everything if simulation.bound is not None]
    distances = {key: np.vstack([s.distance for s in pool]) for key, pool in pools.items()}
    floor, ceiling = _decades([*map(_root_mean_square, distances.values()), *bounds])
    with drawing(ax, preset) as ax:
        ax.set(xscale="log", yscale="log", ylim=(floor, ceiling), xlim=(1, max(rounds[-1], 10)))
        entries, keys = [], []
        for (aim, nature), runs in sorted(distances.items()):
            name = "one run" if len(runs) == 1 else f"RMS of {len(runs):,} {pooled}"
            name = f"{nature}, {'aimed inside' if aim == 'inside' else name}"
            entries.append(_distance(ax, rounds, runs, nature, name, inside=aim == "inside"))
            keys += _spread(ax, rounds, runs, nature, floor) if aim == "frontier" else []
        if bounds:
            name = "theoretical bound"
            (line,) = ax.plot(rounds, np.max(bounds, 0), color=INK, lw=stroke(0.5), label=name)
            entries.append((line, name))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_minor_locator(NullLocator())
        label_axes(ax, "round", "distance to the target")
        legend_below(ax, entries + keys)
    return ax


def _root_mean_square(runs: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(runs**2, axis=0))


def _decades(curves: Sequence[np.ndarray]) -> tuple[float, float]:
    values = np.concatenate(curves)
    positive = values[values > NOISE]
    if not len(positive):
        return 1e-3, 1.0
    return 10 ** np.floor(np.log10(positive.min() / 1.5)), 2 * positive.max()


def _distance(
    ax: Axes, rounds: np.ndarray, runs: np.ndarray, nature: str, name: str, inside: bool
) -> Entry:
    look, typical = NATURE_LOOKS[nature], _root_mean_square(runs)
    (line,) = ax.plot(
        rounds,
        np.where(typical > NOISE, typical, np.nan),
        color=look.color,
        linestyle=look.dashes,
        linewidth=stroke(0.45 if inside else 0.9),
        # A value between two zeros has no line to show it.
        marker=look.marker if inside or (typical <= NOISE).any() else "none",
        markersize=dot(0.7 if inside else 0.4),
        markerfacecolor="white" if inside else look.color,
        markevery=slice(-1, None, -5) if inside else None,
        label=name,
    )
    return line, name


def _spread(
    ax: Axes, rounds: np.ndarray, runs: np.ndarray, nature: str, floor: float
) -> list[Entry]:
    """The range over runs, and the rounds at which every run was in the target."""
    color, keys = NATURE_LOOKS[nature].color, list[Entry]()
    if len(runs) > 1:
        outside = np.ma.masked_less_equal(runs, NOISE)
        low, high = outside.min(axis=0), outside.max(axis=0)
        name = "range over runs, where above 0"
        ax.fill_between(rounds, low, high, color=color, alpha=0.18, linewidth=0, label=name)
        keys.append((Patch(color=GREY, alpha=0.25, linewidth=0), name))
    if (zeros := _root_mean_square(runs) <= NOISE).any():
        name = "distance 0"
        style: dict[str, Any] = {"marker": "v", "markersize": dot(0.7), "linestyle": "none"}
        heights = np.full(zeros.sum(), floor)
        ax.plot(rounds[zeros], heights, color=color, clip_on=False, zorder=4, label=name, **style)
        keys.append((Line2D([], [], color=GREY, **style), name))
    return keys


def plot_path(
    result: Simulation | Report,
    *,
    ax: Axes | None = None,
    nature: str | None = None,
    tau: float | None = None,
    delta: float | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw the learner's violations in the (δ, ε) plane, on their way to the target.

    The first rounds of a long run are left out.

    Parameters
    ----------
    result : Simulation or Report
        `nature` and a level pick one of a report's runs.
    nature : str, optional
        By default, the result's first Nature.
    tau, delta : float, optional
        The level. By default, the middle one.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    simulation = run_in(result, nature, tau, delta)
    level, epsilon = simulation.target["delta"], simulation.target["epsilon"]
    if level is None or epsilon is None:
        raise InputError("A run with no constraint has no (δ, ε) plane. Draw its convergence.")
    shown = simulation.rounds >= min(SETTLED, simulation.rounds[-1] // SETTLED)
    rounds, paths = simulation.rounds[shown], simulation.violations[:, shown, 1::-1]
    look = NATURE_LOOKS[simulation.nature]
    with drawing(ax, preset) as ax:
        name = f"path, rounds {rounds[0]:,} to {rounds[-1]:,}"
        (line,) = ax.plot(
            *paths[0].T, color=look.color, lw=stroke(0.7), marker=".", ms=dot(0.7), label=name
        )
        entries: list[Entry] = [(line, name)]
        for path in paths[1:MOST_PATHS]:
            (line,) = ax.plot(*path.T, color=GREY, alpha=0.5, linewidth=stroke(0.3), zorder=1.5)
            entries.append((line, "other runs"))
        for name, points, marker in (("start", paths[:1, 0], "s"), ("end", paths[:, -1], "o")):
            (marks,) = ax.plot(*points.T, marker, color=INK, mfc="white", zorder=5, label=name)
            entries.append((marks, name))
        ax.update_datalim([(level, epsilon)])
        ax.margins(0.1)
        entries += _frontier(ax, result, simulation, level)
        target = Rectangle((0, 0), level, epsilon, facecolor=PALE, edgecolor=GREY, label="target")
        target.set(linewidth=stroke(0.5), zorder=0.5)
        entries.append((ax.add_artist(target), "target"))  # add_patch would stretch the axes to 0
        objective, constraint = (inert(name, 28) for name in simulation.criteria[:2])
        label_axes(ax, f"{constraint}, δ", f"{objective}, ε")
        where = phrases.level_name(simulation.target["tau"], level)
        legend_below(ax, entries, f"{simulation.nature} Nature, {where}")
    return ax


def _frontier(
    ax: Axes, result: Simulation | Report, simulation: Simulation, level: float
) -> list[Entry]:
    """A report has the whole frontier, and a simulation only its point at the target's δ."""
    ends = [end for end in simulation.frontier.values() if end is not None]
    if isinstance(result, Report) and len(result[simulation.nature].points) > 1:
        frontier = result[simulation.nature]
        order = phrases.ordered_levels(frontier)
        name = "frontier" + (", upper bound" * any(p.status == "bounded" for p in frontier.points))
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # the path sets the view
        levels, heights = frontier.delta[order], frontier.upper[order]
        return [(ax.plot(levels, heights, color=INK, linewidth=stroke(0.5), label=name)[0], name)]
    if not ends:
        return []
    is_exact = len(ends) == 2 and ends[1] - ends[0] <= EXACT
    name = "frontier at the target's δ" if is_exact else "bounds on the frontier"
    (marks,) = ax.plot([level] * len(ends), ends, "+", color=INK, ms=dot(2.4), zorder=6, label=name)
    return [(marks, name)]

"""The learner's runs: how fast they close on the target."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from frontier.base.tolerances import NOISE
from frontier.display.phrases import joined
from frontier.display.result import Result
from frontier.display.several import Several, named
from frontier.display.style import (
    GREY,
    INK,
    NATURE_LOOKS,
    Entry,
    Look,
    characters,
    dot,
    drawing,
    inert,
    label_axes,
    legend_below,
    look_at,
    stroke,
    told_apart,
)
from frontier.learning.selection import confirmations_in, simulations_in
from frontier.learning.simulation import Simulation


class _Pool(NamedTuple):
    """The runs behind one curve."""

    name: str
    look: Look
    simulations: list[Simulation]
    is_inside: bool = False

    @property
    def rounds(self) -> np.ndarray:
        return self.simulations[0].rounds

    @property
    def distances(self) -> np.ndarray:
        return np.vstack([simulation.distance for simulation in self.simulations])


def plot_convergence(
    result: Result | Several[Simulation],
    *,
    ax: Axes | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw the distance to the target on log axes: its root mean square, range and bound.

    A report's runs are pooled by Nature and by aim. A distance of 0 has no place on a log axis,
    so it is marked on the bottom edge.

    Parameters
    ----------
    result : Simulation, Report, or a dict or list of simulations
        Several are overlaid, under the dict's keys, and the largest of their bounds is drawn.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    pools = _pools(result)
    bounds = [(s.rounds, s.bound) for p in pools for s in p.simulations if s.bound is not None]
    typical = [_root_mean_square(pool.distances) for pool in pools]
    floor, ceiling = _decades([*typical, *(bound for _, bound in bounds)])
    last = max(10, *(pool.rounds[-1] for pool in pools))
    with drawing(ax, preset) as ax:
        ax.set(xscale="log", yscale="log", ylim=(floor, ceiling), xlim=(1, last))
        entries, keys = [], []
        for pool in pools:
            entries.append(_distance(ax, pool))
            keys += [] if pool.is_inside else _spread(ax, pool, floor)
        if bounds:
            owners = [p.name for p in pools if any(s.bound is not None for s in p.simulations)]
            is_of_some = named(result) and len(owners) < len(pools)
            name = f"bound for {joined(owners)}" if is_of_some else "theoretical bound"
            runs = [s for pool in pools for s in pool.simulations]
            if is_of_some and all((s.bound is None) == (s.forecaster != "blackwell") for s in runs):
                name = "bound for Blackwell's strategy"
            name = fill(name, characters(ax) - 6)
            (line,) = ax.plot(*_largest(bounds), color=INK, lw=stroke(0.5), label=name)
            entries.append((line, name))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_minor_locator(NullLocator())
        label_axes(ax, "round", "distance to the target")
        legend_below(ax, entries + keys)
    return ax


def _pools(result: object) -> list[_Pool]:
    if several := simulations_in(result, "convergence"):
        names = zip(told_apart(list(several), (36, 60)), several.values(), strict=True)
        return [_Pool(name, look_at(at), [one]) for at, (name, one) in enumerate(names)]
    if isinstance(result, Simulation):
        name = f"{result.nature}, {_pooled(len(result.distance), 'runs')}"
        name = name if result.forecaster == "blackwell" else f"{inert(result.forecaster)}, {name}"
        return [_Pool(name, NATURE_LOOKS[result.nature], [result])]
    grouped: dict[tuple[bool, str], list[Simulation]] = {}
    for one in confirmations_in(result, "convergence"):
        grouped.setdefault((one.aim == "inside", one.nature), []).append(one.simulation)
    pools = []
    for (is_inside, nature), runs in sorted(grouped.items()):
        name = f"{nature}, {'aimed inside' if is_inside else _pooled(len(runs), 'levels')}"
        pools.append(_Pool(name, NATURE_LOOKS[nature], runs, is_inside))
    return pools


def _pooled(count: int, what: str) -> str:
    return "one run" if count == 1 else f"RMS of {count:,} {what}"


def _largest(bounds: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """At each round, the largest bound of the runs that got that far."""
    rounds = np.unique(np.concatenate([own for own, _ in bounds]))
    logs = [np.interp(np.log(rounds), np.log(own), np.log(b), right=-np.inf) for own, b in bounds]
    return rounds, np.exp(np.max(logs, axis=0))


def _root_mean_square(runs: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(runs**2, axis=0))


def _decades(curves: Sequence[np.ndarray]) -> tuple[float, float]:
    values = np.concatenate(curves)
    positive = values[values > NOISE]
    if not len(positive):
        return 1e-3, 1.0
    return 10 ** np.floor(np.log10(positive.min() / 1.5)), 2 * positive.max()


def _distance(ax: Axes, pool: _Pool) -> Entry:
    name, look, _, inside = pool
    rounds, typical = pool.rounds, _root_mean_square(pool.distances)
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


def _spread(ax: Axes, pool: _Pool, floor: float) -> list[Entry]:
    """The range over runs, and the rounds at which every run was in the target."""
    rounds, runs, color, keys = pool.rounds, pool.distances, pool.look.color, list[Entry]()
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

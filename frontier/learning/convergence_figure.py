"""The learner's runs: how fast they close on the target."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullLocator

from frontier.base.tolerances import NOISE
from frontier.display.phrases import number
from frontier.display.result import Result
from frontier.display.several import Several
from frontier.display.style import (
    GREY,
    INK,
    Entry,
    Look,
    dot,
    drawing,
    inert,
    label_axes,
    legend_below,
    look_at,
    nature_looks,
    stroke,
    told_apart,
)
from frontier.learning.result import Simulation, fitted_slope
from frontier.learning.selection import confirmations_in, simulations_in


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

    @property
    def bound(self) -> np.ndarray | None:
        """On the root mean square of its runs, if each has one."""
        bounds = [one.bound for one in self.simulations]
        return None if any(one is None for one in bounds) else _root_mean_square(np.array(bounds))


def plot_convergence(
    result: Result | Several[Simulation],
    *,
    ax: Axes | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw the distance to the target on log axes: its root mean square, range and bound.

    Each curve has its own bound, if theory gives one, and its fitted slope unless it forgets; a
    guide falls as T^(−1/2). Under drift the rounds are on a linear axis, with each change marked. A
    report's runs are pooled by Nature and by aim. A distance of 0 has no place on a log axis, so it
    is marked on the bottom edge.

    Parameters
    ----------
    result : Simulation, Report, or a dict or list of simulations
        Several are overlaid, under the dict's keys.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    pools = _pools(result)
    bounds = [pool.bound for pool in pools]
    typical = [_root_mean_square(pool.distances) for pool in pools]
    floor, ceiling = _decades([*typical, *(bound for bound in bounds if bound is not None)])
    last = max(10, *(pool.rounds[-1] for pool in pools))
    changes = sorted({one.start for pool in pools for one in pool.simulations[0].drift[1:]})
    with drawing(ax, preset) as ax:
        ax.set(yscale="log", ylim=(floor, ceiling))
        ax.set(xscale="linear" if changes else "log", xlim=(0 if changes else 1, last))
        entries, keys = [], []
        for pool in pools:
            entries.append(_distance(ax, pool))
            if not pool.is_inside:
                keys += _bound(ax, pool, is_alone=len(pools) == 1) + _spread(ax, pool, floor)
        keys += _changes(ax, changes) if changes else _guide(ax, pools)
        ax.xaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_minor_locator(NullLocator())
        label_axes(ax, "round", "distance to the target")
        legend_below(ax, entries + keys)
    return ax


def _bound(ax: Axes, pool: _Pool, *, is_alone: bool) -> list[Entry]:
    if pool.bound is None:
        return []
    name = "theoretical bound" if is_alone else "theoretical bound, in its curve's colour"
    style: dict[str, Any] = {"linewidth": stroke(0.4), "linestyle": pool.look.dashes}
    (line,) = ax.plot(pool.rounds, pool.bound, color=pool.look.color, label=name, **style)
    return [(line if is_alone else Line2D([], [], color=INK, linewidth=stroke(0.4)), name)]


def _guide(ax: Axes, pools: Sequence[_Pool]) -> list[Entry]:
    """A little above the lowest curve, where the eye can compare them."""
    curves = [_root_mean_square(pool.distances) * np.sqrt(pool.rounds) for pool in pools]
    heights = [np.median(curve[curve > NOISE]) for curve in curves if (curve > NOISE).any()]
    if not heights:
        return []
    rounds, name = np.array(ax.get_xlim()), "guide, slope −1/2"
    style: dict[str, Any] = {"color": GREY, "linestyle": (0, (1, 2)), "linewidth": stroke(0.6)}
    return [(ax.plot(rounds, 3 * min(heights) / np.sqrt(rounds), label=name, **style)[0], name)]


def _changes(ax: Axes, starts: list[int]) -> list[Entry]:
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    name = "Q changes"
    style: dict[str, Any] = {"color": GREY, "linestyle": (0, (1, 2)), "linewidth": stroke(0.6)}
    return [(ax.axvline(start, label=name, **style), name) for start in starts]


def _pools(result: object) -> list[_Pool]:
    if several := simulations_in(result, "convergence"):
        names = zip(told_apart(list(several), (36, 60)), several.values(), strict=True)
        return [_Pool(name, look_at(at), [one]) for at, (name, one) in enumerate(names)]
    if isinstance(result, Simulation):
        name = f"{inert(result.nature)}, {_pooled(len(result.distance), 'runs')}"
        name = name if result.forecaster == "blackwell" else f"{inert(result.forecaster)}, {name}"
        name += f", half-life {result.half_life:,.12g}" if result.half_life else ""
        return [_Pool(name, nature_looks([result.nature])[result.nature], [result])]
    grouped: dict[tuple[bool, str], list[Simulation]] = {}
    for one in confirmations_in(result, "convergence"):
        grouped.setdefault((one.aim == "inside", one.nature), []).append(one.simulation)
    pools, looks = [], nature_looks(nature for _, nature in grouped)
    for (is_inside, nature), runs in sorted(grouped.items()):
        name = f"{inert(nature)}, {'aimed inside' if is_inside else _pooled(len(runs), 'levels')}"
        pools.append(_Pool(name, looks[nature], runs, is_inside))
    return pools


def _pooled(count: int, what: str) -> str:
    return "one run" if count == 1 else f"RMS of {count:,} {what}"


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
    first = pool.simulations[0]
    is_power = not (inside or first.drift or first.half_life)
    if is_power and (slope := fitted_slope(rounds, pool.distances)):
        name += f", slope {number(slope, 2)}"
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

"""One frontier on the axes: its line, the area between its bounds, its band and its formula."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from frontier.base.tolerances import EXACT
from frontier.display.style import GREY, INK, Entry, Look, dot, inert, stroke
from frontier.frontiers import phrases
from frontier.frontiers.bands.phrases import band_name
from frontier.frontiers.drawing.level_axis import LevelAxis
from frontier.frontiers.formulas import published, tau_of
from frontier.frontiers.result import Frontier

FEW_LEVELS = 8  # up to here each level is marked, as the lines between them are only chords
VISIBLE = 0.05  # of a frontier's height: a smaller doubt between exact levels is not drawn
MARKED_EVERY = 4  # levels, where markers tell results apart


def _ends(frontier: Frontier) -> tuple[np.ndarray, np.ndarray]:
    order = phrases.ordered_levels(frontier)
    return frontier.lower[order], frontier.upper[order]


def draw_curve(
    ax: Axes, axis: LevelAxis, frontier: Frontier, look: Look, label: str | None, place: int | None
) -> list[Entry]:
    """`place` is that of its result among several. It staggers their markers, so that all show."""
    levels = axis.levels(frontier)
    lower, upper = (np.where(np.isfinite(end), end, np.nan) for end in _ends(frontier))
    name = inert(phrases.nature_name(frontier))
    name += {"aware": " Nature", "unaware": " Nature", "observed": ", in-sample"}.get(
        frontier.nature, ""
    )
    if np.isnan(lower).all():
        return []
    is_sparse = np.isfinite(upper).sum() <= FEW_LEVELS or np.ptp(levels) == 0
    (line,) = ax.plot(
        levels,
        upper,
        color=look.color,
        linestyle=look.dashes if np.ptp(levels) else "none",
        linewidth=stroke(1.15),
        marker=look.marker if is_sparse or place is not None else "none",
        markersize=dot(0.8),
        markevery=None if is_sparse else ((place or 0) % MARKED_EVERY, MARKED_EVERY),
        label=name if label is None else label,
        zorder=3,
    )
    places, floor, chords = _between(axis, frontier, lower, upper)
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
    edge = to_rgba(look.color, 0.7)
    doubt = ax.fill_between(
        places, floor, chords, facecolor="none", edgecolor=edge, hatch="||||||", linewidth=0
    )
    return [((doubt, line), f"{name}, bounds")]


def _between(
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


def draw_infinite(
    ax: Axes, axis: LevelAxis, frontier: Frontier, look: Look, row: int
) -> list[Entry]:
    """What is infinite runs to the top of the axes, and does not stretch them."""
    levels, entries = axis.levels(frontier), list[Entry]()
    lower, upper = _ends(frontier)
    if (is_open := np.isfinite(lower) & np.isinf(upper)).any():
        far = 100 * ax.get_ylim()[1]
        feet = zip(levels[is_open], lower[is_open], strict=True)
        rays = LineCollection([[(x, y), (x, far)] for x, y in feet], color=look.color, alpha=0.45)
        ax.add_collection(rays, autolim=False)
        entries.append((rays, f"{inert(frontier.rules.nature.label)}: no upper bound proved"))
    if (infeasible := np.isinf(lower)).any():
        height = 1 - 0.04 * row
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
            label=f"{inert(frontier.rules.nature.label)}: infeasible",
        )
        entries.append((marks, f"{inert(frontier.rules.nature.label)}: infeasible"))
    return entries


def draw_formula(ax: Axes, axis: LevelAxis, frontier: Frontier) -> list[Entry]:
    if frontier.points[0].closed_form is None:
        return []
    Q, levels = frontier.distribution, axis.dense(frontier)
    taus = [min(at, 1) if axis.name == "tau" else tau_of(at, Q.tv) for at in levels.tolist()]
    heights = np.array([published(Q, frontier.rules, tau) for tau in taus])
    is_published = frontier.nature in ("aware", "unaware")
    name, shape = (
        "published formula" if is_published else "closed form",
        "-" if np.ptp(levels) else "_",
    )
    (line,) = ax.plot(levels, heights, shape, color=INK, zorder=4, label=name)
    line.set(linewidth=stroke(0.3), markersize=dot(2.5))
    return [(line, name)]


def draw_band(ax: Axes, axis: LevelAxis, frontier: Frontier, look: Look) -> list[Entry]:
    """The population's band: a pale area, where the solver's bounds are a hatched one."""
    if frontier.band is None:
        return []
    order, levels = phrases.ordered_levels(frontier), axis.levels(frontier)
    low, high = (end[order] for end in frontier.band)
    key, name = band_key(frontier)
    color, high = to_rgba(look.color, 0.15), np.where(np.isinf(high), np.nan, high)
    if np.ptp(levels) == 0:
        ax.vlines(levels, low, high, color=color, linewidth=stroke(6), label=name)
    else:
        ax.fill_between(levels, low, high, color=color, linewidth=0, label=name)
    return [(key, name)]


def band_key(frontier: Frontier) -> Entry:
    return Patch(color=to_rgba(GREY, 0.25), linewidth=0), f"population, {band_name(frontier)}"

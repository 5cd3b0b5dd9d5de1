"""A sweep as named curves, or as a row for each setting at one level."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.base.errors import InputError, option
from frontier.display.drawings import Drawing, drawings_of
from frontier.display.panels import MOST_PANELS
from frontier.display.style import (
    Entry,
    Look,
    dot,
    drawing,
    em_width,
    inert,
    label_axes,
    legend_below,
    make_room,
    name_rows,
    nature_looks,
    stroke,
    told_apart,
)
from frontier.frontiers import phrases
from frontier.frontiers.drawing.curves import band_key
from frontier.frontiers.drawing.selection import point_in
from frontier.frontiers.drawing.sketch import Sketch, sketch_of
from frontier.frontiers.figures import AWARENESS, FAN, FRONTIERS, SURFACE
from frontier.frontiers.points import Point
from frontier.frontiers.result import Comparison, Frontier
from frontier.sweeps.result import Sweep

MOST_ROWS = 100


def curves_of(sweep: Sweep) -> dict[str, Comparison]:
    """The frontiers that differ only in their Nature, under a label for the rest."""
    if not sweep.frontiers:
        raise InputError("No setting of this sweep was solved, so there is nothing to draw.")
    labels = Sweep(tuple(replace(one, nature="") for one in sweep.settings)).labels
    curves: dict[str, list[Frontier]] = {}
    for label, one in zip(labels, sweep.settings, strict=True):
        if one.frontier is not None:
            curves.setdefault(label, []).append(one.frontier)
    return {label: Comparison(tuple(frontiers)) for label, frontiers in curves.items()}


def plot_sweep(
    result: Sweep,
    *,
    ax: Axes | None = None,
    tau: float | None = None,
    delta: float | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw a row for each setting, with each Nature's frontier at one level.

    Parameters
    ----------
    result : Sweep
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    tau, delta : float, optional
        The level. By default, the middle one.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    if not isinstance(result, Sweep):
        raise InputError(f"The sweep figure needs a sweep, not a {type(result).__name__}.")
    curves = curves_of(result)
    if len(curves) > MOST_ROWS:
        raise InputError(f"This figure holds {MOST_ROWS} rows, not {len(curves):,}. Use to_frame.")
    points = {one: point_in(one, None, tau, delta) for one in result.frontiers}
    level, first = _shared_level([*points.values()], result.frontiers[0]), result.frontiers[0]
    natures = nature_looks(name for own in curves.values() for name in own)
    with drawing(ax, preset) as ax:
        make_room(ax, len(curves) * (0.7 + 0.5 * len(natures)) + 1)
        entries: list[Entry] = []
        for place, (nature, look) in enumerate(natures.items()):
            shift = (place - (len(natures) - 1) / 2) / (len(natures) + 1)
            rows = {row: own[nature] for row, own in enumerate(curves.values()) if nature in own}
            entries += _marks(ax, {row + shift: points[one] for row, one in rows.items()}, look)
            for row, one in rows.items():
                entries += _band(ax, row + shift, one, one.points.index(points[one]), look)
        name_rows(ax, told_apart(list(curves), (int(em_width(ax)), 60)))
        ax.set_xlim(left=0)
        label_axes(ax, f"{inert(first.minimize, 28)}, ε{level}", "")
        legend_below(ax, entries)
    return ax


def _shared_level(points: list[Point], first: Frontier) -> str:
    if points[0].delta is None:
        return ""
    for name in (first.held_fixed, "tau", "delta"):
        levels = np.array([getattr(point, name) for point in points], float)
        if np.ptp(levels) < 1e-4:
            return f", at {'τ' if name == 'tau' else 'δ'} = {levels[0]:.4g}"
    raise InputError(
        f"These settings have different levels. Sweep with your own {option('delta')}."
    )


def _marks(ax: Axes, points: dict[float, Point], look: Look) -> list[Entry]:
    """A mark at each lower bound, with a bar to the upper one. What is infinite is at the edge."""
    heights = np.array([*points])
    lower, upper = np.array([(point.lower, point.upper) for point in points.values()]).T
    name = inert(phrases.nature_name(Frontier((*points.values(),), "delta")))
    style: dict[str, Any] = {"color": look.color, "markersize": dot(0.8), "clip_on": False}
    is_finite, is_bounded = np.isfinite(lower), np.isfinite(upper)
    (marks,) = ax.plot(lower[is_finite], heights[is_finite], look.marker, label=name, **style)
    entries: list[Entry] = [(marks, name)]
    if any(point.status == "bounded" and point.upper < np.inf for point in points.values()):
        ends = heights[is_bounded], lower[is_bounded], upper[is_bounded]
        bars = ax.hlines(*ends, color=look.color, linewidth=stroke(1.2))
        entries = [((bars, marks), f"{name}, from lower to upper bound")]
    style |= {"markerfacecolor": "white", "transform": ax.get_yaxis_transform()}
    for rows, marker, text in (
        (~is_finite, look.marker, "infeasible"),
        (is_finite & ~is_bounded, ">", "no upper bound proved"),
    ):
        if rows.any():
            (edge,) = ax.plot(np.ones(rows.sum()), heights[rows], marker, **style)
            entries.append((edge, f"{name}: {text}"))
    return entries


def _band(ax: Axes, height: float, curve: Frontier, at: int, look: Look) -> list[Entry]:
    if curve.band is None or np.isinf(curve.band.high[at]):
        return []
    ends = curve.band.low[at], curve.band.high[at]
    ax.hlines(height, *ends, color=look.color, alpha=0.25, linewidth=stroke(3), zorder=1)
    return [band_key(curve)]


ROWS = Drawing("sweep", plot_sweep, ("tau", "delta"))


@sketch_of.register
def _sketch(sweep: Sweep) -> Sketch:
    return Sketch(curves=curves_of(sweep))


@drawings_of.register
def _drawings(sweep: Sweep) -> list[Drawing]:
    further = {(*one.also.values(),) for one in sweep.settings if one.frontier}
    if any(len(frontier.points) > 1 for frontier in sweep.frontiers):
        if len(further) > 1 and len(sweep.settings[0].also) == 1:
            return [SURFACE, FRONTIERS, ROWS, FAN, AWARENESS]
        if len(curves_of(sweep)) <= MOST_PANELS:
            return [FRONTIERS, ROWS, SURFACE, FAN, AWARENESS]
    return [ROWS, FRONTIERS, SURFACE, FAN, AWARENESS]

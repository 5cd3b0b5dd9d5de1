"""The frontiers between unaware and aware: as a fan, and as ε against awareness at one level."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

from frontier.base.errors import InputError
from frontier.display.phrases import level_name
from frontier.display.style import (
    GREY,
    INK,
    NATURE_LOOKS,
    Entry,
    Look,
    dot,
    drawing,
    em_width,
    fitted_range,
    inert,
    label_axes,
    legend_below,
    stroke,
)
from frontier.frontiers.drawing.curves import band_key, draw_band, draw_curve
from frontier.frontiers.drawing.level_axis import LevelAxis, chosen_axis, frame
from frontier.frontiers.drawing.selection import comparison_in, level_position, point_in
from frontier.frontiers.drawing.sketch import sketch_of
from frontier.frontiers.result import Comparison, Frontier

OWN = Look(INK, (0, (4, 1.5)), "D")
ENDS = {0.0: "unaware", 1.0: "aware"}


def plot_fan(
    result: Any, *, ax: Axes | None = None, x: str | None = None, preset: str | None = None
) -> Axes:
    """Draw the frontier at each awareness, from unaware to aware, with the observed one.

    The frontier at the table's own awareness, if it was solved, stands out with its band.

    Parameters
    ----------
    result : Comparison, Report or Sweep
        With two or more values of awareness. "unaware" is 0, and "aware" is 1.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    x : {"tau", "delta"}, optional
        The horizontal axis. By default, as the levels were given.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    comparison, fan = _fan_in(result, "fan")
    first, Q = comparison.frontiers[0], comparison.distribution
    if first.points[0].delta is None:
        raise InputError("This result has no constraint, so no fan. Draw the awareness figure.")
    axis = LevelAxis(chosen_axis([comparison], x, None, False), comparison, ())
    with drawing(ax, preset) as ax:
        entries: list[Entry] = []
        for share, curve in reversed(fan.items()):
            is_own = share not in (0, 1) and _is_own(curve)
            look = OWN if is_own else Look(_shade(share), "-", "o")
            drawn = draw_curve(ax, axis, curve, look, None, None)
            if is_own:
                entries += [(handle, _own_name(share)) for handle, _ in drawn]
                entries += draw_band(ax, axis, curve, look)
            elif drawn:
                _name_at_end(ax, axis, curve, ENDS.get(share, f"{share:.3g}"))
        if observed := comparison.get("observed"):
            entries += draw_curve(ax, axis, observed, NATURE_LOOKS["observed"], None, None)
        frame(ax, [axis])
        left, right = ax.get_xlim()
        ax.set_xticks([tick for tick in ax.get_xticks() if left <= tick <= right])
        ax.set_xlim(left, right + 4 / em_width(ax) * (right - left))  # room for the names
        level = f"τ = δ/TV (TV = {Q.tv:.3f})" if axis.name == "tau" else "δ"
        label_axes(ax, f"{inert(first.subject_to, 28)} level, {level}", _objective(first))
        legend_below(ax, entries, "Each curve is named by Nature's awareness.")
    return ax


def plot_awareness(
    result: Any,
    *,
    tau: float | None = None,
    delta: float | None = None,
    ax: Axes | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw ε against Nature's awareness, at one level, and mark the table's own awareness.

    Parameters
    ----------
    result : Comparison, Report or Sweep
        With two or more values of awareness. "unaware" is 0, and "aware" is 1.
    tau, delta : float, optional
        The level. By default, the middle one.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    comparison, fan = _fan_in(result, "awareness")
    level = point_in(min(fan.values(), key=lambda curve: len(curve.points)), None, tau, delta)
    shares, color = np.array(list(fan)), NATURE_LOOKS["aware"].color
    places = [(one, _position(one, level.delta)) for one in fan.values()]
    lower, upper = np.array([(one.lower[at], one.upper[at]) for one, at in places]).T
    with drawing(ax, preset) as ax:
        (line,) = ax.plot(shares, upper, "o-", color=color, linewidth=stroke(0.8), ms=dot(0.8))
        entries: list[Entry] = [(line, "worst case")]
        if any(one.points[at].status == "bounded" for one, at in places):
            bars = ax.vlines(shares, lower, upper, color=color, linewidth=stroke(0.8))
            ax.plot(shares, lower, "_", color=color, markersize=dot(1))
            entries = [((bars, line), "worst case, bounds")]
        for share, (one, at) in zip(shares, places, strict=True):
            if one.band is not None and np.isfinite(one.band.high[at]):
                ends = one.band.low[at], one.band.high[at]
                ax.vlines(share, *ends, color=color, alpha=0.25, linewidth=stroke(4), zorder=1)
                entries.append(band_key(one))
        if observed := comparison.get("observed"):
            look, height = (
                NATURE_LOOKS["observed"],
                observed.upper[_position(observed, level.delta)],
            )
            flat = ax.plot([0, 1], [height] * 2, color=look.color, linestyle=look.dashes)
            entries.append((flat[0], "observed, in-sample"))
        if (own := comparison.distribution.awareness) is not None and 0 < own < 1:
            upright = ax.axvline(own, color=GREY, linestyle=OWN.dashes, linewidth=stroke(0.5))
            entries.append((upright, _own_name(own)))
        ax.set_xlim(-0.03, 1.03)
        ax.set_ylim(*fitted_range(ax.dataLim.y0, ax.dataLim.y1, headroom=0.05))
        across = f"Nature's awareness, at {level_name(level.tau, level.delta)}"
        label_axes(ax, across, _objective(comparison.frontiers[0]))
        legend_below(ax, entries)
    return ax


def _fan_in(result: object, figure: str) -> tuple[Comparison, dict[float, Frontier]]:
    """The result's frontiers, and those that have an awareness, in its order."""
    comparison = comparison_in(result, figure)
    curves = [*sketch_of(result).fan, *comparison.frontiers]
    fan = {p: one for one in curves if (p := one.rules.nature.awareness) is not None}
    if len(fan) < 2:
        raise InputError(
            f"The {figure} figure needs frontiers at two or more values of Nature's awareness, "
            "where unaware is 0 and aware is 1. Solve for them together."
        )
    return comparison, dict(sorted(fan.items()))


def _position(curve: Frontier, delta: float | None) -> int:
    return level_position([(point.tau, point.delta) for point in curve.points], None, delta)


def _is_own(curve: Frontier) -> bool:
    own, share = curve.distribution.awareness, curve.rules.nature.awareness
    return own is not None and share is not None and abs(share - own) < 1e-9


def _own_name(share: float) -> str:
    return f"awareness of these rows, {share:.2f}"


def _shade(share: float) -> str:
    unaware, aware = (np.array(to_rgb(NATURE_LOOKS[end].color)) for end in ("unaware", "aware"))
    return to_hex(tuple(unaware + share * (aware - unaware)))


def _name_at_end(ax: Axes, axis: LevelAxis, curve: Frontier, name: str) -> None:
    end = axis.levels(curve)[-1], curve.upper[np.argmax(curve.delta)]
    ax.annotate(name, end, xytext=(3, 0), textcoords="offset points", va="center", size="small")


def _objective(curve: Frontier) -> str:
    return f"{inert(curve.minimize, 28)}, ε"

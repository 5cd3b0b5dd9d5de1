"""The frontier over the levels of two constraints, as contours."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from frontier.base.errors import InputError, one_of, option
from frontier.base.printing import rounded_up
from frontier.base.tolerances import EXACT
from frontier.display.phrases import bounds, joined
from frontier.display.result import Result
from frontier.display.several import Several
from frontier.display.style import (
    GREY,
    INK,
    PALE,
    Entry,
    characters,
    dot,
    drawing,
    inert,
    label_axes,
    legend_below,
    stroke,
)
from frontier.frontiers import phrases
from frontier.frontiers.drawing.selection import surfaces_in
from frontier.frontiers.result import Frontier
from frontier.frontiers.surface import Surface

MESH = 241  # places along each axis
FEWEST_CONTOURS, MOST_CONTOURS = 2, 7
FAR = 1e6  # stands for an infinite bound, so that a contour closes along its edge


def plot_surface(
    result: Result | Several[Frontier],
    *,
    ax: Axes | None = None,
    x: str | None = None,
    nature: str | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw the least ε over the levels of two constraints, as contours with their uncertainty.

    On and beyond a thick line, its ε can be guaranteed. Short of the thin line it cannot. The
    true contour lies in the band between them. Both are proved at every place, and neither is an
    interpolation that might be wrong.

    Parameters
    ----------
    result : Sweep, or a dict or list of frontiers
        One game, solved at several levels of one constraint in `also`.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    x : {"tau", "delta"}, optional
        The horizontal axis. By default, as the levels were given.
    nature : str, optional
        Which Nature, if the result has several.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    games = surfaces_in(result, nature)
    if len(games) > 1:
        raise InputError(
            f"These frontiers make {len(games)} surfaces: {joined(games)}. Choose a "
            f"{option('nature')}, or use save_figure, which gives each a panel."
        )
    (frontiers,) = games.values()
    surface, first = Surface.of(frontiers), frontiers[0]
    unit, horizontal = _horizontal(surface, first, x)
    sides = (np.linspace(side.min(), side.max(), MESH) for side in surface.places.T)
    mesh = np.stack(np.meshgrid(*sides), axis=-1)
    lower, upper = (
        bound(mesh.reshape(-1, 2)).reshape(MESH, MESH) for bound in (surface.lower, surface.upper)
    )
    plane = mesh[..., 0] / unit, mesh[..., 1]
    with drawing(ax, preset) as ax:
        label_axes(ax, horizontal, f"{inert(first.rules.names[1 + surface.varied[1]], 28)} level")
        is_sample = first.distribution.is_sample
        entries = _contours(ax, plane, lower, upper, is_sample) + _regions(ax, plane, lower, upper)
        places = surface.places / [unit, 1]
        (dots,) = ax.plot(*places.T, ".", color=GREY, ms=dot(0.35), clip_on=False, label="solved")
        widths = [point.upper - point.lower for point in surface.points if point.upper < np.inf]
        widest = max(widths, default=np.inf)
        met = "until the bounds meet" if is_sample else "exactly"
        solved = met if widest <= EXACT else f"to within {rounded_up(widest, 3)}"
        entries.append((dots, f"solved {solved}" if widths else "solved"))
        title = f"least {inert(first.minimize, 28)} ε, {phrases.nature_name(first)} Nature"
        title += ", in-sample" * is_sample
        title = fill(title, characters(ax), break_on_hyphens=False)
        legend_below(ax, entries, title)
    return ax


def _horizontal(surface: Surface, first: Frontier, x: str | None) -> tuple[float, str]:
    """The level that is 1 on the axis, and its label."""
    name, tv = inert(first.rules.names[1 + surface.varied[0]], 28), first.distribution.tv
    has_tau = surface.varied[0] == 0 and first.points[0].tau is not None and tv >= EXACT
    if x is None:
        x = first.held_fixed if has_tau else "delta"
    if one_of(x, ("tau", "delta"), "horizontal axis") == "delta":
        return 1.0, f"{name} level, δ"
    if not has_tau:
        raise InputError(f"This surface has no axis of τ. Use {option('x', 'delta')}.")
    return tv, f"{name} level, τ = δ/TV"


def _heights(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Round values of ε, far enough apart that their bands seldom overlap."""
    is_known = np.isfinite(upper)
    known = upper[is_known] if is_known.any() else lower[np.isfinite(lower)]
    if not known.size or np.ptp(known) <= EXACT:
        return np.empty(0)
    width = np.median(upper[is_known] - lower[is_known]) if is_known.any() else 0
    count = np.clip(np.ptp(known) / max(width, EXACT), FEWEST_CONTOURS + 1, MOST_CONTOURS + 1)
    locator = MaxNLocator(int(count), steps=[1, 2, 5, 10], min_n_ticks=FEWEST_CONTOURS)
    ticks = np.asarray(locator.tick_values(known.min(), known.max()))
    return ticks[(ticks > known.min() + EXACT) & (ticks < known.max() - EXACT)]


def _contours(
    ax: Axes, plane: tuple[Any, Any], lower: np.ndarray, upper: np.ndarray, is_sample: bool
) -> list[Entry]:
    heights, is_known = _heights(lower, upper), np.isfinite(upper)
    if not len(heights):
        if is_known.any():
            flat = f"ε = {bounds(lower[is_known].min(), upper[is_known].max())}"
            ax.text(0.95, 0.9, f"{flat} throughout", ha="right", va="top", transform=ax.transAxes)
        return []
    colors = colormaps["viridis"](np.linspace(0.65, 0, len(heights)))
    floor, ceiling = np.minimum(lower, FAR), np.minimum(upper, FAR)
    unshaded = ~is_known if is_known.any() else np.isinf(lower)  # every band would cover it
    for height, color in zip(heights, colors, strict=True):
        inside = np.ma.masked_where(unshaded, np.maximum(floor - height, height - ceiling))
        ax.contourf(*plane, inside, [-2 * FAR, 0], colors=[to_rgba(color, 0.2)])
    style: dict[str, Any] = {"levels": heights, "colors": colors}
    thin = ax.contour(*plane, np.ma.masked_where(unshaded, lower), linewidths=stroke(0.3), **style)
    thick = ax.contour(*plane, np.ma.masked_invalid(upper), linewidths=stroke(0.9), **style)
    thin.set_label("_lower bound")
    thick.set_label("_upper bound")
    _label(ax, thick if is_known.any() else thin)
    band = Patch(color=to_rgba(colors[len(colors) // 2], 0.2), linewidth=0)
    claim, whose = ("reached", "sample's") if is_sample else ("guaranteed", "true")
    return [
        (Line2D([], [], color=INK, linewidth=stroke(0.9)), f"ε is {claim} from here"),
        (band, f"where the {whose} contour lies"),
    ]


def _label(ax: Axes, contours: Any) -> None:
    """Halfway along each line, where matplotlib's own labels would often leave the axes."""
    halo = [withStroke(linewidth=stroke(1.8), foreground="white")]
    for height, pieces in zip(contours.levels, contours.allsegs, strict=True):
        if len(line := max(pieces, key=len, default=np.empty(0))):
            x, y = line[len(line) // 2]
            ax.text(
                x, y, f"{height:.4g}", ha="center", va="center", size="small", path_effects=halo
            )


def _regions(ax: Axes, plane: tuple[Any, Any], lower: np.ndarray, upper: np.ndarray) -> list[Entry]:
    entries: list[Entry] = []
    for name, region, face, hatch in (
        ("no upper bound proved", np.isinf(upper) & np.isfinite(lower), "none", "////"),
        ("infeasible", np.isinf(lower), PALE, "xxxx"),
    ):
        if region.any():
            area = ax.contourf(*plane, region, [0.5, 1.5], colors=[face], hatches=[hatch])
            area.set(label=name, edgecolor=GREY, linewidth=0)
            entries.append((Patch(facecolor=face, edgecolor=GREY, hatch=hatch, linewidth=0), name))
    return entries

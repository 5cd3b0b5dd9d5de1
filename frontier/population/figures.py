"""The figure of Q: each group's law over the contexts."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.base.errors import InputError
from frontier.display.drawings import Drawing, drawings_of
from frontier.display.style import (
    LOOKS,
    PALE,
    Entry,
    drawing,
    label_axes,
    legend_below,
)
from frontier.display.subjects import by_subject
from frontier.population.context_axis import (
    ContextAxis,
    draw_markers,
    draw_others,
    draw_steps,
    named_groups,
)
from frontier.population.distribution import Distribution
from frontier.population.sampling import furthest_pair


@by_subject("figures")
def law_of(result: object) -> Distribution:
    if not isinstance(result, Distribution):
        raise InputError(f"The laws figure needs Q, and this {type(result).__name__} has none.")
    return result


def plot_laws(result: Any, *, ax: Axes | None = None, preset: str | None = None) -> Axes:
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
    Q = law_of(result)
    pair = furthest_pair(Q.conditionals)
    axis = ContextAxis.of(Q, pair)
    # A pool's mass may be too small to move its edge, and then it has no area to show.
    widths = np.diff(axis.edges)[:, None]
    heights = axis.sums(Q.conditionals) / np.where(widths > 0, widths, 1)
    with drawing(ax, preset) as ax:
        names = named_groups(Q.groups, pair)
        marked = [s for s in names if s not in pair] if axis.is_named else []
        places = dict(zip(marked, axis.side_by_side(len(marked)), strict=True))
        entries: list[Entry] = []
        for (s, name), look in zip(names.items(), LOOKS, strict=False):
            if s in places:
                entries.append(draw_markers(ax, places[s], heights[:, s], look, 0.65, name))
            else:
                entries.append(
                    draw_steps(ax, axis, heights[:, s], look, 1 if s in pair else 0.45, name)
                )
        if others := [s for s in range(len(Q.groups)) if s not in names]:
            entries.append(draw_others(ax, axis, heights[:, others], "group"))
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


LAWS = Drawing("laws", plot_laws)


@drawings_of.register
def _drawings(_: Distribution) -> list[Drawing]:
    return [LAWS]

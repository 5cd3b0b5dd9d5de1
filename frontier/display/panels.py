"""Several results side by side, each in a panel under its name."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from frontier.base.errors import InputError
from frontier.display.style import (
    Entry,
    Preset,
    characters,
    fitted_legend,
    gathered_legends,
    keep_fonts,
    legend_below,
    told_apart,
)

MOST_PANELS = 12
NARROWEST = 14  # font sizes
Legends = dict[Axes, tuple[Sequence[Entry], str | None]]


def draw_panels(
    figure: Figure, page: Preset, results: Mapping[str, Any], plot: Callable[..., Axes]
) -> None:
    """Panels of the same quantity share its scale, and one legend serves all if it can."""
    if len(results) > MOST_PANELS:
        raise InputError(f"A page holds {MOST_PANELS} panels, not {len(results):,}. Draw fewer.")
    em = page.font_size / 72
    rows = -(-len(results) // int(page.width / em / NARROWEST))
    columns = -(-len(results) // rows)
    height = min(page.height, 0.8 * page.width / columns) + 1.5 * em
    figure.set_size_inches(page.width, rows * height)
    # About where the layout will put them, so that legends and ticks know their room.
    margin = em / page.width
    grid = figure.add_gridspec(rows, columns, left=4 * margin, right=1 - margin, wspace=0.2)
    axes = [figure.add_subplot(grid[at]) for at in range(len(results))]
    legends = _drawn(axes, results, plot)
    _share_heights(axes, columns)
    for ax, name in zip(axes, told_apart(list(results), (48, 96)), strict=True):
        line = characters(ax)
        ax.set_title(_wrapped(name, line), fontsize="medium", usetex=False)
        ax.set_xlabel(_wrapped(ax.get_xlabel(), line), linespacing=1.1)
    extra = 0.0
    if _is_shared(legends):
        entries = [entry for own, _ in legends.values() for entry in own]
        place = {"loc": "outside lower center", "title": next(iter(legends.values()))[1]}
        legend = fitted_legend(figure, entries, 0.98 * figure.bbox.width, **place)
        extra = legend.get_window_extent().height + em * figure.dpi
    else:
        for ax, (own, title) in legends.items():
            legend_below(ax, own, title)
    extra += sum(max(map(_depth, axes[at : at + columns])) for at in range(0, len(axes), columns))
    figure.set_figheight(round(rows * height + extra / figure.dpi, 2))
    grid.update(wspace=0.03, hspace=0.03)
    figure.set_layout_engine("constrained")


def _wrapped(text: str, line: int) -> str:
    """An equation stays on one line."""
    lines = fill(text.replace(" = ", "\0=\0"), line, break_on_hyphens=False, break_long_words=False)
    return lines.replace("\0", " ")


def _drawn(axes: list[Axes], results: Mapping[str, Any], plot: Callable[..., Axes]) -> Legends:
    legends: Legends = {}
    token = gathered_legends.set(legends)
    try:
        for ax, (name, result) in zip(axes, results.items(), strict=True):
            keep_fonts(ax)
            try:
                plot(result, ax=ax)
            except InputError as error:
                raise InputError(f"{name}: {error}") from error
    finally:
        gathered_legends.reset(token)
    return legends


def _share_heights(axes: list[Axes], columns: int) -> None:
    if len({(ax.get_ylabel(), ax.get_yscale()) for ax in axes}) > 1:
        return
    limits = np.array([ax.get_ylim() for ax in axes])
    for at, ax in enumerate(axes):
        ax.set_ylim(limits.min(), limits.max())
        if at % columns:
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)


def _is_shared(legends: Legends) -> bool:
    """One legend is true of all panels if each look has one text, and each text one look."""
    pairs = {(_look(handle), text) for own, _ in legends.values() for handle, text in own}
    own_pairs = [{(_look(handle), text) for handle, text in own} for own, _ in legends.values()]
    # Within a panel, two things may look alike to `_look`, or share a text.
    clashes = {
        (one, other)
        for one in pairs
        for other in pairs
        if (one[0] == other[0]) != (one[1] == other[1])
    }
    is_clear = all(any({*clash} <= own for own in own_pairs) for clash in clashes)
    return is_clear and len({title for _, title in legends.values()}) == 1


def _look(handle: Any) -> str:
    if isinstance(handle, tuple):
        return " ".join(map(_look, handle))
    traits = ("get_color", "get_facecolor", "get_edgecolor", "get_markerfacecolor")
    seen = [getattr(handle, trait)() for trait in traits if hasattr(handle, trait)]
    return f"{type(handle).__name__} {seen}"


def _depth(ax: Axes) -> float:
    """How far the axes' labels and legend reach below them, in pixels."""
    legend = ax.get_legend()
    lowest = legend.get_window_extent() if legend else ax.xaxis.get_tightbbox()
    return ax.bbox.y0 - lowest.y0 if lowest else 0.0

"""Several results side by side, each in a panel under its name."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator

from frontier.base.errors import InputError
from frontier.display.sharing import sharing
from frontier.display.style import (
    Entry,
    Preset,
    characters,
    em_width,
    fitted_legend,
    gathered_legends,
    keep_fonts,
    legend_below,
    told_apart,
)

MOST_PANELS = 12
ROOMY, NARROWEST = 14, 9  # a panel's width, in font sizes
FILLED = 0.4  # of a shared scale, the least that each panel's own range must take
Legends = dict[Axes, tuple[Sequence[Entry], str | None]]


def draw_panels(
    figure: Figure, page: Preset, results: Mapping[str, Any], plot: Callable[..., Axes]
) -> None:
    """What is true of all the panels is said once: the axes' labels, the scale and the legend."""
    if len(results) > MOST_PANELS:
        raise InputError(f"A page holds {MOST_PANELS} panels, not {len(results):,}. Draw fewer.")
    em = page.font_size / 72
    for narrowest in (NARROWEST, ROOMY):  # a squeezed panel has no room for a legend of its own
        lengths = row_lengths(len(results), page.width / em, narrowest)
        height = min(page.height, max(0.8 * page.width / lengths[0], 10 * em)) + 1.5 * em
        figure.clear()
        figure.set_size_inches(page.width, len(lengths) * height)
        rows = _rows(figure, lengths, margin=em / page.width)
        axes = [ax for row in rows for ax in row]
        with sharing():
            legends = _drawn(axes, results, plot)
        has_one_legend = _is_shared(legends)
        if has_one_legend or page.width / lengths[0] >= ROOMY * em:
            break
    _title(axes, list(results))
    if (vertical := _one_label(axes, Axes.get_ylabel)) is not None:
        _share_scale(rows)
        for ax in axes:
            ax.set_ylabel("")
    horizontal = _one_label(axes, Axes.get_xlabel) if has_one_legend else None
    for ax in axes:
        ax.set_xlabel("" if horizontal else _wrapped(ax.get_xlabel(), characters(ax)))
        _keep_ticks_apart(ax)
    if not has_one_legend:
        for ax, (own, title) in legends.items():
            legend_below(ax, own, title)
    depth = sum(max(map(_depth, row)) for row in rows) / figure.dpi
    _close(figure, len(rows) * height + depth, legends if has_one_legend else {}, horizontal, em)
    if vertical:
        middle = 1 - len(rows) * height / 2 / figure.get_figheight()
        lines = _wrapped(vertical, int(len(rows) * height / em / 0.47))
        figure.supylabel(lines, y=middle, fontsize="medium", usetex=False, ha="left", ma="center")


def row_lengths(panels: int, width: float, narrowest: float = NARROWEST) -> list[int]:
    """The panels in each row, for a page of `width` font sizes. Equal rows are worth a squeeze."""
    rows = -(-panels // int(width / ROOMY))
    for count in (rows, rows - 1):
        if count and panels % count == 0 and width * count / panels >= narrowest:
            return [panels // count] * count
    return [len(row) for row in np.array_split(range(panels), rows)]


def _rows(figure: Figure, lengths: list[int], margin: float) -> list[list[Axes]]:
    """Each row fills the page's width, so a short one leaves no hole."""
    # About where the layout will put them, so that legends and ticks know their room.
    place: dict[str, Any] = {"left": 4 * margin, "right": 1 - margin}
    if len(set(lengths)) == 1:
        grid = figure.add_gridspec(len(lengths), lengths[0], **place)
        return grid.subplots(squeeze=False).tolist()
    grid = figure.add_gridspec(len(lengths), **place)
    return [
        grid[row].subgridspec(1, length).subplots(squeeze=False)[0].tolist()
        for row, length in enumerate(lengths)
    ]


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


def _title(axes: list[Axes], names: list[str]) -> None:
    """Where the horizontal labels differ only in a closing remark, it joins the panel's name."""
    labels = [ax.get_xlabel().partition(" (") for ax in axes]
    moves = len({label for label, _, _ in labels}) == 1 and len(set(labels)) > 1
    for ax, name, (label, *remark) in zip(axes, told_apart(names, (48, 96)), labels, strict=True):
        if moves:
            ax.set_xlabel(label)
        title = name + "".join(remark) * moves
        ax.set_title(
            _wrapped(title, characters(ax)), fontsize="medium", usetex=False, linespacing=1.1
        )


def _wrapped(text: str, line: int) -> str:
    """An equation stays on one line."""
    lines = fill(text.replace(" = ", "\0=\0"), line, break_on_hyphens=False, break_long_words=False)
    return lines.replace("\0", " ")


def _one_label(axes: list[Axes], label_of: Callable[[Axes], str]) -> str | None:
    first, *others = set(map(label_of, axes))
    return None if others or not first else first


def _share_scale(rows: list[list[Axes]]) -> None:
    """Unless a common scale would flatten one of the panels."""
    axes = [ax for row in rows for ax in row]
    limits = np.array([ax.get_ylim() for ax in axes])
    spans = np.log(limits) if axes[0].get_yscale() == "log" else limits
    if len(set(map(Axes.get_yscale, axes))) > 1 or np.diff(spans).min() < FILLED * np.ptp(spans):
        return
    for row in rows:
        for ax in row:
            ax.set_ylim(limits.min(), limits.max())
            ax.tick_params(labelleft=ax is row[0])


def _keep_ticks_apart(ax: Axes) -> None:
    """Take ticks away until their labels have a font size between them."""
    locator = ax.xaxis.get_major_locator()
    if not isinstance(locator, AutoLocator):
        return
    low, high = sorted(ax.get_xlim())
    for bins in range(6, 0, -1):
        locator.set_params(nbins=bins, min_n_ticks=2)
        ticks = [tick for tick in locator() if low <= tick <= high]
        longest = max(map(len, ax.xaxis.get_major_formatter().format_ticks(ticks)), default=0)
        steps = [(right - left) / (high - low) * em_width(ax) for left, right in pairwise(ticks)]
        if min(steps, default=np.inf) >= 0.5 * longest + 1:
            return


def _close(figure: Figure, height: float, legends: Legends, label: str | None, em: float) -> None:
    """Put the common label and legend under panels that take `height` inches."""
    foot = 0.0
    if legends:
        entries = [entry for own, _ in legends.values() for entry in own]
        place = {"loc": "lower center", "title": next(iter(legends.values()))[1]}
        legend = fitted_legend(figure, entries, 0.98 * figure.bbox.width, **place)
        foot = legend.get_window_extent().height / figure.dpi + em
    total = round(height + foot + 1.3 * em * bool(label), 2)
    if label:
        figure.supxlabel(label, y=foot / total, fontsize="medium", usetex=False)
    figure.set_figheight(total)
    rect = (0, 1 - height / total, 1, height / total)
    figure.set_layout_engine("constrained", rect=rect, wspace=0.05, hspace=0.03)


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

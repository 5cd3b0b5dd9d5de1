"""An audit's figures: the gaps with their intervals, the groups, and their curves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from frontier.auditing.compared import GAPS
from frontier.auditing.distributions import GRID
from frontier.auditing.result import Audit
from frontier.auditing.tables import binning_of
from frontier.base.errors import InputError, option
from frontier.base.labels import label_text
from frontier.display.several import Several, named
from frontier.display.style import (
    GREY,
    LOOKS,
    Entry,
    Look,
    dot,
    drawing,
    em_width,
    keep_fonts,
    label_axes,
    legend_below,
    make_room,
    name_rows,
    stroke,
    told_apart,
)
from frontier.frontiers.phrases import unlike_bins
from frontier.game.criteria import DISTRIBUTION_PARITY

OVERLAID = {"reliability": 3, "distributions": 6}  # groups; with more, each has a panel
MOST_GROUPS = 48
PANEL = 7.5  # the least width of one, in font sizes
_QUANTITIES = {
    "forecasts": "mean forecast",
    "regression": "mean prediction",
    "classes": "share given the class",
}
FOUR_FIFTHS, _RULE = 0.8, "four-fifths of the largest"


def plot_gaps(
    result: Audit | Several[Audit], *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw each gap between groups, with its 95% interval and its ratio.

    For regression it draws distribution parity alone, since the other gaps have units.

    Parameters
    ----------
    result : Audit, or a dict or list of them
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    audits = _audits(result, "gaps")
    names = [name for name in GAPS if any(name in _drawn_gaps(a) for a in audits.values())]
    if not names:
        reason = next(iter(audits.values())).undefined.get("demographic-parity", "audit again")
        raise InputError(f"This audit has no gap with an interval: {reason}.")
    with drawing(ax, preset) as ax:
        entries = []
        for text, audit, look, shift in _models(audits):
            own = [name for name in names if name in _drawn_gaps(audit)]
            heights = [names.index(name) + shift for name in own]
            figures = [(audit.violations[name], *(audit.intervals[name] or ())) for name in own]
            entries.append(_whiskers(ax, heights, figures, look, text))
            for name, height in zip(own, heights, strict=True):
                _at_right(ax, height, audit.ratios.get(name))
        _rows(ax, names, len(audits), "gap, with its 95% interval")
        ax.set_xlim(left=0)
        if len(audits) > 1:
            legend_below(ax, entries)
    return ax


def _drawn_gaps(audit: Audit) -> list[str]:
    names = [DISTRIBUTION_PARITY] if audit.task == "regression" else GAPS
    return [name for name in names if audit.intervals.get(name)]


def plot_groups(
    result: Audit | Several[Audit], *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw each group's mean forecast with its 95% interval, and four-fifths of the largest.

    For classes, it draws the share of each group that is given each class.

    Parameters
    ----------
    result : Audit, or a dict or list of them
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    audits = _audits(result, "groups")
    groups, task = _groups(audits), _one_task(audits)
    classes = [*dict.fromkeys(label for audit in audits.values() for label in audit.classes)]
    rows = [(label, group) for label in classes or [None] for group in groups]
    if len(rows) > MOST_GROUPS:
        raise InputError(
            f"This figure holds {MOST_GROUPS} pairs of a class and a group, not {len(rows)}."
        )
    with drawing(ax, preset) as ax:
        entries: list[Entry] = []
        for text, audit, look, shift in _models(audits):
            for label, means in _means_by_class(audit).items():
                heights = [rows.index((label, group)) + shift for group in audit.by_group]
                marks, _ = _whiskers(ax, heights, means, look, text)
                largest, has_ratio = means[:, 0].max(), means[:, 0].min() >= 0
                for height, mean in zip(heights, means[:, 0], strict=True):
                    _at_right(ax, height, mean / largest if largest and has_ratio else None)
            if task != "forecasts":
                entries += [(marks, text)] * (len(audits) > 1)
                continue
            line = ax.axvline(FOUR_FIFTHS * largest, color=look.color, lw=stroke(0.45), zorder=1)
            line.set_linestyle(look.dashes if len(audits) > 1 else "--")
            entries.append(((marks, line), text) if len(audits) > 1 else (line, _RULE))
        decides = all(audit.threshold is not None for audit in audits.values())
        quantity = "share with decision 1" if decides else _QUANTITIES[task]
        texts = [": ".join(map(label_text, row if classes else row[1:])) for row in rows]
        names = told_apart(texts, (int(em_width(ax)), 48))
        _rows(ax, names, len(audits), f"{quantity}, with its 95% interval")
        if entries:
            has_lines = len(audits) > 1 and task == "forecasts"
            legend_below(ax, entries, f"lines: {_RULE}" if has_lines else None)
    return ax


def _means_by_class(audit: Audit) -> dict[Any, np.ndarray]:
    """As (groups, 3): each mean with its bounds. They are under None if there are no classes."""
    if audit.classes:
        shares = np.array([list(map(astuple, own)) for own in audit.class_shares.values()])
        return dict(zip(audit.classes, shares.swapaxes(0, 1), strict=True))
    keys = ("mean_forecast", "mean_forecast_low", "mean_forecast_high")
    return {None: np.array([[*map(own.get, keys)] for own in audit.by_group.values()], float)}


def _one_task(audits: dict[str, Audit]) -> str:
    task, *others = dict.fromkeys(audit.task for audit in audits.values())
    if others:
        raise InputError(f"Audits of {task} and of {others[0]} share no axis. Draw them apart.")
    return task


def _audits(result: object, figure: str) -> dict[str, Audit]:
    audits: dict[str, Any] = named(result) or {getattr(result, "name", ""): result}
    for other in (one for one in audits.values() if not isinstance(one, Audit)):
        raise InputError(f"The {figure} figure needs an audit, not a {type(other).__name__}.")
    if len(audits) > len(LOOKS):
        raise InputError(f"This figure tells {len(LOOKS)} models apart, not {len(audits):,}.")
    return audits


def _groups(audits: dict[str, Audit]) -> list[Any]:
    groups = list(dict.fromkeys(group for audit in audits.values() for group in audit.by_group))
    if len(groups) > MOST_GROUPS:
        raise InputError(
            f"This figure holds {MOST_GROUPS} groups, not {len(groups)}. Audit some of them with "
            f"{option('only_group')}."
        )
    return groups


def _models(audits: dict[str, Audit]) -> Iterator[tuple[str, Audit, Look, float]]:
    """Each one's text and look, and how far it stands from the middle of a row."""
    shifts = (np.arange(len(audits)) - (len(audits) - 1) / 2) / (len(audits) + 0.6)
    return zip(told_apart(list(audits), (28, 48)), audits.values(), LOOKS, shifts, strict=False)


def _whiskers(ax: Axes, heights: Sequence[float], figures: Any, look: Look, text: str) -> Entry:
    middle, low, high = np.array(figures, float).reshape(-1, 3).T
    ax.hlines(heights, low, high, color=look.color, linewidth=stroke(0.8))
    (marks,) = ax.plot(middle, heights, look.marker, color=look.color, ms=dot(0.8), label=text)
    marks.set_clip_on(False)
    return marks, text


def _at_right(ax: Axes, height: float, ratio: float | None) -> None:
    # Rounded down, so that a ratio which fails the four-fifths rule never reads 0.80.
    text = "–" if ratio is None else f"{np.floor(100 * ratio + 1e-9) / 100:.2f}"
    _in_margin(ax, text, (1, height), ax.get_yaxis_transform(), "center")


def _in_margin(ax: Axes, text: str, place: tuple[float, float], coordinates: Any, va: str) -> None:
    offset: dict[str, Any] = {"xytext": (0.8, 0), "textcoords": "offset fontsize"}
    ax.annotate(text, place, xycoords=coordinates, va=va, fontsize="small", **offset)


def _rows(ax: Axes, names: Sequence[str], models: int, horizontal: str) -> None:
    make_room(ax, len(names) * (0.4 + 0.9 * models) + 2)
    name_rows(ax, names)
    if ax.dataLim.x0 >= 0:
        ax.set_xlim(left=max(ax.get_xlim()[0], 0))
    label_axes(ax, horizontal, "")
    _in_margin(ax, "ratio", (1, 1), ax.transAxes, "bottom")


def plot_reliability(
    result: Audit | Several[Audit], *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw each group's outcome rate in each calibration bin, against its mean forecast there.

    Up to three groups of one model share the axes. Otherwise each group has a panel within them.

    Parameters
    ----------
    result : Audit, or a dict or list of them
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    audits = _audits(result, "reliability")
    for name, audit in audits.items():
        if not audit.reliability:
            reason = audit.undefined.get("reliability", "audit again")
            raise InputError(f"The audit of {name!r} has no reliability diagram: {reason}.")
    groups, is_unlike = _groups(audits), unlike_bins(map(binning_of, audits.values()))
    bins = [one for a in audits.values() for own in a.reliability.values() for one in own]
    reach = 1.2 * max(max(one.mean_forecast, one.outcome_rate) for one in bins)
    reach = reach if 0 < reach < 0.6 else 1.0
    with drawing(ax, preset) as ax:
        panels, entries = _curves(ax, audits, groups, _reliability, OVERLAID["reliability"])
        for panel in panels:
            (diagonal,) = panel.plot([0, 1], [0, 1], color=GREY, linewidth=stroke(0.35), zorder=1)
            panel.set(xlim=(-0.03 * reach, 1.03 * reach), ylim=(-0.03 * reach, 1.03 * reach))
        label_axes(ax, "mean forecast in a bin", "outcome rate, with its 95% interval")
        title = "the models' bins differ" if is_unlike else None
        legend_below(ax, [*entries, (diagonal, "calibrated")], title)
    return ax


def plot_distributions(
    result: Audit | Several[Audit], *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw each group's share at or under each threshold. The widest gap is distribution parity.

    Up to six groups of one model share the axes. Otherwise each group has a panel within them.

    Parameters
    ----------
    result : Audit, or a dict or list of them
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    audits = _audits(result, "distributions")
    for name, audit in audits.items():
        if not audit.distributions:
            reason = "classes have no order" if audit.classes else "audit again"
            raise InputError(f"The audit of {name!r} has no distributions: {reason}.")
    groups, task = _groups(audits), _one_task(audits)
    with drawing(ax, preset) as ax:
        panels, entries = _curves(ax, audits, groups, _distribution, OVERLAID["distributions"])
        ends = [f(panel.get_xlim()[at] for panel in panels) for at, f in enumerate((min, max))]
        for panel in panels:
            panel.set(xlim=ends, ylim=(-0.03, 1.03))
            if panel is not ax and np.abs(ends).max() >= 1000:  # so that the ticks stay apart
                panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        quantity = "prediction" if task == "regression" else "forecast"
        label_axes(ax, quantity, "share up to it, with its 95% interval")
        legend_below(ax, entries)
    return ax


def _distribution(ax: Axes, audit: Audit, group: Any, look: Look, text: str, size: float) -> Entry:
    shares, low, high = np.array([(0, 0, 0), *map(astuple, audit.distributions[group])]).T
    places = [audit.thresholds[0], *audit.thresholds]
    has_every_value = len(audit.thresholds) < GRID / 2
    step: Any = "post" if has_every_value else None
    ax.fill_between(places, low, high, step=step, color=look.color, alpha=0.18, linewidth=0)
    (line,) = ax.plot(places, shares, color=look.color, linestyle=look.dashes, label=text)
    line.set(linewidth=stroke(size), drawstyle="steps-post" if has_every_value else "default")
    return line, text


def _curves(
    ax: Axes, audits: dict[str, Audit], groups: list[Any], draw: Callable[..., Entry], overlaid: int
) -> tuple[list[Axes], list[Entry]]:
    """Draw a curve for each model and group. Return the axes that hold them, and their legend."""
    texts = told_apart(list(map(label_text, groups)), (36, 48))
    if len(audits) == 1 and len(groups) <= overlaid:
        (audit,) = audits.values()
        return [ax], [draw(ax, audit, *own, 0.8) for own in zip(groups, LOOKS, texts, strict=False)]
    panels = _panels(ax, texts)
    return panels, [
        draw(panels[groups.index(group)], audit, group, look, text, 0.6)
        for text, audit, look, _ in _models(audits)
        for group in audit.by_group
    ]


def _reliability(ax: Axes, audit: Audit, group: Any, look: Look, text: str, size: float) -> Entry:
    bins = audit.reliability[group]
    forecasts, rates, low, high = zip(
        *((one.mean_forecast, one.outcome_rate, one.low, one.high) for one in bins), strict=True
    )
    ax.vlines(forecasts, low, high, color=look.color, linewidth=stroke(0.6 * size), alpha=0.45)
    (line,) = ax.plot(forecasts, rates, color=look.color, linestyle=look.dashes, label=text)
    line.set(marker=look.marker, markersize=dot(size), linewidth=stroke(size))
    return line, text


def _wrapped(title: str, line: int) -> str:
    """An intersection is broken between its parts."""
    first, ampersand, rest = title.partition(" & ")
    parts = [first, f"& {rest}"] if ampersand and len(title) > line else [title]
    return "\n".join(fill(part, line, break_on_hyphens=False) for part in parts)


def _panels(ax: Axes, titles: Sequence[str]) -> list[Axes]:
    """A grid of axes within `ax`, which keeps only its labels."""
    most = max(min(int(em_width(ax) / PANEL), 4 if len(titles) <= 16 else 6), 1)
    rows = -(-len(titles) // most)
    columns = -(-len(titles) // rows)
    width = em_width(ax) / columns  # this and the other lengths are in font sizes
    titles = [_wrapped(title, max(int(width / 0.43), 8)) for title in titles]
    heading = 0.9 + max(title.count("\n") + 1 for title in titles)
    make_room(ax, rows * (0.7 * width + heading) + 2)
    height = em_width(ax) * ax.bbox.height / ax.bbox.width / rows
    size = (1 - 0.09) / columns, max(1 - heading / height, 0.5) / rows
    ax.set(xticks=[], yticks=[], frame_on=False)
    panels = []
    for at, title in enumerate(titles):
        row, column = divmod(at, columns)
        panel = ax.inset_axes((column / (columns - 0.09), 1 - (row + 1) / rows, *size))
        keep_fonts(panel)
        panel.set_title(title, fontsize="small", pad=2, usetex=False)
        panel.locator_params(nbins=3, steps=[1, 2, 5, 10])
        panel.tick_params(labelleft=not column, labelbottom=at + columns >= len(titles))
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter("{x:g}")
        panels.append(panel)
    em = ax.bbox.width * 72 / ax.figure.dpi / em_width(ax)
    ax.xaxis.labelpad, ax.yaxis.labelpad = 2.1 * em, 3 * em
    return panels

"""An audit's figures with a curve for each group: reliability, and distributions."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from frontier.auditing.distributions import GRID
from frontier.auditing.drawn import audits_in, groups_in, looks_of, one_task
from frontier.auditing.result import Audit
from frontier.auditing.tables import binning_of
from frontier.base.errors import InputError
from frontier.base.labels import label_text
from frontier.display.several import Several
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
    stroke,
    told_apart,
)
from frontier.frontiers.phrases import unlike_bins

OVERLAID = {"reliability": 3, "distributions": 6}  # groups; with more, each has a panel
PANEL = 7.5  # the least width of one, in font sizes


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
    audits = audits_in(result, "reliability")
    for name, audit in audits.items():
        if not audit.reliability:
            reason = audit.undefined.get("reliability", "audit again")
            raise InputError(f"The audit of {name!r} has no reliability diagram: {reason}.")
    groups, is_unlike = groups_in(audits), unlike_bins(map(binning_of, audits.values()))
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
    audits = audits_in(result, "distributions")
    for name, audit in audits.items():
        if not audit.distributions:
            reason = "classes have no order" if audit.classes else "audit again"
            raise InputError(f"The audit of {name!r} has no distributions: {reason}.")
    groups, task = groups_in(audits), one_task(audits)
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
        for text, audit, look, _ in looks_of(audits)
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

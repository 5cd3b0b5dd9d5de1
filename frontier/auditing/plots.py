"""An audit's figures with a row for each interval: the gaps, and the groups."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.auditing.compared import GAPS
from frontier.auditing.drawn import MOST_GROUPS, audits_in, groups_in, looks_of, one_task
from frontier.auditing.result import Audit
from frontier.base.errors import InputError
from frontier.base.labels import label_text
from frontier.display.several import Several
from frontier.display.style import (
    Entry,
    Look,
    dot,
    drawing,
    em_width,
    label_axes,
    legend_below,
    make_room,
    name_rows,
    stroke,
    told_apart,
)
from frontier.game.criteria import DISTRIBUTION_PARITY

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
    audits = audits_in(result, "gaps")
    names = [name for name in GAPS if any(name in _drawn_gaps(a) for a in audits.values())]
    if not names:
        reason = next(iter(audits.values())).undefined.get("demographic-parity", "audit again")
        raise InputError(f"This audit has no gap with an interval: {reason}.")
    with drawing(ax, preset) as ax:
        entries = []
        for text, audit, look, shift in looks_of(audits):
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
    audits = audits_in(result, "groups")
    groups, task = groups_in(audits), one_task(audits)
    classes = [*dict.fromkeys(label for audit in audits.values() for label in audit.classes)]
    rows = [(label, group) for label in classes or [None] for group in groups]
    if len(rows) > MOST_GROUPS:
        raise InputError(
            f"This figure holds {MOST_GROUPS} pairs of a class and a group, not {len(rows)}."
        )
    with drawing(ax, preset) as ax:
        entries: list[Entry] = []
        for text, audit, look, shift in looks_of(audits):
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

"""The corrector over time: its gap, its accuracy, and how often the shield stepped in."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from frontier.base.errors import InputError, one_of, option
from frontier.corrector.history import bounded
from frontier.corrector.marks import marks_of
from frontier.corrector.result import Correction
from frontier.display.drawings import Drawing, drawings_of
from frontier.display.style import (
    GREY,
    INK,
    LOOKS,
    Entry,
    drawing,
    label_axes,
    legend_below,
    stroke,
)
from frontier.frontiers.drawing.sketch import Sketch, sketch_of

CORRECTED, MODEL, CHANCES = LOOKS[:3]
HEIGHTS = {"shield": 1.0, "loss": 1.5, "gap": 2.5}  # from the top
SETTLED = 0.1  # of the rounds; before this a few people throw the means about
HEADROOM = 1.15
_BOUNDS = {"": "proved bound", "recent_": "bound on recent", "chance_": "bound on chances"}


def plot_correction(
    result: Correction,
    *,
    ax: Axes | None = None,
    panel: str | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw the corrector's figures so far against the rounds, beside the model's.

    With a half-life, the recent figures are drawn over the overall ones.

    Parameters
    ----------
    result : Correction
        From `Corrector.status` or `correct`.
    ax : matplotlib Axes, optional
        Where to draw. With all three panels it keeps the gap, and gives up room for the others.
    panel : str, optional
        Draw only "gap", "loss" or "shield".
    preset : str, optional
        The page: "neurips", "icml" or "slides".

    Returns
    -------
    matplotlib Axes
    """
    if not isinstance(result, Correction):
        raise InputError(
            f"This figure needs the corrector's status, not a {type(result).__name__}."
        )
    if not result.rounds:
        raise InputError("The corrector has given no forecast yet, so there is nothing to draw.")
    records = result.to_records()
    paths = {name: np.array([row[name] for row in records], dtype=float) for name in records[0]}
    with drawing(ax, preset) as ax:
        panels = _stacked(ax) if panel is None else {one_of(panel, HEIGHTS, "panel"): ax}
        entries: list[Entry] = []
        if "gap" in panels:
            entries += _gap(panels["gap"], paths, result)
        if "loss" in panels:
            entries += _loss(panels["loss"], paths)
        if "shield" in panels:
            _shield(panels["shield"], paths)
        ax.set_xlim(0, result.rounds)
        ax.xaxis.set(
            major_locator=MaxNLocator(5, integer=True), major_formatter=EngFormatter(sep="")
        )
        label_axes(ax, "forecasts so far", ax.get_ylabel())
        if entries:
            legend_below(ax, entries)
    return ax


def _stacked(ax: Axes) -> dict[str, Axes]:
    """`ax` becomes the lowest of three panels in its own place."""
    place = ax.get_subplotspec()
    if place is None:
        raise InputError(f"Only a subplot can be split in three. Name one with {option('panel')}.")
    grid = place.subgridspec(len(HEIGHTS), 1, height_ratios=[*HEIGHTS.values()], hspace=0.12)
    ax.set_subplotspec(grid[-1])
    above = [ax.figure.add_subplot(grid[row], sharex=ax) for row in range(len(HEIGHTS) - 1)]
    for other in above:
        other.tick_params("both", **ax.yaxis.get_tick_params() | {"labelbottom": False})
    ax.figure.align_ylabels([*above, ax])
    return dict(zip(HEIGHTS, [*above, ax], strict=True))


def _curves(ax: Axes, paths: dict[str, np.ndarray], name: str) -> tuple[list[Entry], np.ndarray]:
    """The legend's entries, and the values that set the view."""
    curves = [(name, "corrected", CORRECTED), (f"model_{name}", "model", MODEL)]
    forgets = f"recent_{name}" in paths
    if forgets:
        curves = [(f"recent_{key}", f"{text}, recent", look) for key, text, look in curves] + [
            (key, f"{text}, overall", look) for key, text, look in curves
        ]
    entries = []
    for key, text, look in curves:
        is_behind = forgets and not key.startswith("recent_")
        (line,) = ax.plot(paths["rounds"], paths[key], label=text, zorder=2 - is_behind / 5)
        line.set(color=look.color, linestyle=look.dashes, linewidth=stroke(0.8))
        if is_behind:
            line.set(linewidth=stroke(0.5), alpha=0.45)
        entries.append((line, text))
    is_settled = paths["rounds"] >= SETTLED * paths["rounds"][-1]
    values = np.concatenate([paths[key][is_settled] for key, _, _ in curves])
    return entries, values[np.isfinite(values)]


def _gap(ax: Axes, paths: dict[str, np.ndarray], result: Correction) -> list[Entry]:
    entries, values = _curves(ax, paths, "gap")

    def add(path: np.ndarray, name: str, **style: Any) -> None:
        entries.append((ax.plot(paths["rounds"], path, label=name, **style)[0], name))

    if result.drawn:
        add(paths["chance_gap"], "corrected, chances", c=CHANCES.color, ls=CHANCES.dashes)
        ax.lines[-1].set_linewidth(stroke(0.6))
    level = ax.axhline(result.delta, c=GREY, lw=stroke(0.5), ls=":", zorder=1.5, label="δ")
    entries.append((level, "δ"))
    held = bounded(result.drawn > 0, result.half_life is not None)
    top, bounds = values.max(initial=result.delta), paths[f"{held}bound"]
    if np.isfinite(bounds).any():
        name = _BOUNDS[held] if result.guaranteed else "bound, until a group was late"
        top = max(top, min(np.nanmin(bounds), 2 * top))
        if bounds[-1] > HEADROOM * top:  # as when one group is tiny
            name += ", off the scale"
        add(bounds, name, c=INK, lw=stroke(0.4))
    ax.set_ylim(0, max(HEADROOM * top, 0.01))
    label_axes(ax, "", "parity gap")
    return entries


def _loss(ax: Axes, paths: dict[str, np.ndarray]) -> list[Entry]:
    entries, values = _curves(ax, paths, "loss")
    if len(values):
        margin = max(np.ptp(values) / 4, 0.002)
        ax.set_ylim(max(values.min() - margin, 0), values.max() + margin)
    else:
        ax.text(0.5, 0.5, "no outcomes", c=GREY, ha="center", va="center", transform=ax.transAxes)
    ax.yaxis.set_major_locator(MaxNLocator(3))
    label_axes(ax, "", "Brier")
    return entries


def _shield(ax: Axes, paths: dict[str, np.ndarray]) -> None:
    shares = paths["overruled"] / paths["rounds"]
    ax.plot(paths["rounds"], shares, c=CORRECTED.color, lw=stroke(0.8), label="shield stepped in")
    top = max(1.1 * shares.max(), 0.011)
    ax.set_ylim(-0.1 * top, top)
    ax.yaxis.set(major_locator=MaxNLocator(2, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    label_axes(ax, "", "shield")


CORRECTION = Drawing("correction", plot_correction, ("panel",))


@drawings_of.register
def _drawings(_: Correction) -> list[Drawing]:
    return [CORRECTION]


@sketch_of.register
def _sketch(result: Correction) -> Sketch:
    return Sketch(
        marks=partial(marks_of, result),
        role="model",
        delta=result.delta,
        remedy=f"Add it to another result's frontiers with {option('audits')}.",
    )

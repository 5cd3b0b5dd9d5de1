"""The figure of a post-processor's curve, and its marks on the frontiers'."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from frontier.base.errors import InputError, notify, option
from frontier.base.labels import label_text, listing
from frontier.display.drawings import Drawing, drawings_of
from frontier.display.style import (
    LOOKS,
    Entry,
    Look,
    dot,
    drawing,
    label_axes,
    legend_below,
    stroke,
)
from frontier.frontiers.drawing.sketch import Mark, Sketch, sketch_of
from frontier.frontiers.result import Comparison
from frontier.game.rules import Rules
from frontier.postprocessing.result import Curve, Tradeoff
from frontier.postprocessing.tables import objective_name, objective_of


def plot_tradeoff(result: Tradeoff, *, ax: Axes | None = None, preset: str | None = None) -> Axes:
    """Draw a post-processor's objective against its gap, beside the estimator alone.

    Bars reach 1.96 standard errors either side of a held-out gap.

    Parameters
    ----------
    result : Tradeoff
        From a post-processor's `tradeoff`.
    ax : matplotlib Axes, optional
    preset : str, optional
        The page: "neurips", "icml" or "slides".

    Returns
    -------
    matplotlib Axes
    """
    if not isinstance(result, Tradeoff):
        raise InputError(
            f"This figure needs a post-processor's tradeoff(), not a {type(result).__name__}."
        )
    with drawing(ax, preset) as ax:
        entries = _curve(ax, result, result.fitted, "fitted rows", LOOKS[0])
        if result.held_out is not None:
            entries += _curve(ax, result, result.held_out, "held-out rows", LOOKS[1])
        ax.set_xlim(left=0)
        label_axes(ax, f"{result.subject_to} gap", objective_name(result))
        legend_below(ax, entries)
    return ax


def _curve(ax: Axes, result: Tradeoff, curve: Curve, name: str, look: Look) -> list[Entry]:
    points = [curve.points[at] for at in np.argsort(result.delta)]
    gaps, values = [p.gap for p in points], [objective_of(result, p) for p in points]
    (line,) = ax.plot(gaps, values, marker=look.marker, ms=dot(0.6), lw=stroke(0.8), label=name)
    line.set(color=look.color, linestyle=look.dashes, clip_on=False)
    entries: list[Entry] = [(line, name)]
    if curve is result.held_out:
        errors = [1.96 * point.gap_error for point in points]
        bars = ax.errorbar(gaps, values, xerr=errors, fmt="none", ecolor=look.color, lw=stroke(0.3))
        entries.append((bars, "± 1.96 standard errors"))
    alone, place = f"estimator alone, {name}", (curve.model.gap, objective_of(result, curve.model))
    face = "none" if curve is result.held_out else look.color
    (mark,) = ax.plot(*place, "*", c=look.color, mfc=face, ms=dot(1.8), label=alone)
    return [*entries, (mark, alone)]


TRADEOFF = Drawing("tradeoff", plot_tradeoff)


@drawings_of.register
def _drawings(_: Tradeoff) -> list[Drawing]:
    return [TRADEOFF]


@sketch_of.register
def _sketch(result: Tradeoff) -> Sketch:
    return Sketch(
        marks=partial(_marks, result),
        role="model",
        remedy="Give a frontier with it, as in plot_frontiers([frontier, tradeoff]).",
    )


def _marks(result: Tradeoff, on: Comparison, name: str | None) -> list[Mark]:
    """Held-out figures if there are any, since those of the fitted rows flatter it."""
    rules, curve = on.frontiers[0].rules, result.held_out or result.fitted
    if mismatch := _mismatch(result, rules):
        raise InputError(f"This trade-off cannot go on the frontier's axes: {mismatch}")
    groups = on.distribution.groups
    if set(map(label_text, result.groups)) != set(map(label_text, groups)):
        notify(
            f"The trade-off has the groups {listing(result.groups)}, and the frontier "
            f"{listing(groups)}. Its place means little unless both are of the same data."
        )
    points = [curve.points[at] for at in np.argsort(result.delta)]
    rows = "fitted rows" if result.held_out is None else "held-out rows"
    is_loss = rules.names[0] == "loss"
    return [
        Mark(
            role="tradeoff",
            name=name or f"post-processor, {rows}",
            nature="observed",
            delta=np.array([point.gap for point in points]),
            epsilon=np.array([point.loss if is_loss else point.calibration for point in points]),
        )
    ]


def _mismatch(result: Tradeoff, rules: Rules) -> str | None:
    objective, constraint = rules.names[:2]
    if result.task != "forecasts":
        return f"a frontier is about two classes, and its task is {result.task}. Use its plot()."
    if result.strata:
        return "its gap is within strata, and the frontier's is over everyone. Use its plot()."
    if constraint != result.subject_to:
        return (
            f"its gap is of {result.subject_to}, and the frontier's of {constraint}. Give both the "
            f"same {option('subject_to')}."
        )
    if objective not in ("loss", "group-calibration"):
        return f"it does not measure {objective}. Solve with {option('minimize', 'loss')}."
    if objective != "loss" and result.actions != tuple(np.sort(rules.forecasts).tolist()):
        return (
            f"{objective} is measured at each action, and its actions are not the frontier's. Give "
            f"both the same {option('actions')}, or solve with {option('minimize', 'loss')}."
        )
    return None

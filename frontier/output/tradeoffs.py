"""The table and the figure of a post-processor's curve."""

import numpy as np
from matplotlib.axes import Axes

from frontier.analysis.tradeoff import Curve, Measured, Tradeoff
from frontier.errors import InputError
from frontier.output.formats import Table
from frontier.output.phrases import counted, number
from frontier.output.style import LOOKS, Entry, Look, dot, drawing, label_axes, legend_below, stroke


def tradeoff_tables(result: Tradeoff) -> list[Table]:
    curves = [result.fitted] if result.held_out is None else [result.fitted, result.held_out]
    objective = _objective_name(result)
    columns = ["δ", "gap", objective]
    if result.held_out is not None:
        columns += ["held-out gap", f"held-out {objective}"]
    names = [number(delta) + "*" * (delta == result.chosen) for delta in result.delta.tolist()]
    lines = zip(*([*curve.points, curve.model] for curve in curves), strict=True)
    rows = [
        [name, *(number(x) for point in points for x in (point.gap, _objective(result, point)))]
        for name, points in zip([*names, "model"], lines, strict=True)
    ]
    seen = "seen" if result.sees_group else "unseen"
    title = f"Post-processed for least {result.minimize}, with {result.subject_to} ≤ δ"
    errors = [f"{max(point.gap_error for point in curve.points):.4f}" for curve in curves]
    notes = [
        f"{counted(len(result.groups), 'group')}, {seen}. The last row is the estimator alone."
        + " * marks the post-processor's own δ." * (result.chosen in result.delta),
        f"The first figures are on the {counted(result.fitted.rows, 'row')} that tuned the "
        f"forecasts, which flatter them. The gap's standard error there is up to {errors[0]}.",
    ]
    if result.held_out is not None:
        notes.append(f"On the {result.held_out.rows:,} held-out rows it is up to {errors[1]}.")
    return [Table(title, columns, rows, notes)]


def plot_tradeoff(result: Tradeoff, *, ax: Axes | None = None, preset: str | None = None) -> Axes:
    """Draw a post-processor's objective against its gap, beside the estimator alone.

    Bars reach one standard error either side of a held-out gap.

    Parameters
    ----------
    result : Tradeoff
        From `PostProcessor.tradeoff`.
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
        label_axes(ax, f"{result.subject_to} gap", _objective_name(result))
        legend_below(ax, entries)
    return ax


def _curve(ax: Axes, result: Tradeoff, curve: Curve, name: str, look: Look) -> list[Entry]:
    points = [curve.points[at] for at in np.argsort(result.delta)]
    gaps, values = [p.gap for p in points], [_objective(result, p) for p in points]
    (line,) = ax.plot(gaps, values, marker=look.marker, ms=dot(0.6), lw=stroke(0.8), label=name)
    line.set(color=look.color, linestyle=look.dashes, clip_on=False)
    if curve is result.held_out:
        errors = [point.gap_error for point in points]
        ax.errorbar(gaps, values, xerr=errors, fmt="none", ecolor=look.color, lw=stroke(0.3))
    alone, place = f"estimator alone, {name}", (curve.model.gap, _objective(result, curve.model))
    (mark,) = ax.plot(*place, "*", c=look.color, mfc="none", ms=dot(1.8), label=alone)
    return [(line, name), (mark, alone)]


def _objective(result: Tradeoff, point: Measured) -> float:
    is_loss = result.minimize == "loss"
    return point.loss if is_loss or point.calibration is None else point.calibration


def _objective_name(result: Tradeoff) -> str:
    if result.minimize != "loss":
        return result.minimize
    return "error rate" if result.actions == (0, 1) else "Brier score"

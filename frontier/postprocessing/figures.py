"""The figure of a post-processor's curve."""

import numpy as np
from matplotlib.axes import Axes

from frontier.base.errors import InputError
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
from frontier.postprocessing.result import Curve, Tradeoff
from frontier.postprocessing.tables import objective_name, objective_of


def plot_tradeoff(result: Tradeoff, *, ax: Axes | None = None, preset: str | None = None) -> Axes:
    """Draw a post-processor's objective against its gap, beside the estimator alone.

    Bars reach 1.96 standard errors either side of a held-out gap.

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

"""A report's figures: the frontiers', the learner's, and what parity costs in accuracy."""

import numpy as np
from matplotlib.axes import Axes

from frontier.base.errors import InputError
from frontier.display.drawings import Drawing, drawings_of
from frontier.display.several import Several, named
from frontier.display.style import (
    NATURE_LOOKS,
    Entry,
    dot,
    drawing,
    label_axes,
    legend_below,
    look_at,
    stroke,
    told_apart,
)
from frontier.frontiers.drawing.sketch import Mark, Sketch, sketch_of
from frontier.frontiers.figures import OF_FRONTIERS
from frontier.frontiers.result import Comparison, Frontier
from frontier.learning.confirmations import Confirmation
from frontier.learning.figures import OF_RUNS, run_marks
from frontier.learning.selection import confirmations_of
from frontier.reporting.accuracy import constant_loss, costs
from frontier.reporting.result import Report


def plot_accuracy(
    result: Report | Several[Report], *, ax: Axes | None = None, preset: str | None = None
) -> Axes:
    """Draw how much each level of parity adds to the least Brier score, in-sample.

    Parameters
    ----------
    result : Report, or a dict or list of them
        Of data with outcomes. Several are overlaid, under the dict's keys.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    several = named(result)
    reports = several or {"": result}
    curves = [_losses(report) for report in reports.values()]
    with drawing(ax, preset) as ax:
        entries: list[Entry] = []
        for at, name in enumerate(told_apart(list(reports), (36, 60))):
            look, losses = look_at(at) if several else NATURE_LOOKS["observed"], curves[at]
            lower, upper = np.array([(cost.lower, cost.upper) for cost in costs(losses)]).T
            text = f"{name}{': ' * bool(name)}least {losses.upper[-1]:.4f} with no constraint"
            text += f", {constant_loss(losses):.4f} if constant" * (not several)
            (line,) = ax.plot(losses.delta, upper, color=look.color, ls=look.dashes, label=text)
            line.set(marker=look.marker, markersize=dot(0.55), linewidth=stroke(0.9))
            ax.vlines(losses.delta, lower, upper, color=look.color, linewidth=stroke(0.6))
            entries.append((line, text))
        ax.margins(x=0.02)
        label_axes(ax, "demographic-parity level, δ", "added Brier score, in-sample")
        legend_below(ax, entries)
    return ax


def _losses(result: object) -> Frontier:
    if not isinstance(result, Report) or result.accuracy is None:
        raise InputError(
            "The accuracy figure needs a report on data whose outcomes are 0 and 1. For a result "
            "of solve, minimize the loss against the observed Nature and draw its frontier."
        )
    return result.accuracy


ACCURACY = Drawing("accuracy", plot_accuracy, overlays=True)


@drawings_of.register
def _drawings(_: Report) -> list[Drawing]:
    return [*OF_FRONTIERS, *OF_RUNS, ACCURACY]


@confirmations_of.register
def _confirmations(report: Report) -> tuple[Confirmation, ...]:
    return report.confirmations


@sketch_of.register
def _sketch(report: Report) -> Sketch:
    def marks(on: Comparison, _: str | None) -> list[Mark]:
        return [
            mark
            for one in report.confirmations
            if one.nature in on
            for mark in run_marks(one.simulation, on, is_held_off=one.aim == "inside")
        ]

    return Sketch(curves={"": report}, fan=report.fan.frontiers if report.fan else (), marks=marks)

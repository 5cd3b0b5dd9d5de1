"""Runs of the learner and audited models, marked among the frontiers."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.analysis.auditing import Audit
from frontier.analysis.simulation import Simulation
from frontier.data.labels import label_text, listing
from frontier.errors import InputError, notify
from frontier.output import phrases
from frontier.output.level_axis import LevelAxis
from frontier.output.style import (
    GREY,
    INK,
    Entry,
    dot,
    inert,
    stroke,
)


def mark_run(
    ax: Axes,
    axis: LevelAxis,
    simulation: Simulation,
    inside: bool,
    name: str = "learner's end point",
    marker: str = "o",
) -> list[Entry]:
    first, target = axis.first, simulation.target
    if simulation.criteria != first.rules.names:
        raise InputError(
            f"These runs measure {phrases.joined(simulation.criteria)}, and the frontier "
            f"{phrases.joined(first.rules.names)}. Simulate with the frontier's criteria."
        )
    aimed = axis.places(simulation.nature, np.array([target["delta"]], float), target["tau"])
    ends = axis.places(simulation.nature, simulation.delta, target["tau"])
    if not inside:
        return [(marks_at(ax, ends, simulation.epsilon, marker, "white", 1.15, name), name)]
    heights = np.array([target["epsilon"], simulation.epsilon[0]], float)
    ax.plot([aimed[0], ends[0]], heights, color=GREY, linewidth=stroke(0.35), zorder=2)
    target_name, end_name = "target set inside", "its end point"
    return [
        (marks_at(ax, aimed, heights[:1], "_", GREY, 1.0, target_name), target_name),
        (marks_at(ax, ends, heights[1:], "x", INK, 0.6, end_name), end_name),
    ]


def mark_model(ax: Axes, axis: LevelAxis, audit: Audit, marker: str) -> list[Entry]:
    epsilon, delta = audit.place_on(axis.first)
    audited, groups = list(audit.by_group), axis.comparison.distribution.groups
    if set(map(label_text, audited)) != set(map(label_text, groups)):
        notify(
            f"The audit of {audit.name!r} has the groups {listing(audited)}, and the frontier "
            f"{listing(groups)}. Its place means little unless both are of the same data."
        )
    place, size = axis.places("observed", np.array([delta]), None), 2.0 if marker == "*" else 1.4
    name = f"{inert(audit.name, 28)} (audit)"
    entries = [(marks_at(ax, place, [epsilon], marker, "#F0E442", size, name), name)]
    if ends := audit.intervals.get(axis.first.subject_to):
        reach = axis.places("observed", np.array(ends), None)
        (bar,) = ax.plot(reach, [epsilon] * 2, "|-", color=INK, linewidth=stroke(0.4), zorder=4)
        entries.append((bar, "95% interval of a model's δ"))
    return entries


def marks_at(
    ax: Axes, xs: Any, ys: Any, marker: str, fill: str, size: float, name: str = ""
) -> Any:
    return ax.plot(xs, ys, marker, color=INK, ms=dot(size), mfc=fill, zorder=5, label=name)[0]

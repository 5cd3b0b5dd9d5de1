"""Runs and targets, marked among the frontiers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from frontier.display.style import GREY, INK, LOOKS, Entry, dot, inert, stroke
from frontier.frontiers.drawing.level_axis import LevelAxis
from frontier.frontiers.drawing.sketch import Mark


def draw_marks(ax: Axes, axis: LevelAxis, marks: Sequence[Mark]) -> list[Entry]:
    entries: list[Entry] = []
    run_markers: dict[str, str] = {}
    for mark in marks:
        places = axis.places(mark.nature, mark.delta, mark.tau)
        if mark.role == "target":
            entries.append(_markers(ax, places, mark.epsilon, "*", INK, 1.8, mark.name))
        elif mark.held_off_from:
            entries += _held_off(ax, axis, mark, *mark.held_off_from)
        else:
            marker = run_markers.setdefault(mark.name, LOOKS[len(run_markers) % len(LOOKS)].marker)
            name = inert(mark.name)
            entries.append(_markers(ax, places, mark.epsilon, marker, "white", 1.15, name))
    return entries


def _held_off(ax: Axes, axis: LevelAxis, run: Mark, delta: float, epsilon: float) -> list[Entry]:
    aimed, ended = axis.places(run.nature, np.array([delta, run.delta[0]], float), run.tau)
    ax.plot([aimed, ended], [epsilon, run.epsilon[0]], color=GREY, linewidth=stroke(0.35), zorder=2)
    return [
        _markers(ax, [aimed], [epsilon], "_", GREY, 1.0, "target set inside"),
        _markers(ax, [ended], run.epsilon[:1], "x", INK, 0.6, "its end point"),
    ]


def _markers(ax: Axes, xs: Any, ys: Any, marker: str, fill: str, size: float, name: str) -> Entry:
    return ax.plot(xs, ys, marker, color=INK, ms=dot(size), mfc=fill, zorder=5, label=name)[0], name

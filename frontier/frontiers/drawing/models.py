"""Real models among the frontiers: their places, error bars, trade-offs and arrows."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from frontier.base.errors import InputError
from frontier.base.labels import listing
from frontier.display.sharing import Shared
from frontier.display.style import GREY, INK, LOOKS, Entry, dot, inert, stroke, told_apart
from frontier.frontiers.drawing.level_axis import LevelAxis
from frontier.frontiers.drawing.sketch import Mark

SHAPES = "Dsv^p<h>"
FILLS = ("#F0E442", "#0072B2", "#ffffff", "#D55E00", "#56B4E9", "#1a1a1a", "#CC79A7")  # light, dark
SIZE = 1.05  # of the page's markers
RIM = 0.85  # that a marker grows by, for each one that lies on top of it

Placed = tuple[LevelAxis, Mark]


def draw_models(
    ax: Axes, models: Sequence[Placed], earlier: int, shared: Shared
) -> tuple[list[Entry], list[Any]]:
    """Return the legend's entries and the markers. `earlier` models are on the axes already."""
    entries: list[Entry] = []
    bars: list[Entry] = []
    markers = []
    names = list(dict.fromkeys(model.name for _, model in models))
    texts = told_apart(names, (32, 48))
    for axis, model in models:
        at = names.index(model.name)
        places, turn = (
            axis.places(model.nature, model.delta, None),
            earlier + shared.turn_of(model.name),
        )
        if model.role == "tradeoff":
            look = LOOKS[(turn + 3) % len(LOOKS)]
            style = {"c": look.color, "ls": look.dashes, "marker": ".", "ms": dot(0.7)}
            (line,) = ax.plot(places, model.epsilon, lw=stroke(0.7), zorder=4, **style)
            handle = line
        else:
            style = {"marker": SHAPES[turn % len(SHAPES)], "mfc": FILLS[turn % len(FILLS)]}
            style |= {"ls": "none", "c": INK, "ms": dot(SIZE), "mew": stroke(0.35)}
            (line,) = ax.plot(places, model.epsilon, zorder=6, **style)
            handle = Line2D([], [], **style)  # the marker itself may grow
            markers.append(line)
            bars += _error_bars(ax, axis, model, places[0])
        line.set_label(texts[at])
        entries.append((handle, texts[at]))
    return entries + bars, markers


def _error_bars(ax: Axes, axis: LevelAxis, model: Mark, place: float) -> list[Entry]:
    bars = []
    if model.delta_interval:
        reach = axis.places(model.nature, np.array(model.delta_interval), None)
        bars.append((reach, model.epsilon.repeat(2), "|"))
    if model.epsilon_interval:
        bars.append((np.full(2, place), np.array(model.epsilon_interval), "_"))
    style: dict[str, Any] = {"c": INK, "lw": stroke(0.3), "mew": stroke(0.3), "ms": dot(0.6)}
    for across, up, cap in bars:
        ax.plot(across, up, marker=cap, zorder=4, label="_interval", **style)
    return [(Line2D([], [], marker="|", **style), "a model's 95% intervals")] * bool(bars)


def draw_arrows(
    ax: Axes, models: Sequence[Placed], arrows: Sequence[tuple[str, str]], shared: Shared
) -> None:
    """Join each pair of models, and each model to the one that it comes `after`.

    Where results have models of the same names, each gets its own arrow.
    """
    places: dict[str, dict[int, tuple[float, float]]] = {}  # by name, and then by result
    for axis, model in (placed for placed in models if placed[1].role == "model"):
        place = axis.places(model.nature, model.delta, None)[0], model.epsilon[0]
        places.setdefault(model.name, {})[id(axis)] = place
    own = [(model.after, model.name) for _, model in models if model.after]
    for pair in dict.fromkeys([*own, *arrows]):
        if absent := [name for name in pair if name not in places]:
            known = f"They are {listing(list(places))}." if places else "There are none."
            cause = f"An arrow joins two models, and none is named {absent[0]!r}. {known}"
            shared.unmet.setdefault(pair, InputError(cause))
            continue
        shared.met.add(pair)
        starts, ends = (places[name] for name in pair)
        within = [(start, ends[result]) for result, start in starts.items() if result in ends]
        for start, end in within or product(starts.values(), ends.values()):
            arrow = FancyArrowPatch(start, end, arrowstyle="-|>", color=GREY, zorder=5)
            arrow.set(linewidth=stroke(0.45), mutation_scale=dot(1.6), label=f"_{inert(pair[0])}")
            arrow.set_connectionstyle("arc3,rad=0.15")  # off the error bars, which run level
            arrow.shrinkA = arrow.shrinkB = dot(0.8)
            ax.add_artist(arrow)


def keep_in_sight(ax: Axes, markers: Sequence[Line2D]) -> None:
    """A marker under others grows until it shows around them, so that none leaves its place."""
    points = [ax.transData.transform(m.get_xydata())[0] * 72 / ax.figure.dpi for m in markers]
    depths: list[int] = []
    for marker, point in zip(markers, points, strict=True):
        above = (
            depth
            for depth, other in zip(depths, points, strict=False)
            if np.hypot(*(point - other)) < dot(SIZE + RIM * depth) * 0.6
        )
        depths.append(max(above, default=-1) + 1)
        marker.set(markersize=dot(SIZE + RIM * depths[-1]), zorder=6 - depths[-1] / 100)

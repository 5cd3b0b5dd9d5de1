"""The figures of frontiers, of a check, of an evaluation and of a point."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from frontier.display.drawings import Drawing, drawings_of
from frontier.display.result import Result
from frontier.frontiers.checking import Check
from frontier.frontiers.drawing.awareness import plot_awareness, plot_fan
from frontier.frontiers.drawing.frontiers import plot_frontiers
from frontier.frontiers.drawing.scenes import parts_of
from frontier.frontiers.drawing.selection import comparison_in, surfaces_in
from frontier.frontiers.drawing.sketch import Mark, Sketch, sketch_of
from frontier.frontiers.drawing.strategy import plot_strategy
from frontier.frontiers.drawing.surface import plot_surface
from frontier.frontiers.evaluating import Evaluation
from frontier.frontiers.points import Point
from frontier.frontiers.result import Comparison, Frontier, as_comparison
from frontier.population.distribution import Distribution
from frontier.population.figures import LAWS, law_of

_VERDICTS = {"yes": "approachable", "no": "cannot be guaranteed", "undecided": "undecided"}


def has_several_natures(result: object) -> bool:
    return isinstance(result, Comparison) and len(result) > 1


def _surfaces(given: object, options: Mapping[str, Any]) -> dict[str, Any] | None:
    """It takes many frontiers to make one surface."""
    games = surfaces_in(given, options.get("nature"))
    return games if len(games) > 1 else None


FRONTIERS = Drawing(
    "frontiers",
    plot_frontiers,
    ("x", "nature", "runs", "audits", "arrows", "label", "color"),
    overlays=True,
    parts=lambda given, _: parts_of(given),
    is_crowded=has_several_natures,
    mixes_kinds=True,
)
STRATEGY = Drawing("strategy", plot_strategy, ("nature", "tau", "delta"))
SURFACE = Drawing("surface", plot_surface, ("x", "nature"), parts=_surfaces)
FAN = Drawing("fan", plot_fan, ("x",))
AWARENESS = Drawing("awareness", plot_awareness, ("tau", "delta"))
OF_FRONTIERS = [FRONTIERS, FAN, AWARENESS, LAWS, STRATEGY, SURFACE]


@drawings_of.register
def _drawings(_: Frontier | Comparison | Check | Evaluation) -> list[Drawing]:
    return OF_FRONTIERS


@drawings_of.register
def _point_drawings(_: Point) -> list[Drawing]:
    return [STRATEGY, LAWS]


@law_of.register
def _law(result: Result | Point) -> Distribution:
    return (result if isinstance(result, Point) else comparison_in(result, "laws")).distribution


@sketch_of.register
def _sketch(result: Frontier | Comparison | Evaluation) -> Sketch:
    frontiers = result.frontier if isinstance(result, Evaluation) else result
    return Sketch(curves={"": as_comparison(frontiers)})


@sketch_of.register
def _check_sketch(check: Check) -> Sketch:
    target = Mark(
        role="target",
        name=f"target: {_VERDICTS[check.verdict]}",
        nature=check.nature,
        delta=check.frontier.delta,
        epsilon=np.array([check.epsilon]),
        tau=check.point.tau,
    )
    return Sketch(curves={"": as_comparison(check.frontier)}, marks=lambda *_: [target])

"""A simulation's figures, and its marks on the frontiers'."""

from functools import partial
from typing import Any

from frontier.base.errors import InputError
from frontier.display.drawings import Drawing, drawings_of
from frontier.display.phrases import joined
from frontier.frontiers.drawing.sketch import Mark, Sketch, sketch_of
from frontier.frontiers.figures import has_several_natures
from frontier.frontiers.result import Comparison
from frontier.learning.convergence_figure import plot_convergence
from frontier.learning.path_figure import plot_path
from frontier.learning.result import Simulation

OF_RUNS = [
    Drawing("convergence", plot_convergence, overlays=True, is_crowded=has_several_natures),
    Drawing(
        "path", plot_path, ("nature", "tau", "delta"), overlays=True, is_crowded=has_several_natures
    ),
]


@drawings_of.register
def _drawings(_: Simulation) -> list[Drawing]:
    return OF_RUNS


@sketch_of.register
def _sketch(simulation: Simulation) -> Sketch:
    return Sketch(marks=partial(run_marks, simulation), role="run")


def run_marks(
    run: Simulation, on: Comparison, name: str | None = None, *, is_held_off: bool = False
) -> list[Mark]:
    criteria, target = on.frontiers[0].rules.names, run.target
    if run.criteria != criteria:
        raise InputError(
            f"These runs measure {joined(run.criteria)}, and the frontier {joined(criteria)}. "
            "Simulate with the frontier's criteria."
        )
    default = "learner's end point" if run.forecaster == "blackwell" else f"{run.forecaster}: end"
    default += ", recent" * bool(run.half_life)
    aim: Any = target["delta"], target["epsilon"]
    return [
        Mark(
            role="run",
            name=name or default,
            nature=run.nature,
            delta=run.delta if run.recent_delta is None else run.recent_delta,
            epsilon=run.epsilon if run.recent_epsilon is None else run.recent_epsilon,
            tau=target["tau"],
            held_off_from=aim if is_held_off else None,
        )
    ]

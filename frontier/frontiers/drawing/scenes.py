"""Which frontiers a figure shows, and which marks go on each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from frontier.base.errors import InputError, option
from frontier.display.several import is_for_each, named
from frontier.frontiers.drawing.selection import comparison_in, only_natures
from frontier.frontiers.drawing.sketch import Mark, Sketch, sketch_of
from frontier.frontiers.result import Comparison
from frontier.frontiers.surface import same_law
from frontier.game.nature import NaturesLike


@dataclass
class Scene:
    """One result's frontiers, and what is marked on them."""

    label: str | None
    comparison: Comparison
    marks: list[Mark]

    def mark(self, sketch: Sketch, name: str | None) -> None:
        self.marks += sketch.marks(self.comparison, name)


def parts_of(given: object) -> dict[str, Any] | None:
    """Several results by name, or the curves of one that has several."""
    curves = sketch_of(given).curves
    return dict(curves) if len(curves) > 1 else named(given)


def scenes_of(results: Mapping[Any, Any], nature: NaturesLike | None) -> list[Scene]:
    """Models of the same rows share one frontier, and one that has none takes the first."""
    sketches = {name: sketch_of(one) for name, one in results.items()}
    models = {name: sketch for name, sketch in sketches.items() if sketch.role == "model"}
    scenes: list[Scene] = []

    def new_scene(name: str | None) -> Scene:
        comparison = only_natures(comparison_in(results[name], "frontiers"), nature)
        scenes.append(Scene(name, comparison, []))
        return scenes[-1]

    for name in (name for name in results if name not in models):
        new_scene(name).mark(sketches[name], None)
    for name, model in sorted(models.items(), key=lambda item: not item[1].curves):
        home = next((scene for scene in scenes if _is_at_home(model, scene)), None)
        (home or new_scene(name)).mark(model, name)
    if len(scenes) == 1 and len(models) == len(results):
        scenes[0].label = None  # the names are the models'
    return scenes


def _is_at_home(model: Sketch, scene: Scene) -> bool:
    if not model.curves:
        return True
    own, other = model.curves[""]["observed"], scene.comparison.get("observed")
    return other is not None and own.rules == other.rules and same_law(own, other)


def give_marks(scenes: list[Scene], runs: Any, audits: Any) -> bool:
    """Return whether a mark had to go to the first of several results with different TVs."""
    is_guessed = False
    for given, role in ((runs, "run"), (audits, "model")):
        is_shared_out = len(scenes) > 1 and is_for_each(given, [scene.label for scene in scenes])
        shares: Any = (named(given) or {}) if is_shared_out else {scenes[0].label: given}
        for scene in scenes:
            for name, sketch in _sketches(shares.get(scene.label, ()), role):
                is_guessed |= not is_shared_out
                scene.mark(sketch, name)
    return is_guessed and len({scene.comparison.distribution.tv for scene in scenes}) > 1


_TAKES = {"run": ("runs", "Simulation"), "model": ("audits", "Audit, Tradeoff or Correction")}


def _sketches(given: Any, role: str) -> list[tuple[str | None, Sketch]]:
    """Only a dict names them."""
    results: list[tuple[str | None, Any]] = [(None, given)]
    if isinstance(given, Mapping):
        results = list((named(given) or {"": given}).items()) if given else []
    elif isinstance(given, Iterable) and not isinstance(given, str):
        results = [(None, one) for one in given]
    sketches = [(name, sketch_of(one)) for name, one in results]
    if any(sketch.role != role for _, sketch in sketches):
        name, kind = _TAKES[role]
        raise InputError(f"{option(name)} takes {kind} results. Open files with load.")
    return sketches

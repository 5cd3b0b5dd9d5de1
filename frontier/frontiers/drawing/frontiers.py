"""The frontiers of each Nature together, with runs and audited models among them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from frontier.base.errors import InputError, option
from frontier.display.sharing import sharing
from frontier.display.style import drawing, inert
from frontier.frontiers import phrases
from frontier.frontiers.drawing.curves import draw_band, draw_curve, draw_formula, draw_infinite
from frontier.frontiers.drawing.held_out import mark_held_out
from frontier.frontiers.drawing.level_axis import LevelAxis, chosen_axis, frame
from frontier.frontiers.drawing.marks import draw_marks
from frontier.frontiers.drawing.models import draw_arrows, draw_models, keep_in_sight
from frontier.frontiers.drawing.overlay import Overlay
from frontier.frontiers.drawing.scenes import Scene, give_marks, parts_of, scenes_of
from frontier.game.nature import NaturesLike


def plot_frontiers(
    result: Any,
    *,
    ax: Axes | None = None,
    x: str | None = None,
    nature: NaturesLike | None = None,
    runs: Any = (),
    audits: Any = (),
    arrows: Mapping[str, str] | Iterable[tuple[str, str]] = (),
    label: str | None = None,
    color: str | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw each Nature's frontier: a line where its bounds meet, and hatching between them.

    A sample's frontier lies on its population's band. Frontiers that are already on `ax` keep
    their place in the legend.

    Parameters
    ----------
    result : Frontier, Comparison, Report, Check, Audit or Evaluation, or a dict or list of them
        Several are overlaid, under the dict's keys, and so are the frontiers of a Sweep.
        Held-out points are marked, if there are any.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    x : {"tau", "delta"}, optional
        The horizontal axis. By default, as the levels were given.
    nature : str, Nature or a list of them, optional
        Draw only these Natures.
    runs : Simulation, or a dict or list of them, optional
        Mark where these runs ended. A report's own runs are marked anyway.
    audits : Audit, Tradeoff or Correction, or a dict or list of them, optional
        Mark these models, a post-processor's curve, or a model before and after the corrector.
        Here and in `runs`, a dict with the keys of `result` gives each result its own.
    arrows : dict or list of pairs, optional
        Join models by their names, as in ``{"model": "corrected"}``.
    label : str, optional
        One result's name in the legend.
    color : matplotlib colour, optional
        One result's colour. Dashes then tell its Natures apart.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    several = parts_of(result)
    if several and (label is not None or color is not None):
        raise InputError(
            f"{option('label')} and {option('color')} are for one result. Name several by a dict."
        )
    if color is not None and not is_color_like(color):
        raise InputError(f"{option('color')} takes a matplotlib colour, not {color!r}.")
    alone = {None if label is None else str(label): result}
    scenes = scenes_of(several or alone, nature)
    is_ambiguous = give_marks(scenes, runs, audits)
    phrases.unlike_bins(mark.binning for scene in scenes for mark in scene.marks)
    with drawing(ax, preset) as ax:
        overlay, comparisons = Overlay.on(ax), [scene.comparison for scene in scenes]
        prefers_delta = is_ambiguous or any(m.is_measured for s in scenes for m in s.marks)
        name = chosen_axis(comparisons, x, overlay.axis, prefers_delta)
        if is_ambiguous and name == "tau":
            raise InputError(
                f"These results differ in TV, so a mark has no one τ. Use {option('x', 'delta')}, "
                "or give the marks as a dict with the results' names."
            )
        overlay.axis = name
        overlay.natures = list(dict.fromkeys(overlay.natures + [n for c in comparisons for n in c]))
        _draw(ax, overlay, scenes, color, _pairs(arrows))
    return ax


def _pairs(arrows: Any) -> list[tuple[str, str]]:
    with suppress(TypeError, ValueError):
        pairs = list(arrows.items() if isinstance(arrows, Mapping) else arrows)
        if not any(isinstance(pair, str) for pair in pairs):
            return [(str(start), str(end)) for start, end in pairs]
    raise InputError(f"{option('arrows')} takes pairs of names, as in {{'model': 'corrected'}}.")


def _draw(
    ax: Axes,
    overlay: Overlay,
    scenes: list[Scene],
    color: str | None,
    arrows: Sequence[tuple[str, str]],
) -> None:
    curves, models, is_alone = [], [], len(scenes) == 1 and not overlay.layers
    for scene in scenes:
        place = None if is_alone else len(overlay.layers)
        layer = overlay.add(scene.comparison, scene.label, color)
        axis = LevelAxis(overlay.axis or "", scene.comparison, tuple(overlay.natures))
        for nature, frontier in scene.comparison.items():
            look, label = layer.looks[nature], scene.label and inert(scene.label)
            label = f"{label}, {nature}" if label and len(layer.looks) > 1 else label
            layer.own += draw_curve(ax, axis, frontier, look, label, place)
            layer.own += mark_held_out(ax, axis, frontier, look, "observed, on held-out rows")
            layer.keys += draw_formula(ax, axis, frontier) + draw_band(ax, axis, frontier, look)
            curves.append((layer, axis, frontier, look))
        layer.keys += draw_marks(ax, axis, [mark for mark in scene.marks if not mark.is_measured])
        models += [(axis, mark) for mark in scene.marks if mark.is_measured]
    with sharing() as shared:
        entries, markers = draw_models(ax, models, overlay.models, shared)
        draw_arrows(ax, models, arrows, shared)
    layer.keys += entries
    overlay.models += len({mark.name for _, mark in models})
    overlay.markers += markers
    frame(ax, [axis for _, axis, _, _ in curves])
    keep_in_sight(ax, overlay.markers)
    earlier = sum(len(layer.looks) for layer in overlay.layers) - len(curves)
    for row, (layer, axis, frontier, look) in enumerate(curves, start=earlier):
        layer.own += draw_infinite(ax, axis, frontier, look, row)
    overlay.describe(ax)

"""The figures by name, and saving them for a page."""

import inspect
import io
import operator
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from frontier.analysis.audits import Audit
from frontier.analysis.frontiers import Comparison
from frontier.analysis.points import Point
from frontier.analysis.simulation import Simulation
from frontier.analysis.sweeps import Sweep
from frontier.analysis.tradeoff import Tradeoff
from frontier.data.distribution import Distribution
from frontier.errors import InputError, one_of, option
from frontier.online.corrector.correction import Correction
from frontier.output.accuracy_figure import plot_accuracy
from frontier.output.audit_figures import plot_gaps, plot_groups, plot_reliability
from frontier.output.context_figures import plot_laws, plot_strategy
from frontier.output.corrector_figure import plot_correction
from frontier.output.frontier_figure import plot_frontiers
from frontier.output.learner_figures import plot_convergence
from frontier.output.panels import draw_panels
from frontier.output.path_figure import plot_path
from frontier.output.selection import surfaces_in
from frontier.output.several import Several, is_for_each, named
from frontier.output.style import PRESETS, preset_named, settings, whole_page
from frontier.output.surface_figure import plot_surface
from frontier.output.sweep_figure import curves_of, natural_figure, plot_sweep
from frontier.output.tradeoff_figure import plot_tradeoff
from frontier.result import Result
from frontier.storage.files import PathLike, replacing

__all__ = [
    "FIGURES", "PRESETS", "plot_convergence", "plot_frontiers", "plot_laws", "plot_path",
    "plot_strategy", "rendered", "save_figure",
]  # fmt: skip

FIGURES: dict[str, Callable[..., Any]] = {
    "frontiers": plot_frontiers,
    "convergence": plot_convergence,
    "path": plot_path,
    "laws": plot_laws,
    "strategy": plot_strategy,
    "surface": plot_surface,
    "accuracy": plot_accuracy,
    "correction": plot_correction,
    "tradeoff": plot_tradeoff,
    "gaps": plot_gaps,
    "groups": plot_groups,
    "reliability": plot_reliability,
    "sweep": plot_sweep,
}
_NATURAL = {
    Simulation: "convergence",
    Distribution: "laws",
    Point: "strategy",
    Correction: "correction",
    Tradeoff: "tradeoff",
}
# The figures whose function takes several results.
OVERLAYS = {"frontiers", "convergence", "path", "accuracy", "gaps", "groups", "reliability"}
Drawable = Result | Distribution | Point
_NOT_OPTIONS = ("result", "path", "figure", "ax", "preset", "layout")
# With no date in it, the same figure has the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}


def save_figure(
    result: Drawable | Several[Drawable],
    path: PathLike,
    *,
    figure: str | None = None,
    preset: str = "neurips",
    layout: str | None = None,
    x: str | None = None,
    nature: str | Iterable[str] | None = None,
    tau: float | None = None,
    delta: float | None = None,
    runs: Simulation | Several[Simulation] | None = None,
    audits: Audit | Several[Audit] | None = None,
    panel: str | None = None,
) -> None:
    """Write a figure at its printed size. The same input gives the same bytes.

    An option that the figure does not have is refused.

    Parameters
    ----------
    result : a result, Distribution or Point, or a dict or list of them
        Several are drawn together, under the dict's keys.
    path : path
        It ends in .pdf, .svg or .png.
    figure : str, optional
        The name of a ``plot_…`` function, such as "laws". By default, the result's own figure.
    preset : {"neurips", "icml", "slides"}, default "neurips"
        The page.
    layout : {"panels", "overlay"}, optional
        For several results. By default they are overlaid if each is one curve or one model.
    x : {"tau", "delta"}, optional
        The frontiers' horizontal axis.
    nature : str or list of str, optional
        The Natures of the frontiers, or the Nature of a path or strategy.
    tau, delta : float, optional
        The level of a path or strategy.
    runs : Simulation, or a dict or list of them, optional
        Mark where these runs ended, among the frontiers.
    audits : Audit, or a dict or list of them, optional
        Mark these models among the frontiers.
    panel : {"gap", "loss", "shield"}, optional
        One panel of the corrector's figure.
    """
    options = {key: value for key, value in locals().items() if value is not None}
    options = {key: value for key, value in options.items() if key not in _NOT_OPTIONS}
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in _METADATA:
        raise InputError(f"Cannot tell the format of {path}. End its name in .pdf, .svg or .png.")
    content = rendered(result, figure, extension, preset, layout, **options)
    with replacing(path) as draft:
        draft.write_bytes(content)


def plot_result(result: Result, ax: Axes | None, options: dict[str, Any]) -> Axes:
    """Draw a result's own figure."""
    name = _natural(result)
    if name == "surface" and len(surfaces_in(result, options.get("nature"))) > 1:
        name = "frontiers"  # one Axes holds one surface
    return _plot(name, options)(result, ax=ax, **options)


def rendered(
    result: object,
    name: str | None,
    extension: str,
    preset: str,
    layout: str | None = None,
    **options: Any,
) -> bytes:
    several, page = named(result), preset_named(preset)
    name = _natural(result) if name is None else name
    plot, buffer = _plot(name, options), io.BytesIO()
    if name == "surface":  # it takes many frontiers to make one
        games = surfaces_in(result, options.get("nature"))
        several = games if len(games) > 1 else None
    elif isinstance(result, Sweep) and name == "frontiers":
        several = curves if len(curves := curves_of(result)) > 1 else None
    # From matplotlib's defaults and without pyplot, so that nothing of the caller's leaks in.
    with style.context(["default", settings(page)]):
        figure = Figure()
        if _is_in_panels(several, name, layout):
            draw_panels(figure, page, _panels(several or {}, plot, options), operator.call)
        else:
            with whole_page(figure, page) as ax:
                plot(several or result, ax=ax, **options)
        figure.savefig(buffer, format=extension, metadata=_METADATA[extension])
    return buffer.getvalue()


def _panels(
    results: dict[str, Any], plot: Callable[..., Axes], options: dict[str, Any]
) -> dict[str, Callable[..., Axes]]:
    """Each panel gets every option, or its own share of one that is given by the results' names."""
    shared_out = {key: named(v) or {} for key, v in options.items() if is_for_each(v, results)}
    return {
        name: partial(plot, one, **options | {k: v.get(name, ()) for k, v in shared_out.items()})
        for name, one in results.items()
    }


def _natural(result: object) -> str:
    several = None if type(result) in _NATURAL else named(result)
    results = list((several or {"": result}).values())
    if isinstance(result := results[0], Sweep):
        return natural_figure(result)
    if all(isinstance(one, Audit) and one.frontier is None for one in results):
        return "reliability" if all(one.reliability for one in results) else "gaps"
    return _NATURAL.get(type(result), "frontiers")


def _plot(name: str, options: Iterable[str]) -> Callable[..., Axes]:
    """The function that draws a figure, if it takes these options."""
    plot = FIGURES[one_of(name, FIGURES, "figure")]
    parameters = inspect.signature(plot).parameters
    for key in sorted(set(options) - parameters.keys()):
        taken = [option(key) for key in parameters if key not in _NOT_OPTIONS]
        others = f"It takes: {', '.join(taken)}." if taken else "Leave it out."
        raise InputError(f"The {name} figure has no option {option(key)}. {others}")
    return plot


def _is_in_panels(several: dict[str, Any] | None, name: str, layout: str | None) -> bool:
    if layout is None:
        is_crowded = any(isinstance(r, Comparison) and len(r) > 1 for r in (several or {}).values())
        return several is not None and (name not in OVERLAYS or (is_crowded and name != "accuracy"))
    if several is None:
        raise InputError(f"{option('layout')} is for several results. Leave it out.")
    if one_of(layout, ("panels", "overlay"), "layout") == "overlay" and name not in OVERLAYS:
        raise InputError(f"The {name} figure has no overlay. Use {option('layout', 'panels')}.")
    return layout == "panels"

"""Any result's figure, on the caller's axes or saved for a page."""

import io
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from frontier.base.errors import InputError, one_of, option
from frontier.base.paths import PathLike
from frontier.base.writing import replacing
from frontier.display.drawings import Drawing, drawing_named, drawings_for
from frontier.display.invocation import command_inputs
from frontier.display.panels import draw_panels
from frontier.display.several import is_for_each, named
from frontier.display.style import preset_named, styled, whole_page

# With no date in it, the same figure has the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}


def save_figure(
    result: Any,
    path: PathLike,
    *,
    figure: str | None = None,
    preset: str = "neurips",
    layout: str | None = None,
    x: str | None = None,
    nature: str | Iterable[str] | None = None,
    tau: float | None = None,
    delta: float | None = None,
    runs: Any = None,
    audits: Any = None,
    arrows: Mapping[str, str] | Iterable[tuple[str, str]] | None = None,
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
        For several results. By default they are overlaid if each is one curve or one model, unless
        several have `audits` of their own.
    x : {"tau", "delta"}, optional
        The frontiers' horizontal axis.
    nature : str or list of str, optional
        The Natures of the frontiers, or the Nature of a path or strategy.
    tau, delta : float, optional
        The level of a path or strategy.
    runs : Simulation, or a dict or list of them, optional
        Mark where these runs ended, among the frontiers.
    audits : Audit, Tradeoff or Correction, or a dict or list of them, optional
        Mark these models, or a post-processor's curve, among the frontiers.
    arrows : dict or list of pairs, optional
        Join models by their names, as in ``{"model": "corrected"}``.
    panel : {"gap", "loss", "shield"}, optional
        One panel of the corrector's figure.
    """
    options = _given(
        x=x,
        nature=nature,
        tau=tau,
        delta=delta,
        runs=runs,
        audits=audits,
        arrows=arrows,
        panel=panel,
    )
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in _METADATA:
        raise InputError(f"Cannot tell the format of {path}. End its name in .pdf, .svg or .png.")
    (content,) = rendered(result, figure, [extension], preset, layout, **options)
    with replacing(path, sources=command_inputs()) as draft:
        draft.write_bytes(content)


def plot_result(result: object, ax: Axes | None, preset: str | None, **options: Any) -> Axes:
    """Draw the first of a result's figures that fits on one Axes."""
    options = _given(**options)
    drawing = next(d for d in drawings_for(result) if d.overlays or not d.parts(result, options))
    drawing.check(options)
    return drawing.plot(result, ax=ax, preset=preset, **options)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def rendered(
    result: object,
    name: str | None,
    extensions: Sequence[str],
    preset: str,
    layout: str | None = None,
    **options: Any,
) -> list[bytes]:
    """The figure in each format. It is drawn and laid out once."""
    drawing, page = drawing_named(result, name), preset_named(preset)
    drawing.check(options)
    plot, several = drawing.plot, drawing.parts(result, options)
    # From matplotlib's defaults and without pyplot, so that nothing of the caller's leaks in.
    with styled(page, from_defaults=True):
        figure = Figure()
        if _is_in_panels(several, drawing, layout, options.get("audits")):
            draw_panels(figure, page, _panels(several or {}, plot, options), operator.call)
        else:
            with whole_page(figure, page) as ax:
                plot(several or result, ax=ax, **options)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)  # or each format would be drawn twice, and laid out anew
        return [_content(figure, extension) for extension in extensions]


def _content(figure: Figure, extension: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=extension, metadata=_METADATA[extension])
    return buffer.getvalue()


def _panels(
    results: dict[str, Any], plot: Callable[..., Axes], options: dict[str, Any]
) -> dict[str, Callable[..., Axes]]:
    """Each panel gets every option, or its own share of one that is given by the results' names."""
    if options.get("audits"):  # a model has a δ and no τ, and the panels without one follow
        options = {"x": "delta"} | options
    shared_out = {key: named(v) or {} for key, v in options.items() if is_for_each(v, results)}
    return {
        name: partial(plot, one, **options | {k: v.get(name, ()) for k, v in shared_out.items()})
        for name, one in results.items()
    }


def _is_in_panels(
    several: dict[str, Any] | None, drawing: Drawing, layout: str | None, marks: Any
) -> bool:
    if several is None:
        if layout is not None:
            raise InputError(f"{option('layout')} is for several results. Leave it out.")
        return False
    if layout is None:
        have_own_marks = is_for_each(marks, several) and len(marks) > 1
        return (
            not drawing.overlays or have_own_marks or any(map(drawing.is_crowded, several.values()))
        )
    if one_of(layout, ("panels", "overlay"), "layout") == "overlay" and not drawing.overlays:
        raise InputError(
            f"The {drawing.name} figure has no overlay. Use {option('layout', 'panels')}."
        )
    return layout == "panels"

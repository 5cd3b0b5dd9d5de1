"""The figures by name, and saving them for a page."""

import inspect
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from frontier.analysis.points import Point
from frontier.analysis.simulation import Simulation
from frontier.data.distribution import Distribution
from frontier.errors import InputError, one_of
from frontier.online.corrector.correction import Correction
from frontier.output.context_figures import plot_laws, plot_strategy
from frontier.output.corrector_figure import plot_correction
from frontier.output.frontier_figure import plot_frontiers
from frontier.output.learner_figures import plot_convergence, plot_path
from frontier.output.style import PRESETS, preset_named, settings, whole_page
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
    "correction": plot_correction,
}
_NATURAL = {
    Simulation: "convergence",
    Distribution: "laws",
    Point: "strategy",
    Correction: "correction",
}
_NOT_OPTIONS = ("result", "ax", "preset")
# With no date in it, the same figure has the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}


def save_figure(
    result: Result | Distribution | Point,
    path: PathLike,
    *,
    figure: str | None = None,
    preset: str = "neurips",
    **options: Any,
) -> None:
    """Write a figure as PDF, SVG or PNG, by the extension, at the true size of `preset`'s page.

    `figure` is frontiers, convergence, path, laws or strategy, by default the result's own; the
    options are those of its `plot_…` function. The same input gives the same bytes.
    """
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in _METADATA:
        raise InputError(f"Cannot tell the format of {path}. End its name in .pdf, .svg or .png.")
    name = _NATURAL.get(type(result), "frontiers") if figure is None else figure
    content = rendered(result, name, extension, preset, **options)
    with replacing(path) as draft:
        draft.write_bytes(content)


def plot_result(result: Result, ax: Axes | None, options: dict[str, Any]) -> Axes:
    """Draw a result's own figure."""
    return FIGURES[_NATURAL.get(type(result), "frontiers")](result, ax=ax, **options)


def rendered(result: object, name: str, extension: str, preset: str, **options: Any) -> bytes:
    plot, page = FIGURES[one_of(name, FIGURES, "figure")], preset_named(preset)
    taken = [key for key in inspect.signature(plot).parameters if key not in _NOT_OPTIONS]
    for option in sorted(options.keys() - set(taken)):
        others = f"It takes: {', '.join(taken)}." if taken else "Leave it out."
        raise InputError(f"The {name} figure has no option {option!r}. {others}")
    buffer = io.BytesIO()
    # From matplotlib's defaults and without pyplot, so that nothing of the caller's leaks in.
    with style.context(["default", settings(page)]):
        figure = Figure()
        with whole_page(figure, page) as ax:
            plot(result, ax=ax, **options)
        figure.savefig(buffer, format=extension, metadata=_METADATA[extension])
    return buffer.getvalue()

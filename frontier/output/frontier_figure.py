"""The frontiers of each Nature together, with runs and audited models among them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from frontier.analysis.auditing import Audit
from frontier.analysis.checking import Check
from frontier.analysis.evaluating import Evaluation
from frontier.analysis.frontiers import Comparison, Frontier
from frontier.analysis.simulation import Simulation
from frontier.analysis.study import Report
from frontier.analysis.surface import same_law
from frontier.analysis.sweeps import Sweep
from frontier.errors import InputError, option
from frontier.output.audit_tables import unlike_bins
from frontier.output.frontier_curves import draw_curve, draw_formula, draw_infinite, draw_sampling
from frontier.output.frontier_marks import mark_model, mark_run, marks_at
from frontier.output.held_out_marks import mark_held_out
from frontier.output.level_axis import LevelAxis, chosen_axis, frame
from frontier.output.overlay import Overlay
from frontier.output.selection import comparison_in, only_natures
from frontier.output.several import Several, is_for_each, named
from frontier.output.style import INK, LOOKS, Entry, drawing, inert
from frontier.output.sweep_figure import curves_of

_VERDICTS = {"yes": "approachable", "no": "cannot be guaranteed", "undecided": "undecided"}
WithFrontier = Frontier | Comparison | Check | Audit | Evaluation


@dataclass
class _Subject:
    """A result to draw, and what is marked on its frontiers."""

    label: str | None
    result: Any
    comparison: Comparison
    runs: list[tuple[str | None, Simulation]] = field(default_factory=list)
    models: list[Audit] = field(default_factory=list)


def plot_frontiers(
    result: WithFrontier | Several[WithFrontier] | Sweep,
    *,
    ax: Axes | None = None,
    x: str | None = None,
    nature: str | Iterable[str] | None = None,
    runs: Simulation | Several[Simulation] = (),
    audits: Audit | Several[Audit] = (),
    label: str | None = None,
    color: str | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw each Nature's frontier: a line where it is exact, and a band between its bounds.

    Frontiers that are already on `ax` keep their place in the legend.

    Parameters
    ----------
    result : Frontier, Comparison, Report, Check, Audit or Evaluation, or a dict or list of them
        Several are overlaid, under the dict's keys, and so are the frontiers of a Sweep.
        Held-out points are marked, if there are any.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    x : {"tau", "delta"}, optional
        The horizontal axis. By default, as the levels were given.
    nature : str or list of str, optional
        Draw only these Natures.
    runs : Simulation, or a dict or list of them, optional
        Mark where these runs ended. A report's own runs are marked anyway.
    audits : Audit, or a dict or list of them, optional
        Mark these models. Here and in `runs`, a dict with the keys of `result` gives each result
        its own.
    label : str, optional
        One result's name in the legend.
    color : matplotlib colour, optional
        One result's colour. Dashes then tell its Natures apart.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    if isinstance(result, Sweep):
        curves = curves_of(result)
        result = curves if len(curves) > 1 else next(iter(curves.values()))
    several = named(result)
    if several and (label is not None or color is not None):
        raise InputError(
            f"{option('label')} and {option('color')} are for one result. Name several by a dict."
        )
    if color is not None and not is_color_like(color):
        raise InputError(f"{option('color')} takes a matplotlib colour, not {color!r}.")
    alone = {None if label is None else str(label): result}
    subjects = _subjects(several or alone, nature)
    is_ambiguous = _give_marks(subjects, runs, audits)
    unlike_bins({model.name: model for subject in subjects for model in subject.models})
    with drawing(ax, preset) as ax:
        overlay, comparisons = Overlay.on(ax), [subject.comparison for subject in subjects]
        prefers_delta = is_ambiguous or any(subject.models for subject in subjects)
        name = chosen_axis(comparisons, x, overlay.axis, prefers_delta)
        if is_ambiguous and name == "tau":
            raise InputError(
                f"These results differ in TV, so a mark has no one τ. Use {option('x', 'delta')}, "
                "or give the marks as a dict with the results' names."
            )
        overlay.axis = name
        overlay.natures = list(dict.fromkeys(overlay.natures + [n for c in comparisons for n in c]))
        _draw(ax, overlay, subjects, color)
    return ax


def _subjects(results: Mapping[Any, Any], nature: str | Iterable[str] | None) -> list[_Subject]:
    """Audits of the same rows share one frontier, and one that has none takes the first."""
    subjects: list[_Subject] = []
    audits = {name: one for name, one in results.items() if isinstance(one, Audit)}
    for name, one in results.items():
        if name not in audits:
            subjects.append(_subject(name, one, nature))
    for name, audit in sorted(audits.items(), key=lambda item: item[1].frontier is None):
        home = next((s for s in subjects if _shares_frontier(audit, s)), None)
        if home is None:
            subjects.append(home := _subject(name, audit, nature))
        home.models.append(audit if name is None else replace(audit, name=name))
    if len(subjects) == 1 and len(audits) == len(results):
        subjects[0].label = None  # the names are the models'
    return subjects


def _subject(name: str | None, result: object, nature: str | Iterable[str] | None) -> _Subject:
    return _Subject(name, result, only_natures(comparison_in(result, "frontiers"), nature))


def _shares_frontier(audit: Audit, subject: _Subject) -> bool:
    own, other = audit.frontier, subject.comparison.get("observed")
    if own is None or other is None:
        return own is None
    return own.rules == other.rules and same_law(own, other)


def _give_marks(subjects: list[_Subject], runs: Any, audits: Any) -> bool:
    """Return whether a mark had to go to the first of several results with different TVs."""
    is_guessed = False
    for given, kind, name in ((runs, Simulation, "runs"), (audits, Audit, "audits")):
        is_shared_out = len(subjects) > 1 and is_for_each(given, [s.label for s in subjects])
        shares: Any = (named(given) or {}) if is_shared_out else {subjects[0].label: given}
        for subject in subjects:
            marks = _marks(shares.get(subject.label, ()), kind, name)
            is_guessed |= bool(marks) and not is_shared_out
            if kind is Audit:
                subject.models += [replace(one, name=key or one.name) for key, one in marks]
            else:
                subject.runs += marks
    return is_guessed and len({subject.comparison.distribution.tv for subject in subjects}) > 1


def _marks(given: Any, kind: type, name: str) -> list[tuple[str | None, Any]]:
    """Only a dict names them."""
    marks: list[tuple[str | None, Any]] = [(None, given)]
    if isinstance(given, Mapping):
        marks = list((named(given) or {}).items()) if given else []
    elif isinstance(given, Iterable) and not isinstance(given, str):
        marks = [(None, one) for one in given]
    if not all(isinstance(one, kind) for _, one in marks):
        raise InputError(f"{option(name)} takes {kind.__name__} results. Open files with load.")
    return marks


def _draw(ax: Axes, overlay: Overlay, subjects: list[_Subject], color: str | None) -> None:
    curves, is_alone = [], len(subjects) == 1 and not overlay.layers
    markers = cycle("*PXhpd")
    for subject in subjects:
        place = None if is_alone else len(overlay.layers)
        layer = overlay.add(subject.comparison, subject.label, color)
        axis = LevelAxis(overlay.axis or "", subject.comparison, tuple(overlay.natures))
        for nature, frontier in subject.comparison.items():
            look, label = layer.looks[nature], subject.label and inert(subject.label)
            label = f"{label}, {nature}" if label and len(layer.looks) > 1 else label
            layer.own += draw_curve(ax, axis, frontier, look, label, place)
            layer.own += mark_held_out(ax, axis, frontier, look, "observed, on held-out rows")
            layer.keys += draw_formula(ax, axis, frontier) + draw_sampling(ax, axis, frontier, look)
            curves.append((layer, axis, frontier, look))
        layer.keys += _draw_marks(ax, axis, subject)
        for model, marker in zip(subject.models, markers, strict=False):
            layer.keys += mark_model(ax, axis, model, marker)
    frame(ax, [axis for _, axis, _, _ in curves])
    earlier = sum(len(layer.looks) for layer in overlay.layers) - len(curves)
    for row, (layer, axis, frontier, look) in enumerate(curves, start=earlier):
        layer.own += draw_infinite(ax, axis, frontier, look, row)
    overlay.describe(ax)


def _draw_marks(ax: Axes, axis: LevelAxis, subject: _Subject) -> list[Entry]:
    result, entries = subject.result, list[Entry]()
    for one in result.confirmations if isinstance(result, Report) else ():
        if one.simulation.nature in subject.comparison:
            entries += mark_run(ax, axis, one.simulation, inside=one.aim == "inside")
    markers: dict[str, str] = {}
    for key, run in subject.runs:
        is_learner = run.forecaster == "blackwell"
        name = inert(key or ("learner's end point" if is_learner else f"{run.forecaster}: end"))
        marker = markers.setdefault(name, LOOKS[len(markers) % len(LOOKS)].marker)
        entries += mark_run(ax, axis, run, inside=False, name=name, marker=marker)
    if isinstance(result, Check):
        mark = marks_at(ax, axis.levels(result.frontier), [result.epsilon], "*", INK, size=1.8)
        entries.append((mark, f"target: {_VERDICTS[result.verdict]}"))
    return entries

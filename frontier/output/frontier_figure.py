"""The frontiers of each Nature together, with runs and audited models among them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from frontier.analysis.auditing import Audit
from frontier.analysis.checking import Check
from frontier.analysis.formulas import published, sampling_interval, tau_of
from frontier.analysis.results import Comparison, Frontier
from frontier.analysis.simulation import Simulation
from frontier.analysis.study import Report
from frontier.data.labels import label_text, listing
from frontier.errors import InputError, notify, one_of
from frontier.output import phrases
from frontier.output.selection import comparison_in, only_natures
from frontier.output.style import (
    GREY,
    INK,
    NATURE_LOOKS,
    Entry,
    dot,
    drawing,
    inert,
    label_axes,
    legend_below,
    stroke,
)
from frontier.solver.brackets import EXACT

FEW_LEVELS = 8  # up to here each level is marked, as the lines between them are only chords
DENSE = 101
VISIBLE = 0.05  # of a frontier's height: a smaller doubt between exact levels gets no band

T = TypeVar("T")


def plot_frontiers(
    result: Frontier | Comparison | Check | Audit,
    *,
    ax: Axes | None = None,
    x: str | None = None,
    nature: str | Iterable[str] | None = None,
    runs: Simulation | Iterable[Simulation] = (),
    audits: Audit | Iterable[Audit] = (),
    preset: str | None = None,
) -> Axes:
    """Draw each Nature's frontier: a line where it is exact, and a band between its bounds.

    `x` is "tau" or "delta", by default as the levels were given. `nature` keeps only some
    Natures. The ends of `runs` and the models of `audits` are marked, as are a report's own runs
    and a check's target. `preset` sets the page; without one, new axes are for NeurIPS and those
    given keep their style.
    """
    comparison = only_natures(comparison_in(result, "frontiers"), nature)
    simulations = _listed(runs, Simulation, "runs")
    models = ([result] if isinstance(result, Audit) else []) + _listed(audits, Audit, "audits")
    axis = _Axis.chosen(comparison, x, has_models=bool(models))
    with drawing(ax, preset) as ax:
        entries = [entry for f in comparison.values() for entry in _frontier(ax, axis, f)]
        for frontier in comparison.values():
            entries += _formula(ax, axis, frontier) + _sampling(ax, axis, frontier)
        for one in result.confirmations if isinstance(result, Report) else ():
            if one.simulation.nature in comparison:
                entries += _run(ax, axis, one.simulation, inside=one.aim == "inside")
        for simulation in simulations:
            entries += _run(ax, axis, simulation, inside=False)
        for model, marker in zip(models, cycle("*PXhpd"), strict=False):
            entries += _model(ax, axis, model, marker)
        if isinstance(result, Check):
            place = axis.levels(result._frontier)
            mark = _marks(ax, place, [result.epsilon], "*", INK, size=1.8)
            entries.append((mark, f"target: {_VERDICTS[result.verdict]}"))
        _frame(ax, axis)
        for frontier in comparison.values():
            entries += _unbounded(ax, axis, frontier)
        legend_below(ax, entries)
    return ax


_VERDICTS = {"yes": "approachable", "no": "cannot be guaranteed", "undecided": "undecided"}


@dataclass(frozen=True)
class _Axis:
    """The horizontal axis: "tau", "delta", or with no constraint a place for each "nature"."""

    name: str
    comparison: Comparison

    @classmethod
    def chosen(cls, comparison: Comparison, x: str | None, has_models: bool) -> "_Axis":
        first = phrases.first_of(comparison)
        if first.points[0].delta is None:
            if x is not None or has_models:
                raise InputError(
                    "This result has no constraint, so no axis of τ or δ. Leave out x and audits."
                )
            return cls("nature", comparison)
        needs_delta = has_models or first._held_fixed == "delta"
        name = ("delta" if needs_delta else "tau") if x is None else x
        if one_of(name, ("tau", "delta"), "horizontal axis") == "tau":
            if first.points[0].tau is None:
                raise InputError("τ is for demographic-parity alone. Draw against delta.")
            if needs_delta and comparison.distribution.tv < EXACT:
                raise InputError("TV is 0, so τ = δ/TV is undefined. Draw against delta.")
        return cls(name, comparison)

    @property
    def first(self) -> Frontier:
        return phrases.first_of(self.comparison)

    def levels(self, frontier: Frontier) -> np.ndarray:
        """Where the frontier's distinct levels lie, in order."""
        order = phrases.ordered_levels(frontier)
        return self.places(frontier.nature, frontier.delta[order], frontier.tau[order])

    def dense(self, frontier: Frontier) -> np.ndarray:
        """The levels and many places between them, for what is known at every level."""
        levels = self.levels(frontier)
        return np.union1d(levels, np.linspace(levels.min(), levels.max(), DENSE))

    def places(self, nature: str, deltas: np.ndarray, taus: Any) -> np.ndarray:
        """`taus` are the levels asked for, which stand in where TV = 0 leaves δ/TV undefined."""
        if self.name == "nature":
            natures = list(self.comparison)
            return np.full(len(deltas), natures.index(one_of(nature, natures, "Nature")), float)
        if self.name == "delta":
            return deltas
        tv = self.comparison.distribution.tv
        return deltas / tv if tv >= EXACT else np.full(len(deltas), taus, float)


def _listed(given: Any, kind: type[T], option: str) -> list[T]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f"{option} takes {kind.__name__} results. Open saved ones with load.")
    return items


def _ends(frontier: Frontier) -> tuple[np.ndarray, np.ndarray]:
    order = phrases.ordered_levels(frontier)
    return frontier.lower[order], frontier.upper[order]


def _frontier(ax: Axes, axis: _Axis, frontier: Frontier) -> list[Entry]:
    look, levels = NATURE_LOOKS[frontier.nature], axis.levels(frontier)
    lower, upper = (np.where(np.isfinite(end), end, np.nan) for end in _ends(frontier))
    name = phrases.nature_name(frontier)
    name += ", in-sample" if frontier.nature == "observed" else " Nature"
    if np.isnan(lower).all():
        return []
    is_sparse = np.isfinite(upper).sum() <= FEW_LEVELS or np.ptp(levels) == 0
    (line,) = ax.plot(
        levels,
        upper,
        color=look.color,
        linestyle=look.dashes if np.ptp(levels) else "none",
        linewidth=stroke(1.15),
        marker=look.marker if is_sparse else "none",
        markersize=dot(0.8),
        label=name,
        zorder=3,
    )
    places, floor, chords = _band(axis, frontier, lower, upper)
    is_exact = not any(point.status == "bounded" for point in frontier.points)
    if is_exact and not (chords - floor > VISIBLE * chords.max() + EXACT).any():
        return [(line, name)]
    if is_sparse:
        ax.vlines(levels, lower, upper, color=look.color, linewidth=stroke(0.6))
    ax.plot(
        places,
        floor,
        color=look.color,
        linestyle=look.dashes,
        linewidth=stroke(0.55),
        marker="_" if is_sparse else "none",
        markevery=np.isin(places, levels).tolist(),
        label=f"_{frontier.nature} lower bound",
    )
    band = ax.fill_between(places, floor, chords, color=look.color, alpha=0.22, linewidth=0)
    return [((band, line), f"{name}, bounds")]


def _band(
    axis: _Axis, frontier: Frontier, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Places, and both bounds at each. The frontier is convex, so a chord of upper bounds is an
    upper bound. A chord of lower bounds is none: there the certificates' lines serve."""
    order, levels, places = (
        phrases.ordered_levels(frontier),
        axis.levels(frontier),
        axis.dense(frontier),
    )
    places = places[places >= levels[np.isfinite(lower)].min()]
    lines = [point._bracket.line for point in frontier.points if point.status != "infeasible"]
    rows = map(frontier._rules.levels, np.interp(places, levels, frontier.delta[order]))
    floor = [max(0.0, *(line.height(row) for line in lines)) for row in rows]
    claimed = np.interp(places, levels, lower)
    return (
        places,
        np.where(np.isin(places, levels), claimed, floor),
        np.interp(places, levels, upper),
    )


def _unbounded(ax: Axes, axis: _Axis, frontier: Frontier) -> list[Entry]:
    """What is infinite runs to the top of the axes, so it is drawn once that is fixed."""
    look, levels, entries = NATURE_LOOKS[frontier.nature], axis.levels(frontier), list[Entry]()
    lower, upper = _ends(frontier)
    is_open, top = np.isfinite(lower) & np.isinf(upper), ax.get_ylim()[1]
    if is_open.any():
        rays = ax.vlines(levels[is_open], lower[is_open], top, color=look.color, alpha=0.45)
        entries.append((rays, f"{frontier.nature}: no upper bound proved"))
    if (infeasible := np.isinf(lower)).any():
        height = 1 - 0.04 * list(axis.comparison).index(frontier.nature)
        (marks,) = ax.plot(
            levels[infeasible],
            np.full(infeasible.sum(), height),
            linestyle="none",
            marker=look.marker,
            color=look.color,
            markerfacecolor="white",
            markersize=dot(0.8),
            transform=ax.get_xaxis_transform(),
            clip_on=False,
            label=f"{frontier.nature}: infeasible",
        )
        entries.append((marks, f"{frontier.nature}: infeasible"))
    return entries


def _formula(ax: Axes, axis: _Axis, frontier: Frontier) -> list[Entry]:
    if frontier.points[0].closed_form is None:
        return []
    Q, levels = frontier.distribution, axis.dense(frontier)
    taus = [min(at, 1) if axis.name == "tau" else tau_of(at, Q.tv) for at in levels.tolist()]
    heights = np.array([published(Q, frontier._rules, tau) for tau in taus])
    name, shape = "published formula", "-" if np.ptp(levels) else "_"
    (line,) = ax.plot(levels, heights, shape, color=INK, zorder=4, label=name)
    line.set(linewidth=stroke(0.3), markersize=dot(2.5))
    return [(line, name)]


def _sampling(ax: Axes, axis: _Axis, frontier: Frontier) -> list[Entry]:
    """The band holds the level of the axis fixed, however the levels were given."""
    if frontier.points[0].sampling_interval is None:
        return []
    Q, rules, levels = frontier.distribution, frontier._rules, axis.dense(frontier)
    held = np.minimum(levels, 1) if axis.name == "tau" else levels
    low, high = np.array([sampling_interval(Q, rules, axis.name, at) for at in held.tolist()]).T
    name = f"95% sampling, {'τ' if axis.name == 'tau' else 'δ'} fixed"
    color = to_rgba(NATURE_LOOKS[frontier.nature].color, 0.16)
    if np.ptp(levels) == 0:
        ax.vlines(levels[:1], low.min(), high.max(), color=color, linewidth=stroke(6), label=name)
    else:
        ax.fill_between(levels, low, high, color=color, linewidth=0, label=name)
    return [(Patch(color=to_rgba(GREY, 0.25), linewidth=0), name)]


def _run(ax: Axes, axis: _Axis, simulation: Simulation, inside: bool) -> list[Entry]:
    first, target = axis.first, simulation.target
    if simulation.criteria != first._rules.names:
        raise InputError(
            f"These runs measure {phrases.joined(simulation.criteria)}, and the frontier "
            f"{phrases.joined(first._rules.names)}. Simulate with the frontier's criteria."
        )
    aimed = axis.places(simulation.nature, np.array([target["delta"]], float), target["tau"])
    ends = axis.places(simulation.nature, simulation.delta, target["tau"])
    if not inside:
        name = "learner's end point"
        return [(_marks(ax, ends, simulation.epsilon, "o", "white", 1.15, name), name)]
    heights = np.array([target["epsilon"], simulation.epsilon[0]], float)
    ax.plot([aimed[0], ends[0]], heights, color=GREY, linewidth=stroke(0.35), zorder=2)
    target_name, end_name = "target set inside", "its end point"
    return [
        (_marks(ax, aimed, heights[:1], "_", GREY, 1.0, target_name), target_name),
        (_marks(ax, ends, heights[1:], "x", INK, 0.6, end_name), end_name),
    ]


def _model(ax: Axes, axis: _Axis, audit: Audit, marker: str) -> list[Entry]:
    names = axis.first._rules.names[:2]
    for name in names:
        if audit.violations.get(name) is None:
            reason = audit.undefined.get(name, "an audit measures built-in criteria only")
            raise InputError(f"Cannot place {audit.name!r}, which has no {name}: {reason}.")
    audited, groups = list(audit.by_group), axis.comparison.distribution.groups
    if set(map(label_text, audited)) != set(map(label_text, groups)):
        notify(
            f"The audit of {audit.name!r} has the groups {listing(audited)}, and the frontier "
            f"{listing(groups)}. Its place means little unless both are of the same data."
        )
    epsilon, delta = (np.array([audit.violations[name]], float) for name in names)
    place, size = axis.places("observed", delta, None), 2.0 if marker == "*" else 1.4
    name = f"{inert(audit.name, 28)} (audit)"
    return [(_marks(ax, place, epsilon, marker, "#F0E442", size, name), name)]


def _marks(ax: Axes, xs: Any, ys: Any, marker: str, fill: str, size: float, name: str = "") -> Any:
    return ax.plot(xs, ys, marker, color=INK, ms=dot(size), mfc=fill, zorder=5, label=name)[0]


def _frame(ax: Axes, axis: _Axis) -> None:
    first, comparison = axis.first, axis.comparison
    constraint = inert(first.subject_to, 28)
    horizontal = {
        "tau": f"{constraint} level, τ = δ/TV (TV = {comparison.distribution.tv:.3f})",
        "delta": f"{constraint} level, δ",
        "nature": "Nature",
    }[axis.name]
    label_axes(ax, horizontal, f"{inert(first.minimize, 28)}, ε")
    # Infeasible levels have no height, so they do not stretch the axis by themselves.
    levels = np.concatenate([axis.levels(frontier) for frontier in comparison.values()])
    ax.update_datalim(np.column_stack([levels, np.zeros(len(levels))]))
    ax.margins(x=0.02)
    if axis.name == "nature":
        ax.set_xticks(range(len(comparison)), list(comparison))
        ax.set_xlim(-0.5, len(comparison) - 0.5)
    elif ax.dataLim.width < EXACT:
        reach = max(1.0 if axis.name == "tau" else 2 * levels[0], levels[0]) or 1.0
        ax.set_xlim(-0.02 * reach, 1.02 * reach)
    is_open = any(np.isinf(frontier.upper).any() for frontier in comparison.values())
    top = (ax.dataLim.y1 if ax.dataLim.y1 > EXACT else 1.0) * (1.25 if is_open else 1.05)
    ax.set_ylim(-0.02 * top, top)

"""The learner's runs in the plane of their two violations."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from frontier.base.errors import InputError
from frontier.base.tolerances import EXACT
from frontier.display.phrases import level_name
from frontier.display.result import Result
from frontier.display.several import Several
from frontier.display.style import (
    GREY,
    INK,
    PALE,
    Entry,
    dot,
    drawing,
    inert,
    label_axes,
    legend_below,
    look_at,
    nature_looks,
    stroke,
    told_apart,
)
from frontier.frontiers import phrases
from frontier.frontiers.drawing.sketch import sketch_of
from frontier.learning.result import Simulation
from frontier.learning.selection import run_in, simulations_in

MOST_PATHS = 10
SETTLED = 100  # rounds; before this a few draws throw the mean across the whole plane


def plot_path(
    result: Result | Several[Simulation],
    *,
    ax: Axes | None = None,
    nature: str | None = None,
    tau: float | None = None,
    delta: float | None = None,
    preset: str | None = None,
) -> Axes:
    """Draw the learner's violations in the (δ, ε) plane, on their way to the target.

    The first rounds of a long run are left out. With a `half_life` the violations are the recent
    ones. Under drift the last Q's target is shaded, and the earlier ones are outlined.

    Parameters
    ----------
    result : Simulation, Report, or a dict or list of simulations
        Several are overlaid, each by its first run's path and the ends of all its runs.
    ax : matplotlib Axes, optional
        Where to draw. They keep your style, unless you give a `preset` too.
    nature : str, optional
        The Nature of a report's run. By default, the first.
    tau, delta : float, optional
        The level of a report's run. By default, the middle one.
    preset : {"neurips", "icml", "slides"}, optional
        The page. New axes are for NeurIPS by default.
    """
    several = simulations_in(result, "path")
    given = list(several.values()) if several else [result]
    runs = [run_in(one, nature, tau, delta) for one in given]
    if any(run.target["delta"] is None for run in runs):
        raise InputError("A run with no constraint has no (δ, ε) plane. Draw its convergence.")
    if len({run.criteria[:2] for run in runs}) > 1:
        raise InputError("These runs measure different criteria, so they share no plane.")
    targets: dict[Any, Any] = {(run.target["delta"], run.target["epsilon"]): run for run in runs}
    with drawing(ax, preset) as ax:
        entries = _overlaid(ax, several) if several else _alone(ax, runs[0])
        aims = (one.target for run in runs for one in run.drift)
        earlier: dict[Any, None] = {(aim["delta"], aim["epsilon"]): None for aim in aims}
        ax.update_datalim([*targets, *earlier])
        for level, epsilon in (corner for corner in earlier if corner not in targets):
            outline = Rectangle((0, 0), level, epsilon, fill=False, ec=GREY, ls="--")
            outline.set(linewidth=stroke(0.5), label="earlier target")
            entries.append((ax.add_artist(outline), "earlier target"))
        ax.margins(0.1)
        for (level, epsilon), run in targets.items():
            entries += _frontier(ax, result, run, level)
            target = Rectangle((0, 0), level, epsilon, fc=PALE, ec=GREY, label="target")
            target.set(linewidth=stroke(0.5), zorder=0.5, fill=len(targets) == 1)
            entries.append((ax.add_artist(target), "target"))  # add_patch would stretch the axes
        objective, constraint = (inert(name, 28) for name in runs[0].criteria[:2])
        label_axes(ax, f"{constraint}, δ", f"{objective}, ε")
        games = {
            f"{inert(run.nature)} Nature, {level_name(run.target['tau'], run.target['delta'])}"
            for run in runs
        }
        legend_below(ax, entries, games.pop() if len(games) == 1 else None)
    return ax


def _settled(simulation: Simulation) -> tuple[np.ndarray, np.ndarray]:
    """The rounds shown, and the (runs, rounds, 2) places."""
    shown = simulation.rounds >= min(SETTLED, simulation.rounds[-1] // SETTLED)
    recent = simulation.recent_violations
    places = simulation.violations if recent is None else recent
    return simulation.rounds[shown], places[:, shown, 1::-1]


def _alone(ax: Axes, simulation: Simulation) -> list[Entry]:
    rounds, paths = _settled(simulation)
    look = nature_looks([simulation.nature])[simulation.nature]
    name = f"{'recent ' * bool(simulation.half_life)}path, rounds {rounds[0]:,} to {rounds[-1]:,}"
    (line,) = ax.plot(
        *paths[0].T, color=look.color, lw=stroke(0.7), marker=".", ms=dot(0.7), label=name
    )
    entries: list[Entry] = [(line, name)]
    for path in paths[1:MOST_PATHS]:
        (line,) = ax.plot(*path.T, color=GREY, alpha=0.5, linewidth=stroke(0.3), zorder=1.5)
        entries.append((line, "other runs"))
    for name, points, marker in (("start", paths[:1, 0], "s"), ("end", paths[:, -1], "o")):
        (marks,) = ax.plot(*points.T, marker, color=INK, mfc="white", zorder=5, label=name)
        entries.append((marks, name))
    return entries


def _overlaid(ax: Axes, simulations: dict[str, Simulation]) -> list[Entry]:
    entries: list[Entry] = []
    names = told_apart(list(simulations), (36, 60))
    for at, (name, simulation) in enumerate(zip(names, simulations.values(), strict=True)):
        paths, look = _settled(simulation)[1], look_at(at)
        name += " (recent)" * bool(simulation.half_life)
        line: dict[str, Any] = {"color": look.color, "ls": look.dashes, "lw": stroke(0.6)}
        end: dict[str, Any] = {"marker": look.marker, "mec": INK, "mew": stroke(0.3)}
        ax.plot(*paths[0].T, label=name, **line)
        ax.plot(*paths[:, -1].T, ls="none", color=look.color, zorder=5, **end)
        entries.append((Line2D([], [], **line, **end), name))
    return entries


def _frontier(ax: Axes, result: object, simulation: Simulation, level: float) -> list[Entry]:
    """A report has the whole frontier, and a simulation only its point at the target's δ."""
    ends = [end for end in simulation.frontier.values() if end is not None]
    curves = sketch_of(result).curves.get("")
    if curves and len((frontier := curves[simulation.nature]).points) > 1:
        order = phrases.ordered_levels(frontier)
        name = "frontier" + (", upper bound" * any(p.status == "bounded" for p in frontier.points))
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # the path sets the view
        levels, heights = frontier.delta[order], frontier.upper[order]
        return [(ax.plot(levels, heights, color=INK, linewidth=stroke(0.5), label=name)[0], name)]
    if not ends:
        return []
    is_exact = len(ends) == 2 and ends[1] - ends[0] <= EXACT
    name = "frontier at the target's δ" if is_exact else "bounds on the frontier"
    (marks,) = ax.plot([level] * len(ends), ends, "+", color=INK, ms=dot(2.4), zorder=6, label=name)
    return [(marks, name)]

"""The tables of what was measured: a simulation and a replay."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from frontier.base.printing import rounded_up
from frontier.display.formats import Table
from frontier.display.phrases import bounds, counted, decimals_for, level_name, number
from frontier.display.several import traits_of
from frontier.display.stacking import NAMES, stack
from frontier.display.tables import tables_of, tables_together
from frontier.learning.result import Replay, Simulation

ROUNDED_OFF = 1e-14  # a smaller distance is the arithmetic's own


@tables_of.register
def simulation_tables(simulation: Simulation) -> list[Table]:
    target, recent = simulation.target, simulation.recent_violations
    levels = [target["epsilon"], *([] if target["delta"] is None else [target["delta"]])]
    levels += simulation.game.also.values()
    columns, ends = list(simulation.criteria), simulation.violations[:, -1]
    if recent is not None:  # the target is for the means that it steers by
        columns += [f"recent {name}" for name in simulation.criteria]
        ends, levels = np.c_[ends, recent[:, -1]], [None] * len(levels) + levels
    rows = [["target", *map(number, levels), "", ""]] + [
        [str(run), *map(number, end), _small(distance), f"{simulation.steered[run]:.1%}"]
        for run, (end, distance) in enumerate(zip(ends, simulation.distance[:, -1], strict=True))
    ]
    is_learner = simulation.forecaster == "blackwell"
    who = "The learner" if is_learner else f"The forecaster {simulation.forecaster}"
    title = (
        f"{who} after {counted(int(simulation.rounds[-1]), 'round')} against the "
        f"{simulation.nature} Nature"
    )
    table = Table(title, ["run", *columns, "distance", "steered"], rows, _notes(simulation))
    return [table, _schedule(simulation)] if simulation.drift else [table]


def _notes(simulation: Simulation) -> list[str]:
    target, knows, followed = simulation.target, f" The learner knows: {simulation.knows}.", ""
    if simulation.targets:
        last = ", ".join(map(number, simulation.targets[-1]))
        followed = f" It followed your estimates of the target, which end at ({last})."
    theory = "theory gives no bound for this target and knowledge"
    if simulation.drift:
        theory = "theory gives no bound under drift"
    if simulation.forecaster != "blackwell":
        knows, theory = "", "theory's bound is for the Blackwell strategy alone"
    if simulation.bound is not None:
        bound = float(simulation.bound[-1])
        theory = f"over many runs, theory's bound is {rounded_up(bound, _decimals(bound))}"
    spread, slope = np.sqrt(np.mean(simulation.distance[:, -1] ** 2)), simulation.slope
    notes = [
        f"Adversary: {simulation.adversary}.{knows} Seed: {simulation.seed}.{followed}",
        f"The {'last ' * bool(simulation.drift)}frontier at "
        f"{level_name(target['tau'], target['delta'])} is {_frontier(simulation.frontier)}.",
        "Violations are those of the people, actions and outcomes drawn. Steered is the share of "
        "rounds spent outside the target.",
        f"The root-mean-square distance to the target is {_small(spread)}; {theory}."
        + ("" if slope is None else f" Its fitted slope on log axes is {number(slope, 2)}."),
    ]
    if simulation.half_life:
        notes.append(f"{_forgetting(simulation.half_life)} The distance is a recent figure too.")
    return notes


def _schedule(simulation: Simulation) -> Table:
    lasts = [*(one.start - 1 for one in simulation.drift[1:]), simulation.rounds[-1]]
    distances = simulation.distance[:, simulation.rounds.searchsorted(lasts)]
    rows = [
        [
            f"{one.start:,}",
            one.source or str(count),
            number(one.target["epsilon"]),
            number(one.target["delta"]),
            _frontier(one.frontier),
            _small(np.sqrt(np.mean(distance**2))),
        ]
        for count, (one, distance) in enumerate(zip(simulation.drift, distances.T, strict=True), 1)
    ]
    columns = ["from round", "Q", "target ε", "target δ", "frontier", "distance at its end"]
    return Table("The Qs in force", columns, rows, ["Distance is the root mean square over runs."])


def _frontier(ends: Mapping[str, float | None]) -> str:
    lower, upper = (math.inf if end is None else end for end in (ends["lower"], ends["upper"]))
    return bounds(lower, upper)


def _forgetting(half_life: float) -> str:
    return f"In recent figures a round's weight halves every {half_life:,.12g} rounds."


def _decimals(distance: float) -> int:
    """Enough for three significant digits."""
    return decimals_for(distance, 3, ROUNDED_OFF)


def _small(distance: float) -> str:
    return number(distance, _decimals(distance)) if distance > ROUNDED_OFF else "0"


@tables_of.register
def replay_tables(replay: Replay) -> list[Table]:
    main = [replay.target["epsilon"], replay.target["delta"]]
    targets, recent = dict(zip(replay.violations, main, strict=False)), replay.recent_violations
    figures = [
        (name, value, (recent or {}).get(name), targets.get(name))
        for name, value in replay.violations.items()
    ]
    figures.append(("mean squared error", replay.loss, replay.recent_loss, None))
    if replay.suggestion_loss is not None:
        losses = replay.suggestion_loss, replay.recent_suggestion_loss
        figures.append(("mean squared error of the suggestions", *losses, None))
    notes = [_forgetting(replay.half_life)] if replay.half_life else []
    if None in (recent or replay.violations).values():
        notes.append("A gap is blank if only one group is left to measure it on.")
    return [
        Table(
            f"The learner over {counted(replay.rows, 'row')}, for the {replay.nature} Nature",
            ["figure", *(["overall", "recent"] if recent else ["value"]), "target"],
            [
                [name, *map(number, [value, late, level] if recent else [value, level])]
                for name, value, late, level in figures
            ],
            [*notes, replay.guarantee],
        )
    ]


@tables_together.register
def _side_by_side(_: Simulation, results: Mapping[str, Simulation]) -> list[Table]:
    """A row for each, with the means over its runs."""
    tables = {}
    for name, simulation in results.items():
        ends, target = simulation.violations[:, -1], simulation.target
        levels = {"target ε": target["epsilon"], "target δ": target["delta"]}
        row = {"forecaster": simulation.forecaster, "Nature": simulation.nature}
        row["adversary"] = simulation.adversary
        row |= {heading: number(level) for heading, level in levels.items() if level is not None}
        row |= dict(zip(simulation.criteria, map(_mean, ends.T), strict=True))
        if simulation.recent_violations is not None:
            row["half-life"] = f"{simulation.half_life:,.12g}"
            late = zip(simulation.criteria, simulation.recent_violations[:, -1].T, strict=True)
            row |= {f"recent {name}": _mean(values) for name, values in late}
        distances = simulation.distance[:, -1]
        row["distance"] = _mean(distances, _decimals(distances.mean()))
        rounds = counted(int(simulation.rounds[-1]), "round")
        notes = [f"{counted(len(ends), 'run')} of {rounds}, from seed {simulation.seed}.", _MEANS]
        tables[name] = Table("", list(row), [list(row.values())], notes)
    table = stack(tables, "")
    return [_without_constant(table, "Where the runs ended", _SETTINGS)]


_SETTINGS = ("forecaster", "Nature", "adversary", "target ε", "target δ")
_MEANS = (
    "Each figure is the mean over the runs, ± its standard error if there are several. Distance is "
    "Euclidean, from the mean payoff to the target, so it need not rank runs as a violation does."
)


def _mean(values: np.ndarray, digits: int | None = None) -> str:
    if len(values) == 1:
        return number(values[0], digits)
    error = values.std(ddof=1) / np.sqrt(len(values))
    return f"{number(values.mean(), digits)} ± {number(error, digits)}"


def _without_constant(table: Table, title: str, settings: Sequence[str]) -> Table:
    """Settings that every row shares move to a note."""
    columns = dict(zip(table.columns, zip(*table.rows, strict=True), strict=True))
    shared = [name for name in settings if len(set(columns.get(name, ()))) == 1]
    note = "; ".join(f"{name}: {columns.pop(name)[0]}" for name in shared)
    for name in settings:  # nor is a column needed for what the names say
        cells = zip(columns.get(name, ()), columns[NAMES], strict=False)
        if name in columns and all(cell and cell in result for cell, result in cells):
            del columns[name]
    notes = [f"{note[0].upper()}{note[1:]}."] if note else []
    rows = list(zip(*columns.values(), strict=True))
    return Table(title, list(columns), rows, [*notes, *table.notes])


@traits_of.register
def _traits(simulation: Simulation) -> dict[str, str]:
    delta = simulation.target["delta"]
    return {
        "source": simulation.game.source,
        "forecaster": simulation.forecaster,
        "nature": simulation.nature,
        "adversary": f"against {simulation.adversary}",
        "knows": f"knows {simulation.knows}",
        "half_life": f"half-life {simulation.half_life:g}"
        if simulation.half_life
        else "no forgetting",
    } | ({} if delta is None else {"level": f"δ = {delta:.4g}"})

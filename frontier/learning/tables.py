"""The tables of what was measured: a simulation and a replay."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from frontier.base.printing import rounded_up
from frontier.display.formats import Table
from frontier.display.phrases import bounds, counted, level_name, number
from frontier.display.several import traits_of
from frontier.display.stacking import NAMES, stack
from frontier.display.tables import tables_of, tables_together
from frontier.learning.replaying import Replay
from frontier.learning.simulation import Simulation


@tables_of.register
def simulation_tables(simulation: Simulation) -> list[Table]:
    target = simulation.target
    levels = [target["epsilon"], *([] if target["delta"] is None else [target["delta"]])]
    levels += simulation.game.also.values()
    ends = zip(simulation.violations[:, -1], simulation.distance[:, -1], strict=True)
    rows = [["target", *map(number, levels), "", ""]] + [
        [str(run), *map(number, end), number(distance, 6), f"{simulation.steered[run]:.1%}"]
        for run, (end, distance) in enumerate(ends)
    ]
    lower, upper = (
        math.inf if end is None else end
        for end in (simulation.frontier["lower"], simulation.frontier["upper"])
    )
    followed = ""
    if simulation.targets:
        last = ", ".join(map(number, simulation.targets[-1]))
        followed = f" It followed your estimates of the target, which end at ({last})."
    who, knows = "The learner", f" The learner knows: {simulation.knows}."
    spread = np.sqrt(np.mean(simulation.distance[:, -1] ** 2))
    theory = "theory gives no bound for this target and knowledge"
    if simulation.forecaster != "blackwell":
        who, knows = f"The forecaster {simulation.forecaster}", ""
        theory = "theory's bound is for the Blackwell strategy alone"
    if simulation.bound is not None:
        theory = f"over many runs, theory's bound is {rounded_up(simulation.bound[-1], 6)}"
    return [
        Table(
            f"{who} after {counted(int(simulation.rounds[-1]), 'round')} against the "
            f"{simulation.nature} Nature",
            ["run", *simulation.criteria, "distance", "steered"],
            rows,
            [
                f"Adversary: {simulation.adversary}.{knows} Seed: {simulation.seed}.{followed}",
                f"The frontier at {level_name(target['tau'], target['delta'])} is "
                f"{bounds(lower, upper)}.",
                "Violations are those of the actions and outcomes drawn. Steered is the share of "
                "rounds spent outside the target.",
                f"The root-mean-square distance to the target is {spread:.6f}; {theory}.",
            ],
        )
    ]


@tables_of.register
def replay_tables(replay: Replay) -> list[Table]:
    main = [replay.target["epsilon"], replay.target["delta"]]
    targets = dict(zip(replay.violations, main, strict=False))
    rows = [[name, number(v), number(targets.get(name))] for name, v in replay.violations.items()]
    rows.append(["mean squared error", number(replay.loss), ""])
    if replay.suggestion_loss is not None:
        rows.append(["mean squared error of the suggestions", number(replay.suggestion_loss), ""])
    return [
        Table(
            f"The learner over {counted(replay.rows, 'row')}, for the {replay.nature} Nature",
            ["figure", "value", "target"],
            rows,
            [replay.guarantee],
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
        row["distance"] = _mean(simulation.distance[:, -1])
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


def _mean(values: np.ndarray) -> str:
    if len(values) == 1:
        return number(values[0])
    return f"{number(values.mean())} ± {number(values.std(ddof=1) / np.sqrt(len(values)))}"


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
    } | ({} if delta is None else {"level": f"δ = {delta:.4g}"})

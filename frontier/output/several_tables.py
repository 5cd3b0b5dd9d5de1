"""One table for several results, each under its name."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from frontier.analysis.frontiers import Comparison
from frontier.analysis.simulation import Simulation
from frontier.output import phrases
from frontier.output.formats import Table
from frontier.output.frontier_tables import main_tables
from frontier.output.phrases import counted, number

NAMES = "result"  # the heading of their column


def frontiers_table(results: Mapping[str, Comparison]) -> Table:
    """The main tables, one under another, and each sample's error in a note."""
    tables = {}
    for name, comparison in results.items():
        error = phrases.sampled_tv(comparison.distribution)
        tables[name] = main_tables(comparison)[0].noting([error, _NO_SAMPLING] if error else [])
    return _stacked(tables, "The frontiers")


_NO_SAMPLING = "These figures take each sample as Q, so they omit sampling error."


def simulations_table(results: Mapping[str, Simulation]) -> Table:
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
    table = _stacked(tables, "")
    return _without_constant(table, "Where the runs ended", _SETTINGS)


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


def stacked(results: Mapping[str, Sequence[Table]]) -> list[Table]:
    """Tables with the same columns become one."""
    alike: dict[tuple[str, ...], dict[str, Table]] = {}
    for name, tables in results.items():
        for at, table in enumerate(tables):
            heading = ("main",) if at == 0 else (table.title, *table.columns)
            alike.setdefault(heading, {})[name] = table
    return [_stacked(tables, "Results side by side") for tables in alike.values()]


def _stacked(tables: Mapping[str, Table], title_if_mixed: str) -> Table:
    columns: list[str] = []
    for table in sorted(tables.values(), key=lambda table: -len(table.columns)):
        columns += [column for column in table.columns if column not in columns]
    rows = [
        [name, *(dict(zip(table.columns, row, strict=True)).get(column, "") for column in columns)]
        for name, table in tables.items()
        for row in table.rows
    ]
    titles = {name: table.title for name, table in tables.items()}
    is_mixed = len(set(titles.values())) > 1
    notes = {
        name: [f"{table.title.rstrip('.')}."] * is_mixed + list(table.notes)
        for name, table in tables.items()
    }
    title = title_if_mixed if is_mixed else next(iter(titles.values()))
    return Table(title, [NAMES, *columns], rows, attributed(notes))


def attributed(notes: Mapping[str, Iterable[str]]) -> list[str]:
    """Each note once: first those that are not true of all, after the names that they are of."""
    owners: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in dict.fromkeys(filter(None, own)):
            owners.setdefault(note, []).append(name)
    by_owners: dict[str, list[str]] = {}
    for note, names in owners.items():
        if len(names) < len(notes):
            by_owners.setdefault(phrases.joined(names), []).append(note)
    common = [note for note, names in owners.items() if len(names) == len(notes)]
    return [_under(names, " ".join(own)) for names, own in by_owners.items()] + common


def _under(name: str, notes: str) -> str:
    opening, colon, rest = notes.partition(":")
    return (
        f"{name}:{rest}"
        if colon and opening.lower() in (name.lower(), "q")
        else f"{name} – {notes}"
    )

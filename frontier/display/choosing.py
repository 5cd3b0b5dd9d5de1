"""The part of a result's tables that an author wants in a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from numbers import Real
from typing import Any

from frontier.base.errors import InputError, option
from frontier.base.labels import label_text, listing
from frontier.display.formats import Table
from frontier.display.phrases import number
from frontier.display.stacking import NAMES

Columns = str | Iterable[str] | Mapping[str, str]
Rows = Mapping[str, Any]

CONTINUES = "– "  # opens a row that says more about the one above
_SPELT = {"tau": "τ", "delta": "δ", "epsilon": "ε", "−": "-", "–": "-"}


def headings_of(columns: Columns) -> dict[str, str | None]:
    """Each chosen column, with its new heading if it has one."""
    if isinstance(columns, Mapping):
        chosen: dict[str, str | None] = {str(old): str(new) for old, new in columns.items()}
    else:
        names = columns.split(",") if isinstance(columns, str) else columns
        chosen = dict.fromkeys(str(name).strip() for name in names)
    if not chosen:
        raise InputError(f"{option('columns')} is empty. Name a column, or leave it out.")
    return chosen


def _as_typed(heading: str) -> str:
    for spelling, symbol in _SPELT.items():
        heading = heading.replace(spelling, symbol)
    return heading.lower()


def picked(offers: Sequence[Sequence[str]], columns: Columns) -> tuple[int, dict[str, str]]:
    """The first of the tables that has all the columns, and their headings there, old and new."""
    headings = headings_of(columns)
    for at, offer in enumerate(offers):
        known = {_as_typed(name): name for name in offer}
        if all(_as_typed(name) in known for name in headings):
            found = {known[_as_typed(name)]: new for name, new in headings.items()}
            names = {NAMES: None} if NAMES in offer and NAMES not in found else {}
            return at, {old: old if new is None else new for old, new in (names | found).items()}
    tables = "; or ".join(", ".join(offer) for offer in offers)
    raise InputError(f"No table here has all of {listing(list(headings))}. Choose from: {tables}.")


def kept_rows(tables: Sequence[Table], rows: Rows) -> list[list[bool]]:
    """For each table, which rows have one of the given cells in each named column that it has."""
    if not isinstance(rows, Mapping) or not rows:
        raise InputError(f"{option('rows')} takes cells by their column: {{'tau': [0, 0.5]}}.")
    kept = [[True] * len(table.rows) for table in tables]
    for name, given in rows.items():
        columns = [_cells(table, str(name)) for table in tables]
        known = list(dict.fromkeys(cell for cells in columns for cell in cells))
        if not known:
            raise InputError(f"No table here has a column {name!r} to choose rows by.")
        values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        wanted = {_cell_for(value, name, known) for value in values}
        for own, cells in zip(kept, columns, strict=True):
            for at, cell in enumerate(cells):
                own[at] &= cell in wanted
    if not any(kept[0]):
        raise InputError(f"{option('rows')} leaves no row of the table.")
    return kept


def _cells(table: Table, column: str) -> list[str]:
    cells: list[str] = []
    if (heading := _as_typed(column)) in (headings := list(map(_as_typed, table.columns))):
        for cell in (row[headings.index(heading)] for row in table.rows):
            cells.append(cells[-1] if cells and cell.startswith(CONTINUES) else cell)
    return cells


def _cell_for(value: Any, column: str, known: list[str]) -> str:
    spellings = [label_text(value), *([number(float(value))] if isinstance(value, Real) else [])]
    for cell in (cell for cell in spellings if cell in known):
        return cell
    raise InputError(f"No row has {column} {spellings[0]}. Choose from {listing(known)}.")


def with_rows(tables: Sequence[Table], kept: Sequence[Sequence[bool]]) -> list[Table]:
    pairs = zip(tables, kept, strict=True)
    return [replace(table, rows=[*compress(table.rows, own)]) for table, own in pairs if any(own)]


def with_columns(tables: Sequence[Table], columns: Columns) -> Table:
    tables = [*tables, *filter(None, (_joined(tables[0], other) for other in tables[1:]))]
    at, headings = picked([table.columns for table in tables], columns)
    table = tables[at]
    places = [list(table.columns).index(old) for old in headings]
    rows = [[row[place] for place in places] for row in table.rows]
    return replace(table, columns=list(headings.values()), rows=rows)


def _joined(main: Table, other: Table) -> Table | None:
    """Both side by side, if the columns that they share name the same rows."""
    shared = [column for column in main.columns if column in other.columns]
    own = [at for at, column in enumerate(other.columns) if column not in shared]

    def keys(table: Table) -> list[tuple[str, ...]]:
        return [tuple(row[table.columns.index(column)] for column in shared) for row in table.rows]

    cells = {key: [row[at] for at in own] for key, row in zip(keys(other), other.rows, strict=True)}
    if not own or len(cells) < len(other.rows) or not cells.keys() <= set(keys(main)):
        return None
    rows = [
        [*row, *cells.get(key, [""] * len(own))]
        for key, row in zip(keys(main), main.rows, strict=True)
    ]
    columns = [*main.columns, *(other.columns[at] for at in own)]
    return Table(main.title, columns, rows, [*main.notes, *other.notes])

"""The part of a result's tables that an author wants in a paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from frontier.base.errors import InputError, option
from frontier.base.labels import listing
from frontier.display.formats import Table
from frontier.display.stacking import NAMES

Columns = str | Iterable[str] | Mapping[str, str]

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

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
    at, headings = picked([table.columns for table in tables], columns)
    table = tables[at]
    places = [list(table.columns).index(old) for old in headings]
    rows = [[row[place] for place in places] for row in table.rows]
    return replace(table, columns=list(headings.values()), rows=rows)

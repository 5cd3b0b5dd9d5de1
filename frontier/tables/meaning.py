"""`read_as`: the user says what a cell means, by renaming it or by vouching for it as it is."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import clean_label, label_key, label_text, plain_label
from frontier.tables.columns import Column, Table, name_key, renumber, require_columns
from frontier.tables.options import ReadAs, written


@dataclass(frozen=True)
class Meaning:
    written: str  # empty for an empty cell
    meant: bool | int | float | str | None  # None is missing
    column: str | None = None  # None is every column but those of counts and weights


Meanings = tuple[Meaning, ...]


def meanings_of(read_as: ReadAs | Meanings | None) -> Meanings:
    """The option as a list. Of two entries for a cell, the later one holds."""
    if read_as is None:
        return ()
    if isinstance(read_as, tuple) and all(isinstance(entry, Meaning) for entry in read_as):
        return read_as
    if not isinstance(read_as, Mapping):
        raise InputError(f"read_as takes a dict, such as {{'M.': 'M'}}, not {read_as!r}.")
    by_column = {name: own for name, own in read_as.items() if isinstance(own, Mapping)}
    return (
        *(_meaning(cell, meant, None) for cell, meant in read_as.items() if cell not in by_column),
        *(_meaning(*pair, str(name)) for name, own in by_column.items() for pair in own.items()),
    )


def _meaning(cell: Any, meant: Any, column: str | None) -> Meaning:
    label = plain_label(meant)
    if not isinstance(label, int | float | str | None) or isinstance(meant, Mapping | set):
        raise InputError(f"In read_as, {cell!r} must mean one label or None, not {meant!r}.")
    return Meaning(label_key(clean_label(cell), keep_case=True), label, column)


def table_as_meant(table: Table, read_as: ReadAs | Meanings | None, keep_case: bool) -> Table:
    if not (meanings := meanings_of(read_as)):
        return table

    def several(columns: list[Column]) -> list[Column]:
        return [as_meant(column, meanings, keep_case) for column in columns]

    def single(column: Column | None) -> Column | None:
        return column and as_meant(column, meanings, keep_case)

    if isinstance(read_as, Mapping):
        advice = "read_as can name any column that is read, but for counts and weights."
        columns = [*table.group, *table.features, *table.strata, *table.other_forecasts]
        names = [column.name for column in (*columns, table.outcome, table.forecast) if column]
        require_columns([entry.column for entry in meanings if entry.column], names, advice)
    return replace(
        table,
        group=several(table.group),
        features=several(table.features),
        strata=several(table.strata),
        outcome=single(table.outcome),
        forecast=single(table.forecast),
        other_forecasts=several(table.other_forecasts),
    )


def as_meant(column: Column, read_as: ReadAs | Meanings | None, keep_case: bool = False) -> Column:
    """The column with its cells renamed. What they now say is vouched for."""
    meant = meanings_in(column.name, meanings_of(read_as), keep_case)
    if column.is_as_meant or not meant:
        return column
    keys = [label_key(clean_label(value), keep_case) for value in column.values.tolist()]
    found = [at for at, key in enumerate(keys) if key in meant]
    if not found:
        return column
    is_text = column.values.dtype.kind == "T"
    values = column.values.astype(column.values.dtype if is_text else object)
    for at in found:
        label = meant[keys[at]]
        values[at] = label_key(label, keep_case=True) if is_text else label
    # Cells that now say the same share a code.
    first: dict[Any, int] = {}
    alike = np.array([first.setdefault(value, at) for at, value in enumerate(values.tolist())])
    used, codes = renumber(alike[column.codes], len(values))
    return replace(
        column,
        values=values[used],
        codes=codes,
        order=tuple(meant.get(label_key(x, keep_case), x) for x in column.order),
        vouched=frozenset(label_key(clean_label(meant[keys[at]])) for at in found),
        is_as_meant=True,
    )


def meanings_in(name: str, meanings: Meanings, keep_case: bool) -> dict[str, Any]:
    """What is meant in one column, by the key of what is written."""
    return {
        label_key(entry.written, keep_case): entry.meant
        for entry in meanings
        if entry.column is None or name_key(entry.column) == name_key(name)
    }


def saying(cell: Any, meant: Any) -> str:
    """For a message: the option that says that one cell means another, as the user writes it."""
    old, new = (None if x is None else label_text(x)[:60] for x in (cell, meant))
    word = "=".join(re.sub("(?<![<>])=", r"\\=", text or "") for text in (old, new))
    return written("read_as", {old or "": new}, shlex.quote(word))

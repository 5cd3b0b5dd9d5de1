"""A signal of the group, as a user gives it and as a file holds it."""

import csv
import io
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from frontier.base.errors import InputError, file_error, number_within
from frontier.base.labels import (
    Label,
    LabelFinder,
    clean_label,
    label_number,
    label_order,
    label_text,
    listing,
    plain_label,
)
from frontier.base.limits import MAX_ATOMS, MAX_GROUPS
from frontier.population.stored import StoredLabel

MAX_VALUES = MAX_GROUPS + 1
MAX_BYTES = 32 * MAX_ATOMS * MAX_VALUES
ROUNDED = 1e-6  # by which a row may miss a sum of 1; it is then rescaled


@dataclass(frozen=True)
class Signal:
    """A row of chances for each of `groups`, or else for each of Q's groups in their order."""

    rows: tuple[tuple[float, ...], ...]
    groups: tuple[StoredLabel, ...] | None = None

    @classmethod
    def of(cls, given: Any) -> "Signal":
        groups, entries = _entries(given)
        if not 0 < len(entries) <= MAX_ATOMS:
            raise InputError(f"A signal has a row for each group, and this has {len(entries):,}.")
        if not any(map(_is_row, entries)):
            entries = _indicators(entries)
        names = groups or range(1, len(entries) + 1)
        owner = "for group {!r}" if groups else "number {}"
        rows = [_chances(row, owner.format(s)) for s, row in zip(names, entries, strict=True)]
        if len({len(row) for row in rows}) > 1:
            raise InputError("The signal's rows differ in length. Give each all of the values.")
        return cls(tuple(rows), groups)

    def matrix(self, groups: Sequence[Label]) -> np.ndarray:
        rows = np.array(self.rows)
        if self.groups is not None:
            rows = rows[self._rows_of(groups)]
        elif len(rows) != len(groups):
            raise InputError(
                f"The signal needs a row for each of the {len(groups):,} groups "
                f"({listing(groups)}), and it has {len(rows):,}."
            )
        return rows / rows.sum(axis=1, keepdims=True)

    def _rows_of(self, groups: Sequence[Label]) -> list[int]:
        """Rows for other groups are ignored, so that one signal serves any subset of its groups."""
        finder, row_of = LabelFinder(groups), {}
        for row, group in enumerate(self.groups or ()):
            if (place := finder.position(group)) is not None and place in row_of:
                raise InputError(f"The signal has two rows for the group {groups[place]!r}.")
            row_of[place] = row
        if missed := [group for place, group in enumerate(groups) if place not in row_of]:
            raise InputError(
                f"The signal misses {listing(missed)}. Give it a row for every group; it has "
                f"{listing(self.groups or ())}."
            )
        return [row_of[place] for place in range(len(groups))]


def _entries(given: Any) -> tuple[tuple[Label, ...] | None, list[Any]]:
    if isinstance(given, Signal):
        return given.groups, list(given.rows)
    if hasattr(given, "iloc"):  # pandas: its index names the groups, unless it only counts rows
        groups = None if type(given.index).__name__ == "RangeIndex" else given.index
        return None if groups is None else tuple(map(plain_label, groups)), given.values.tolist()
    if isinstance(given, Mapping):
        pairs = sorted(given.items(), key=lambda pair: label_order(plain_label(pair[0])))
        entries = [entry for _, entry in pairs]
        if entries and all(isinstance(entry, Mapping) for entry in entries):
            values = list(dict.fromkeys(value for entry in entries for value in entry))
            entries = [[entry.get(value, 0.0) for value in values] for entry in entries]
        return tuple(plain_label(group) for group, _ in pairs), entries
    if not _is_row(given):
        raise InputError(
            f"A signal is a row of chances or a label for each group, not {repr(given)[:80]}."
        )
    return None, list(given)


def _is_row(entry: Any) -> bool:
    is_scalar = isinstance(entry, str | bytes) or getattr(entry, "ndim", 1) == 0
    return isinstance(entry, Iterable) and not is_scalar and not isinstance(entry, Mapping | set)


def _indicators(entries: list[Any]) -> list[list[float]]:
    labels = list(map(clean_label, entries))
    if None in labels:
        raise InputError("The signal lacks a value for some group. Give each group one.")
    if any(isinstance(label, float) and not label.is_integer() for label in labels):
        raise InputError(
            "The signal gives a group one fraction. Give each group a label, or a whole row of "
            "chances, such as [0.8, 0.2]."
        )
    values = list(dict.fromkeys(labels))
    _check_width(len(values))
    return [[float(label == value) for value in values] for label in labels]


def _check_width(values: int) -> None:
    if values > MAX_VALUES:
        raise InputError(f"The signal takes {values:,} values, and the limit is {MAX_VALUES}.")


def _chances(row: Any, owner: str) -> tuple[float, ...]:
    if not _is_row(row):
        raise InputError(f"The signal's row {owner} is {row!r}, where the others list chances.")
    row = list(row)
    _check_width(len(row))
    chances = tuple(number_within(c, f"A chance in the signal's row {owner}", 0, 1) for c in row)
    if abs(math.fsum(chances) - 1) > ROUNDED:
        raise InputError(
            f"The signal's row {owner} sums to {math.fsum(chances):.10g}. Each row holds one "
            "group's chances of the signal's values, so it must sum to 1."
        )
    return chances


def read_signal(path: Path) -> Signal:
    """From JSON, or from CSV: a header, then each group with its label or its chances."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            text = file.read(MAX_BYTES + 1)
        if len(text) > MAX_BYTES:
            raise InputError(f"{path} is too large to be a signal, which has a row for each group.")
        if text.lstrip().startswith(("[", "{")):
            return Signal.of(json.loads(text, object_pairs_hook=_once_each))
        rows = [row for row in csv.reader(io.StringIO(text)) if any(map(str.strip, row))]
    except OSError as error:
        raise file_error("read", path, error) from error
    except (UnicodeError, csv.Error, json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a signal in CSV or JSON: {error}.") from error
    if len(rows) < 2 or min(map(len, rows)) < 2:
        raise InputError(
            f"{path} needs a header, and then a line for each group: its name, a comma, and its "
            "signal's label or its chances of each value."
        )
    return Signal.of(_once_each([(row[0].strip(), _cells(row[1:])) for row in rows[1:]]))


def _cells(texts: list[str]) -> Any:
    numbers = [label_number(text.strip()) for text in texts]
    read = [text if number is None else number for text, number in zip(texts, numbers, strict=True)]
    return read if len(read) > 1 else read[0]


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, entry in pairs:
        if key in entries:
            raise InputError(f"The signal has two rows for {label_text(key)!r}.")
        entries[key] = entry
    return entries

"""A table's columns as they were read, and how they are found by name."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import Label, clean_label, label_key, listing


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`, so that a value is cleaned once however often it occurs."""

    name: str
    values: np.ndarray  # each is used by some row; they need not be distinct
    codes: np.ndarray
    lines: np.ndarray
    unit: str = "line"  # what `lines` counts
    decimal: str | None = None  # the decimal mark, if the user named it
    usual_decimal: str = "."  # the mark that files of this kind mostly use
    order: tuple[Label, ...] = ()  # its labels' own order, if its type has one
    precision: np.dtype = field(default_factory=lambda: np.dtype(float))  # of its floats, as given
    vouched: frozenset[str] = frozenset()  # the keys of labels that the user says are meant
    is_as_meant: bool = False  # whether `read_as` has renamed its cells

    def vouches(self, label: Label) -> bool:
        return label_key(clean_label(label)) in self.vouched

    def take(self, keep: np.ndarray) -> "Column":
        """The rows that the mask `keep` selects."""
        if keep.all():
            return self
        used, codes = renumber(self.codes[keep], len(self.values))
        return replace(self, values=self.values[used], codes=codes, lines=self.lines[keep])

    def first(self, flagged: np.ndarray) -> str:
        """For a message: where the first flagged row is, and what it holds."""
        row = int(flagged.argmax())
        value = clean_label(self.values[self.codes[row]])
        held = "is empty" if value is None else f"holds {str(value)[:60]!r}"
        return f"Column {self.name!r}, {self.unit} {self.lines[row]}, {held}"


@dataclass(frozen=True)
class Table:
    """The columns that play a part, all of one length."""

    group: list[Column]
    features: list[Column]
    outcome: Column | None
    forecast: Column | None
    count: Column | None
    weight: Column | None
    name: str = ""
    notices: list[str] = field(default_factory=list)
    other_forecasts: list[Column] = field(default_factory=list)
    strata: list[Column] = field(default_factory=list)
    features_are_named: bool = True  # and not just the file's other columns


def renumber(codes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Which of 0, …, size − 1 occur in `codes`, and the codes counted among those alone."""
    used = np.zeros(size, dtype=bool)
    used[codes] = True
    if used.all():
        return np.arange(size), codes.astype(np.int32, copy=False)
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[codes]


def name_key(name: object) -> str:
    """What two spellings of a column's name share."""
    return re.sub(r"[ _]+", " ", label_key(clean_label(name)))


def positions_of(name: str, header: Sequence[str]) -> list[int]:
    """Where a column is, more than once if it is repeated. An exact spelling wins."""
    exact = [at for at, cell in enumerate(header) if cell.strip() == name]
    return exact or [at for at, cell in enumerate(header) if name_key(cell) == name_key(name)]


def require_columns(names: Sequence[str], header: Sequence[str], hint: str = "") -> None:
    for name in names:
        if not positions_of(name, header):
            known = [cell.strip() for cell in header if cell.strip()]
            nearest = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean {nearest[0]!r}?" if nearest else hint
            for cell in (cell for cell in known if cell.startswith(f"{name},")):
                advice = f"On the command line, write a name with a comma as '\"{cell}\"'."
            raise InputError(
                f"There is no column {name!r} among {listing(known, 40)}. {advice}".strip()
            )

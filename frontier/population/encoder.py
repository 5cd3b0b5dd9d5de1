"""How a row of raw feature values finds its context."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import (
    EVERYONE,
    NO_NUMBER,
    Label,
    LabelFinder,
    as_printed,
    clean_label,
    label_key,
    label_number,
    listing,
    plain_label,
)
from frontier.population.binning import Edges, bin_label, into_bins
from frontier.tables.cleaning import Labelled, combine, read_labels
from frontier.tables.columns import Column, positions_of, require_columns
from frontier.tables.numbers import read_numbers


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """A context is a combination of labels and bins, with one for each feature."""

    contexts: Sequence[Label]
    features: tuple[str, ...] = ()
    edges: tuple[Edges | None, ...] = ()  # for each feature; None where it is not binned
    keep_case: bool = True

    @property
    def is_learned(self) -> bool:
        return isinstance(self, LearnedEncoder)

    @property
    def is_binned(self) -> bool:
        """Whether the contexts are the bins of one number, and so lie on a line."""
        return len(self.edges) == 1 and self.edges[0] is not None

    def context_of(self, row: Any) -> Label:
        if not self.features:
            if isinstance(self.contexts, range):
                return plain_label(row)
            return EVERYONE if self.contexts == (EVERYONE,) else self._finders[0].find(row)
        values = feature_values(row, self.features)
        labels = tuple(self._label(position, value) for position, value in enumerate(values))
        return labels if len(labels) > 1 else labels[0]

    def positions(self, columns: list[Column]) -> np.ndarray:
        """Each row's place among the contexts, or -1. There is a column for each feature."""
        places, _ = self.places(columns)
        return np.where(places < len(self.contexts), places, -1)

    def places(self, columns: list[Column]) -> tuple[np.ndarray, list[Label]]:
        """Each row's place among the contexts followed by the new ones, and those new ones."""
        if self.features:
            found = combine([self._labels(at, column) for at, column in enumerate(columns)])
        else:
            found = Labelled(list(map(self.context_of, columns[0].values)), columns[0].codes)
        place = {context: at for at, context in enumerate(self.contexts)}
        places = np.array([place.setdefault(label, len(place)) for label in found.labels], int)
        return places[found.codes], list(place)[len(self.contexts) :]

    def _labels(self, position: int, column: Column) -> Labelled:
        if (edges := self.edges[position]) is not None:
            return into_bins(new_numbers(column), edges)
        seen = read_labels(column, self.keep_case, [])
        return Labelled(list(map(self._finders[position].find, seen.labels)), seen.codes)

    def _label(self, position: int, value: Any) -> Label:
        edges = self.edges[position]
        if edges is None:
            return self._finders[position].find(value)
        label = clean_label(value)
        number = label_number(label)
        if number is not None:
            printed = as_printed(number)
            at = bisect_left(edges, printed)
            is_an_edge = edges[at : at + 1] == (printed,)
            return bin_label(edges, at if is_an_edge else bisect_left(edges, number))
        if label_key(label) in NO_NUMBER:
            return None
        raise InputError(f"{self.features[position]!r} is binned: give a number, not {value!r}.")

    @cached_property
    def _finders(self) -> list[LabelFinder]:
        columns = zip(*self.contexts, strict=True) if len(self.features) > 1 else [self.contexts]
        return [LabelFinder(column, self.keep_case) for column in columns]


class CellFinder(Protocol):
    def __call__(self, columns: list[Column]) -> np.ndarray: ...

    def doubts(self, columns: list[Column]) -> list[str]: ...


@dataclass(frozen=True)
class Learning:
    """How contexts were learned."""

    estimator: str  # its class's name
    seed: int
    rows: int  # those set aside for it, which Q does not count


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LearnedEncoder(Encoder):
    """A context is a cell of a model's predictions. A file holds no model, so it loses `cells`."""

    learning: Learning
    cells: CellFinder | None = None

    def context_of(self, row: Any) -> Label:
        cells = zip(self.features, feature_values(row, self.features), strict=True)
        only = np.zeros(1, dtype=np.int32)
        columns = [
            Column(name, np.fromiter([plain_label(value)], object), only, only, "position")
            for name, value in cells
        ]
        return self.contexts[self.positions(columns)[0]]

    def places(self, columns: list[Column]) -> tuple[np.ndarray, list[Label]]:
        if self.cells is None:
            raise InputError(
                "This Q was loaded from a file, which keeps its learned cells but not the model "
                "that puts a row in one. Build Q again from the same table, with the same options "
                f"and the seed {self.learning.seed}."
            )
        return self.cells(columns), []


def new_numbers(column: Column) -> np.ndarray:
    """New rows' values of a feature that was numeric."""
    numbers, unreadable = read_numbers(column)
    if unreadable.any():
        raise InputError(f"{column.first(unreadable)}, but Q was built from numbers there.")
    return numbers


def feature_values(row: Any, features: Sequence[str]) -> list[Any]:
    """A row's value for each feature: by name if it has names, and otherwise by position."""
    if hasattr(row, "_asdict"):  # as from DataFrame.itertuples
        row = row._asdict()
    if hasattr(row, "keys"):
        cells = list(dict(row).items())
        header = [str(name) for name, _ in cells]
        require_columns(features, header)
        return [cells[positions_of(feature, header)[0]][1] for feature in features]
    values = list(np.asarray(row, dtype=object).ravel())
    if len(values) != len(features):
        raise InputError(
            f"A row needs one value for each of {listing(features)}, not {len(values)}."
        )
    return values

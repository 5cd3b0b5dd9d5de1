"""How a row of raw feature values finds its context."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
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
from frontier.population.matching import Ends, Usage, refuse_mismatch, refuse_other_scale
from frontier.tables.cleaning import Labelled, combine
from frontier.tables.columns import Column, positions_of, require_columns
from frontier.tables.features import Feature
from frontier.tables.meaning import Meanings, as_meant, meanings_in


@dataclass(frozen=True)
class Reading:
    """How a table's cells were read, so that new rows can be read alike."""

    read_as: Meanings = ()
    time_formats: tuple[tuple[str, str], ...] = ()  # with the name of each feature of times


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """A context is a combination of labels and bins, with one for each feature."""

    contexts: Sequence[Label]
    features: tuple[str, ...] = ()
    edges: tuple[Edges | None, ...] = ()  # for each feature; None where it is not binned
    keep_case: bool = True
    reading: Reading = Reading()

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
        meant = (as_meant(column, self.reading.read_as, self.keep_case) for column in columns)
        places, _ = self.places(list(map(Feature, meant)))
        return np.where(places < len(self.contexts), places, -1)

    def places(self, features: list[Feature]) -> tuple[np.ndarray, list[Label]]:
        """Each row's place among the contexts followed by the new ones, and those new ones."""
        found = combine([self._labels(at, feature) for at, feature in enumerate(features)])
        place = {context: at for at, context in enumerate(self.contexts)}
        places = np.array([place.setdefault(label, len(place)) for label in found.labels], int)
        return places[found.codes], list(place)[len(self.contexts) :]

    def refuse_mismatches(
        self, features: list[Feature], records: np.ndarray, masses: np.ndarray, rows: float
    ) -> list[str]:
        """Refuse new rows that write a feature otherwise, or else return notices about them.

        Q's contexts have these `masses`, from so many `rows`.
        """
        for at, (feature, labels) in enumerate(zip(features, self._columns, strict=True)):
            shares: dict[Label, float] = {}
            for label, mass in zip(labels, masses.tolist(), strict=True):
                if mass:
                    shares[label] = shares.get(label, 0.0) + mass
            novelty = sum(share for share in shares.values() if share * rows < 1.5)
            found = self._labels(at, feature)
            if self.features and (edges := self.edges[at]) is not None:
                is_time = self.features[at] in dict(self.reading.time_formats)
                if edges and not is_time and (filled := 1 - shares.get(None, 0.0)) > 0:
                    below, above = (
                        shares.get(bin_label(edges, end), 0.0) / filled for end in (0, len(edges))
                    )
                    ends = Ends(edges[0], below, edges[-1], above)
                    numbers = feature.numbers_as_before(None)
                    refuse_other_scale(feature.column, numbers, records, ends)
                # Any number has a bin.
                shares = dict.fromkeys(filter(None, found.labels), 0.0) | shares
            refuse_mismatch(feature.column, found, Usage(shares, novelty), records)
        return []  # new raw contexts are counted when the rows are placed

    def _labels(self, position: int, feature: Feature) -> Labelled:
        if not self.features:
            column = feature.column
            return Labelled(list(map(self.context_of, column.values)), column.codes)
        if (edges := self.edges[position]) is not None:
            time_format = dict(self.reading.time_formats).get(self.features[position])
            return into_bins(feature.numbers_as_before(time_format), edges, time_format)
        seen, finder = feature.labels(self.keep_case), self._finders[position]
        return Labelled([found_label(finder, label) for label in seen.labels], seen.codes)

    def _label(self, position: int, value: Any) -> Label:
        edges = self.edges[position]
        if meant := self._meanings[position]:
            value = meant.get(label_key(clean_label(value), self.keep_case), value)
        if edges is None:
            return found_label(self._finders[position], value)
        label = clean_label(value)
        number = label_number(label)
        if number is not None and self.features[position] not in dict(self.reading.time_formats):
            printed = as_printed(number)
            at = bisect_left(edges, printed)
            is_an_edge = edges[at : at + 1] == (printed,)
            return bin_label(edges, at if is_an_edge else bisect_left(edges, number))
        if label_key(label) in NO_NUMBER:
            return None
        name = self.features[position]
        try:
            return self._labels(position, Feature(_single(name, value))).labels[0]
        except InputError:
            what = "time" if name in dict(self.reading.time_formats) else "number"
            raise InputError(f"{name!r} is binned: give a {what}, not {value!r}.") from None

    @property
    def _columns(self) -> Iterable[Sequence[Label]]:
        return zip(*self.contexts, strict=True) if len(self.features) > 1 else [self.contexts]

    @cached_property
    def _finders(self) -> list[LabelFinder]:
        return [LabelFinder(column, self.keep_case) for column in self._columns]

    @cached_property
    def _meanings(self) -> list[dict[str, Any]]:
        return [meanings_in(name, self.reading.read_as, self.keep_case) for name in self.features]


class CellFinder(Protocol):
    def __call__(self, features: list[Feature]) -> np.ndarray: ...

    def refuse_mismatches(self, features: list[Feature], records: np.ndarray) -> list[str]: ...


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
        return self.contexts[self.positions([_single(*cell) for cell in cells])[0]]

    def places(self, features: list[Feature]) -> tuple[np.ndarray, list[Label]]:
        return self._cells()(features), []

    def refuse_mismatches(
        self, features: list[Feature], records: np.ndarray, masses: np.ndarray, rows: float
    ) -> list[str]:
        return self._cells().refuse_mismatches(features, records)

    def _cells(self) -> CellFinder:
        if self.cells is None:
            raise InputError(
                "This Q was loaded from a file, which keeps its learned cells but not the model "
                "that puts a row in one. Build Q again from the same table, with the same options "
                f"and the seed {self.learning.seed}."
            )
        return self.cells


def found_label(finder: LabelFinder, value: Any) -> Label:
    """The known label that a value stands for, as 1.0 does for 1, or else a new one."""
    label = finder.find(value)
    if isinstance(label, str) and finder.position(label) is None and not is_code(label):
        number = label_number(label)
        if number is not None and abs(number) < 1e15 and finder.position(number) is not None:
            return label if is_code(known := finder.find(number)) else known
    return label


def is_code(label: Label) -> bool:
    """Whether it has a leading zero, as 01 has, which is then not the label 1."""
    return bool(re.match(r"0\d", str(label)))


def _single(name: str, value: Any) -> Column:
    only = np.zeros(1, dtype=np.int32)
    return Column(name, np.fromiter([plain_label(value)], object), only, only, "position")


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

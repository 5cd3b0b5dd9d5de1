"""How a row of raw feature values finds its context."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from frontier.data.binning import Edges, bin_label
from frontier.data.columns import positions_of, require_columns
from frontier.data.labels import (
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
from frontier.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """A context is a combination of labels and bins, with one for each feature."""

    contexts: Sequence[Label]
    features: tuple[str, ...] = ()
    edges: tuple[Edges | None, ...] = ()  # for each feature; None where it is not binned
    keep_case: bool = True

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

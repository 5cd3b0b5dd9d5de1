"""From feature columns to contexts: each distinct combination of labels and bins is one."""

from collections.abc import Mapping

import numpy as np

from frontier.data.binning import Edges, bin_labels, quantile_edges
from frontier.data.cleaning import Labelled, combine, read_labels, read_numbers
from frontier.data.columns import Column, positions_of, require_columns
from frontier.data.encoder import Encoder
from frontier.data.labels import EVERYONE, Label
from frontier.data.options import Bins, TableOptions
from frontier.errors import InputError, option, whole_number
from frontier.limits import MAX_CONTEXTS


def read_contexts(
    columns: list[Column],
    rows: int,
    mass: np.ndarray | None,
    options: TableOptions,
    notices: list[str],
) -> tuple[Encoder, np.ndarray]:
    """The encoder that these rows define, and each row's place among its contexts."""
    bins, names = options.bins, [column.name for column in columns]
    bin_counts = _bin_counts(bins, names)
    parts, all_edges = [], []
    for column, count in zip(columns, bin_counts, strict=True):
        numbers = _numbers_to_bin(column, isinstance(bins, Mapping), notices) if count else None
        if numbers is None:
            part, edges = read_labels(column, options.keep_case, notices), None
        else:
            part, edges = _cut(numbers, np.ones(rows) if mass is None else mass, count)
        if missing := np.count_nonzero(part.missing()):
            notices.append(
                f"The feature {column.name!r} is missing in {missing:,} of {rows:,} rows. "
                "Missing counts as a value of its own."
            )
        parts.append(part)
        all_edges.append(edges)
    if bins and all(edges is None for edges in all_edges):
        notices.append("No feature is numeric, so nothing is binned.")
    contexts = combine(parts) if parts else Labelled([EVERYONE], np.zeros(rows, dtype=np.int32))
    encoder = Encoder(tuple(contexts.labels), tuple(names), tuple(all_edges), options.keep_case)
    return encoder, contexts.codes


def _bin_counts(bins: Bins | None, names: list[str]) -> list[int]:
    """The number of bins for each feature, 0 where none are asked for."""
    if not isinstance(bins, Mapping):
        return [0 if bins is None else whole_number(bins, "bins", 1, MAX_CONTEXTS)] * len(names)
    counts = [0] * len(names)
    for name, count in bins.items():
        require_columns([str(name)], names, "Only features can be binned.")
        for at in positions_of(str(name), names):
            counts[at] = whole_number(count, f"The bins of {name!r}", 1, MAX_CONTEXTS)
    return counts


def _numbers_to_bin(column: Column, by_name: bool, notices: list[str]) -> np.ndarray | None:
    """The column's numbers, or None if it holds text and was not itself named for binning."""
    numbers, unreadable = read_numbers(column)
    if not unreadable.any():
        return numbers
    problem = f"{column.first(unreadable)}, which is not a finite number"
    if by_name:
        raise InputError(f"{problem}. Correct it, or leave it out of {option('bins')}.")
    if not np.isnan(numbers).all():
        notices.append(f"{problem}, so that feature is not binned.")
    return None


def _cut(numbers: np.ndarray, mass: np.ndarray, bins: int) -> tuple[Labelled, Edges]:
    edges = quantile_edges(numbers, mass, bins)
    labels: list[Label] = [*bin_labels(edges), None]
    positions = np.searchsorted(edges, numbers)
    positions[np.isnan(numbers)] = len(labels) - 1
    return Labelled(labels, positions).take(), edges

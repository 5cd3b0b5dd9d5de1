"""From feature columns to contexts: each distinct combination of labels and bins is one."""

from collections.abc import Mapping

import numpy as np

from frontier.data.binning import Edges, bin_labels, quantile_edges
from frontier.data.checks import check_size
from frontier.data.cleaning import Labelled, read_labels, read_numbers
from frontier.data.columns import Column, positions_of, renumber, require_columns
from frontier.data.labels import EVERYONE, Label
from frontier.errors import InputError, whole_number
from frontier.limits import MAX_CONTEXTS


def read_contexts(
    columns: list[Column],
    rows: int,
    bins: int | Mapping[str, int] | None,
    mass: np.ndarray | None,
    keep_case: bool,
    notices: list[str],
) -> tuple[Labelled, tuple[Edges | None, ...]]:
    """Every row's context, and each feature's bin edges (None where it is not binned)."""
    bin_counts = _bin_counts(bins, [column.name for column in columns])
    parts, all_edges = [], []
    for column, count in zip(columns, bin_counts, strict=True):
        numbers = _numbers_to_bin(column, isinstance(bins, Mapping), notices) if count else None
        if numbers is None:
            part, edges = read_labels(column, keep_case, notices), None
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
    return contexts, tuple(all_edges)


def combine(parts: list[Labelled]) -> Labelled:
    """The combinations of labels that occur, as tuples in order. One column stays as it is."""
    if len(parts) == 1:
        return parts[0]
    codes = parts[0].codes
    positions = [np.arange(len(parts[0].labels))]  # of each combination, in each part's labels
    for part in parts[1:]:
        size = len(part.labels)
        pairs, possible = codes.astype(np.int64) * size + part.codes, len(positions[0]) * size
        if possible <= len(pairs):  # no need to sort the rows
            used, codes = renumber(pairs, possible)
        else:
            used, codes = np.unique(pairs, return_inverse=True)
        check_size(len(used), 1)
        positions = [*(earlier[used // size] for earlier in positions), used % size]
    columns = (
        map(part.labels.__getitem__, at.tolist()) for part, at in zip(parts, positions, strict=True)
    )
    return Labelled(list(zip(*columns, strict=True)), codes.astype(np.int32, copy=False))


def _bin_counts(bins: int | Mapping[str, int] | None, names: list[str]) -> list[int]:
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
        raise InputError(f"{problem}. Correct it, or leave it out of --bins (bins= in Python).")
    if not np.isnan(numbers).all():
        notices.append(f"{problem}, so that feature is not binned.")
    return None


def _cut(numbers: np.ndarray, mass: np.ndarray, bins: int) -> tuple[Labelled, Edges]:
    edges = quantile_edges(numbers, mass, bins)
    labels: list[Label] = [*bin_labels(edges), None]
    positions = np.searchsorted(edges, numbers)
    positions[np.isnan(numbers)] = len(labels) - 1
    used, codes = renumber(positions, len(labels))
    return Labelled([labels[at] for at in used], codes), edges

"""From feature columns to contexts: each distinct combination of labels and bins is one."""

from collections.abc import Mapping

import numpy as np

from frontier.base.labels import EVERYONE
from frontier.population.binning import Edges, binned, checked_bins, named_bins, numbers_to_bin
from frontier.population.encoder import Encoder
from frontier.tables.cleaning import Labelled, combine, read_labels
from frontier.tables.columns import Column, Table, name_key
from frontier.tables.numbers import read_numbers
from frontier.tables.options import TableOptions

_NO_COINCIDENCE = 50  # rows


def read_contexts(
    columns: list[Column], mass: np.ndarray, options: TableOptions, notices: list[str]
) -> tuple[Encoder, np.ndarray]:
    """The encoder that these rows define, and each row's place among its contexts."""
    for_all = None
    if options.bins is not None and not isinstance(options.bins, Mapping):
        for_all = checked_bins(options.bins, "bins")
    parts, all_edges = [], list[Edges | None]()
    for column in columns:
        if (bins := named_bins(options.bins, column)) is not None:
            part, edges = binned(numbers_to_bin(column), mass, bins)
        elif for_all is not None and (numbers := numbers_if_all(column, notices)) is not None:
            part, edges = binned(numbers, mass, for_all)
        else:
            part, edges = read_labels(column, options.keep_case, notices), None
        if missing := np.count_nonzero(part.missing()):
            notices.append(
                f"The feature {column.name!r} is missing in {missing:,} of {len(mass):,} rows. "
                "Missing counts as a value of its own."
            )
        parts.append(part)
        all_edges.append(edges)
    if for_all is not None and all(edges is None for edges in all_edges):
        notices.append("No feature is numeric, so nothing is binned.")
    contexts = combine(parts) if parts else Labelled([EVERYONE], np.zeros(len(mass), np.int32))
    names = tuple(column.name for column in columns)
    encoder = Encoder(tuple(contexts.labels), names, tuple(all_edges), options.keep_case)
    return encoder, contexts.codes


def numbers_if_all(column: Column, notices: list[str]) -> np.ndarray | None:
    """The column's numbers, or None if it holds any text."""
    numbers, unreadable = read_numbers(column)
    if not unreadable.any():
        return numbers
    if not np.isnan(numbers).all():
        notices.append(
            f"{column.first(unreadable)}, which is not a finite number, so that feature is read "
            "as labels and not binned."
        )
    return None


def seen_notices(table: Table) -> list[str]:
    """Say so if a feature is a sensitive column or the outcome, under any name or coding."""
    notices = []
    for feature in table.features:
        if any(is_copy(feature, column) for column in table.group):
            notices.append(
                f"The feature {feature.name!r} gives the group away, so the Player sees it. "
                "Groups that it tells apart have TV 1, and Nature gains nothing from being aware "
                "of them. If the Player should not see the group, leave that feature out."
            )
        if table.outcome and is_copy(feature, table.outcome):
            notices.append(
                f"The feature {feature.name!r} gives the outcome away, so the Player sees it "
                "before forecasting. If it should not, leave that feature out."
            )
    return notices


def is_copy(feature: Column, other: Column) -> bool:
    # Codes number the values as they first occur, so they are equal if the rows part alike.
    is_meant = name_key(feature.name) == name_key(other.name) or len(other.codes) >= _NO_COINCIDENCE
    return is_meant and len(other.values) > 1 and np.array_equal(feature.codes, other.codes)

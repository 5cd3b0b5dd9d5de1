"""From the sensitive columns to groups, and the rows that have one."""

from typing import Any

import numpy as np

from frontier.data.checks import too_many_groups
from frontier.data.cleaning import Labelled, combine, dropped, read_labels
from frontier.data.columns import Column
from frontier.data.labels import LabelFinder, label_text, listing
from frontier.data.options import TableOptions, as_list
from frontier.errors import InputError
from frontier.limits import MAX_GROUPS


def read_groups(
    columns: list[Column], keep: np.ndarray, options: TableOptions, notices: list[str]
) -> Labelled:
    """Every row's group. The rows with none, or with one that is not wanted, leave `keep`."""
    parts = [read_labels(column, options.keep_case, notices) for column in columns]
    for column, part in zip(columns, parts, strict=True):
        keep &= ~dropped(keep & part.missing(), column, "group", options, notices)
    groups = combine(parts)
    if len(parts) > 1:
        groups = Labelled([label_text(label) for label in groups.labels], groups.codes)
    is_intersection = isinstance(options.only_group, tuple) and len(parts) > 1
    if wanted := [options.only_group] if is_intersection else as_list(options.only_group):
        keep &= _members(groups, wanted, options.keep_case)
    return groups


def kept_groups(groups: Labelled, keep: np.ndarray, columns: list[Column]) -> Labelled:
    kept = groups.take(keep)
    if len(kept.labels) > MAX_GROUPS:
        raise too_many_groups([column.name for column in columns], f"{len(kept.labels):,}")
    return kept


def _members(groups: Labelled, wanted: list[Any], keep_case: bool) -> np.ndarray:
    finder = LabelFinder(groups.labels, keep_case)
    chosen = np.zeros(len(groups.labels), dtype=bool)
    for name in wanted:
        if (label := finder.find(name)) not in groups.labels:
            raise InputError(
                f"There is no group {name!r} to keep. The groups are {listing(groups.labels)}."
            )
        chosen[groups.labels.index(label)] = True
    return chosen[groups.codes]

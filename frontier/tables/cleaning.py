"""Reading a column's values as labels."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import NO_NUMBER, Label, clean_label, label_key, label_order, listing
from frontier.tables.checks import check_size
from frontier.tables.columns import Column, renumber
from frontier.tables.likeness import appearance
from frontier.tables.options import TableOptions

_COMMA_NUMBER = re.compile(r"[+-]?\d+(,\d+)?")


@dataclass(frozen=True)
class Labelled:
    """Row i has the label `labels[codes[i]]`. The labels are distinct and in order."""

    labels: list[Label]
    codes: np.ndarray

    def missing(self) -> np.ndarray:
        return np.array([label is None for label in self.labels])[self.codes]

    def take(self, keep: np.ndarray | slice = slice(None)) -> "Labelled":
        """The rows that `keep` selects, with only the labels that they use."""
        used, codes = renumber(self.codes[keep], len(self.labels))
        return Labelled([self.labels[at] for at in used], codes)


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


def read_labels(column: Column, keep_case: bool, notices: list[str]) -> Labelled:
    """Clean labels. Spellings that differ only in case merge into the commonest, unless kept."""
    if column.values.dtype.kind in "biuf":  # nothing to clean, and NumPy sorts far faster
        distinct, positions = np.unique(column.values, return_inverse=True)
        labels = [clean_label(value) for value in distinct.tolist()]
        if distinct.dtype.kind == "f":
            twins = np.flatnonzero(np.isclose(distinct[1:], distinct[:-1], rtol=1e-15, atol=0))
            _tell_alike(column, [labels[at : at + 2] for at in twins], notices)
        return Labelled(labels, positions.astype(np.int32)[column.codes])

    cleaned = [clean_label(value) for value in column.values.tolist()]
    if (column.decimal or column.usual_decimal) == "," and all(
        label_key(label) in NO_NUMBER or _COMMA_NUMBER.fullmatch(str(label)) for label in cleaned
    ):
        cleaned = [x.replace(",", ".") if isinstance(x, str) else x for x in cleaned]

    rows: dict[Label, int] = defaultdict(int)
    for label, count in zip(cleaned, np.bincount(column.codes).tolist(), strict=True):
        rows[label] += count
    spelling: dict[str, Label] = {}
    merged: list[Label] = []
    for label in sorted(sorted(rows, key=label_order), key=rows.__getitem__, reverse=True):
        if spelling.setdefault(label_key(label, keep_case), label) != label:
            merged.append(label)
    # The number 1 and the text "1" merge too, but no reader could tell them apart.
    merged = [label for label in merged if str(label) != str(spelling[label_key(label, keep_case)])]
    if merged and not keep_case:
        into = [spelling[label_key(label)] for label in merged]
        notices.append(
            f"In column {column.name!r}, labels that differ only in case are merged: "
            f"{listing(merged, 4)} into {listing(into, 4)}. To keep them apart, pass "
            f"{option('keep_case', True)}."
        )
    alike = defaultdict(list)
    labels = sorted(spelling.values(), key=label_order)
    for label in labels:
        alike[appearance(label, keep_case)].append(label)
    _tell_alike(column, [twins for twins in alike.values() if len(twins) > 1], notices)

    if rank := {label_key(label, keep_case): at for at, label in enumerate(column.order)}:
        labels.sort(key=lambda label: rank.get(label_key(label, keep_case), len(column.order)))
    position = {label_key(label, keep_case): at for at, label in enumerate(labels)}
    positions = np.array([position[label_key(label, keep_case)] for label in cleaned], np.int32)
    return Labelled(labels, positions[column.codes])


def _tell_alike(column: Column, sets: list[list[Label]], notices: list[str]) -> None:
    if sets:
        others = f" So do {len(sets) - 1:,} more set(s)." if len(sets) > 1 else ""
        notices.append(
            f"In column {column.name!r}, {listing(sets[0], 4)} look alike but are different "
            f"labels.{others} If they mean the same, write them one way."
        )


def dropped(
    missing: np.ndarray, column: Column, what: str, options: TableOptions, notices: list[str]
) -> np.ndarray:
    """Return `missing` if those rows may be dropped, and refuse them otherwise."""
    if count := np.count_nonzero(missing):
        rows = f"{count:,} of {len(missing):,} rows"
        if not options.drop_missing:
            raise InputError(
                f"The {what} is missing in {rows}. {column.first(missing)}. Fill them in, or drop "
                f"them with {option('drop_missing', True)}."
            )
        notices.append(f"Dropped {rows}, with no {what} in column {column.name!r}.")
    return missing

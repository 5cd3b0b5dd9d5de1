"""Reading a column's values as labels."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import (
    NO_NUMBER,
    Label,
    clean_label,
    label_key,
    label_number,
    label_order,
    listing,
)
from frontier.tables.checks import check_size
from frontier.tables.columns import Column, renumber
from frontier.tables.likeness import (
    appearance,
    are_synonyms,
    is_sex_or_truth,
    is_slip,
    may_be_missing,
)
from frontier.tables.meaning import saying
from frontier.tables.options import TableOptions

_COMMA_NUMBER = re.compile(r"[+-]?\d+(,\d+)?")
_RARE = 0.05  # of another label's rows
_MOST_COMPARED = 20  # of the commonest labels


@dataclass(frozen=True)
class Labelled:
    """Row i has the label `labels[codes[i]]`. The labels are distinct and in order."""

    labels: list[Label]
    codes: np.ndarray
    alike: list[list[Label]] = field(default_factory=list)  # sets of labels that look the same

    def missing(self) -> np.ndarray:
        return np.array([label is None for label in self.labels])[self.codes]

    def take(self, keep: np.ndarray | slice = slice(None)) -> "Labelled":
        """The rows that `keep` selects, with only the labels that they use."""
        codes = self.codes if isinstance(keep, np.ndarray) and keep.all() else self.codes[keep]
        used, codes = renumber(codes, len(self.labels))
        labels = [self.labels[at] for at in used]
        kept = set(labels) if self.alike else set()
        alike = ([label for label in twins if label in kept] for twins in self.alike)
        return Labelled(labels, codes, [twins for twins in alike if len(twins) > 1])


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
        twins = []
        if distinct.dtype.kind == "f":
            close = np.flatnonzero(np.isclose(distinct[1:], distinct[:-1], rtol=1e-15, atol=0))
            twins = [labels[at : at + 2] for at in close]
        return Labelled(labels, positions.astype(np.int32)[column.codes], twins)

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

    if rank := {label_key(label, keep_case): at for at, label in enumerate(column.order)}:
        labels.sort(key=lambda label: rank.get(label_key(label, keep_case), len(column.order)))
    position = {label_key(label, keep_case): at for at, label in enumerate(labels)}
    positions = np.array([position[label_key(label, keep_case)] for label in cleaned], np.int32)
    return Labelled(labels, positions[column.codes], [x for x in alike.values() if len(x) > 1])


def refuse_alike(column: Column, seen: Labelled, sets: list[list[Label]], what: str) -> None:
    """Refuse labels that may be one, unless the user has vouched for one of them."""
    doubted = [twins for twins in sets if not any(map(column.vouches, twins))]
    if not doubted:
        return
    sizes = dict(zip(seen.labels, np.bincount(seen.codes), strict=True))
    usual, *_, odd = sorted(doubted[0], key=sizes.__getitem__, reverse=True)
    others = f" So do {len(doubted) - 1:,} more set(s)." * (len(doubted) > 1)
    raise InputError(
        f"{column.first(seen.codes == seen.labels.index(odd))}, and {listing(doubted[0], 4)} look "
        f"alike.{others} If they are one {what}, say {saying(odd, usual)}; if not, "
        f"{saying(odd, odd)}."
    )


def refuse_ambiguous_groups(column: Column, seen: Labelled, wanted: list[Label]) -> None:
    """Refuse a label that may mean "missing", or another label. The `wanted` ones are meant."""
    named = {label_key(clean_label(label)) for label in wanted}
    for at, label in enumerate(seen.labels):
        key = label_key(label)
        if key and may_be_missing(label) and key not in named and not column.vouches(label):
            others = [x for x in seen.labels if x is not None and x != label]
            if not _belongs(label, others):
                raise InputError(
                    f"{column.first(seen.codes == at)}, which may be a group or a missing value. "
                    f"If it is a group, say {saying(label, label)}. If it is missing, say "
                    f"{saying(label, None)}, and drop it with {option('drop_missing', True)}."
                )
    words = [label for label in seen.labels if isinstance(label, str) and is_sex_or_truth(label)]
    synonyms: list[list[Label]] = [[a, b] for a, b in combinations(words, 2) if are_synonyms(a, b)]
    refuse_alike(column, seen, [*seen.alike, *synonyms, *_slips(seen)], "group")


def _slips(seen: Labelled) -> list[list[Label]]:
    """Rare labels that are a slip away from a frequent one, as Femal is, each with that one."""
    sizes = np.bincount(seen.codes, minlength=len(seen.labels))
    return [
        [seen.labels[usual], seen.labels[rare]]
        for usual in np.argsort(-sizes, kind="stable")[:_MOST_COMPARED]
        for rare in np.flatnonzero(sizes <= _RARE * sizes[usual])
        if is_slip(seen.labels[usual], seen.labels[rare])
    ]


def _belongs(label: Label, others: list[Label]) -> bool:
    """Whether a label that could mean "missing" is of a kind with the others."""
    if label == "NA":  # North America or Namibia
        codes = [x for x in others if re.fullmatch("[A-Z]{2,5}", str(x)) and not is_sex_or_truth(x)]
        return bool(codes) and len(codes) == len(others)
    if label_key(label) == "none":  # no religion, or no disability
        return not any(is_sex_or_truth(x) or label_number(x) is not None for x in others)
    return label in ("-", "--") and "+" in others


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

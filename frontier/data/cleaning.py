"""Reading a column's values as labels, numbers or outcomes."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from frontier.data.checks import MAX_COUNT, check_size
from frontier.data.columns import Column, renumber
from frontier.data.labels import (
    NO_NUMBER,
    Label,
    LabelFinder,
    clean_label,
    label_key,
    label_number,
    label_order,
    listing,
)
from frontier.data.options import TableOptions
from frontier.errors import InputError, option

_COMMA_NUMBER = re.compile(r"[+-]?\d+(,\d+)?")
_MARKED = re.compile(r"\s*[+-]?[\d.,]*\d([eE][+-]?\d+)?\s*")  # a number, whatever its marks mean
_IN_THOUSANDS = {
    mark: re.compile(rf"\s*[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?\s*")
    for mark, other in (".,", ",.")
}
_TRUTH = {"false": 0.0, "true": 1.0}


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
    if merged and not keep_case:
        into = [spelling[label_key(label)] for label in merged]
        notices.append(
            f"In column {column.name!r}, labels that differ only in case are merged: "
            f"{listing(merged, 4)} into {listing(into, 4)}. To keep them apart, pass "
            f"{option('keep_case', True)}."
        )
    twins = [x for key, x in spelling.items() if key != _stem(key) and _stem(key) in spelling]
    if twins:
        stems = [spelling[_stem(label_key(label, keep_case))] for label in twins]
        notices.append(
            f"In column {column.name!r}, {listing(twins, 4)} and {listing(stems, 4)} look alike "
            "but are different labels. If they mean the same, write them one way."
        )

    labels = sorted(spelling.values(), key=label_order)
    position = {label_key(label, keep_case): at for at, label in enumerate(labels)}
    positions = np.array([position[label_key(label, keep_case)] for label in cleaned], np.int32)
    return Labelled(labels, positions[column.codes])


def read_numbers(column: Column, *, whole: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Each row's finite number or else NaN, and a mask of the NaNs that are not just missing."""
    values = column.values
    if values.dtype.kind in "biuf":
        numbers = values.astype(float)
        unreadable = np.isinf(numbers)
    else:
        if values.dtype.kind == "T":  # text from a file
            values = _with_decimal_points(column, whole)
        numbers = np.fromiter(map(_number, values), float, len(values))
        unreadable = ~np.isfinite(numbers)
        unreadable[unreadable] = [
            label_key(clean_label(value)) not in NO_NUMBER for value in values[unreadable]
        ]
    numbers[unreadable] = np.nan
    return numbers[column.codes], unreadable[column.codes]


def required_numbers(column: Column, what: str, *, whole: bool = False) -> np.ndarray:
    numbers, _ = read_numbers(column, whole=whole)
    if (bad := np.isnan(numbers)).any():
        raise InputError(
            f"{column.first(bad)}, but {what} must be a finite number. Correct or remove "
            f"such rows ({bad.sum():,} in all)."
        )
    return numbers


def read_masses(column: Column, what: str, *, whole: bool = False) -> np.ndarray:
    masses = required_numbers(column, what, whole=whole)
    if (negative := masses < 0).any():
        raise InputError(f"{column.first(negative)}, but {what} cannot be negative. Correct it.")
    return masses


def read_counts(column: Column) -> np.ndarray:
    counts = read_masses(column, "a count", whole=True)
    if (bad := (counts % 1 != 0) | (counts > MAX_COUNT)).any():
        raise InputError(
            f"{column.first(bad)}, but a count must be a whole number below 2^53. For masses, use "
            f"{option('weight')}."
        )
    return counts.astype(np.int64)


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


def read_outcomes(column: Column, options: TableOptions, notices: list[str]) -> np.ndarray:
    """Each row's outcome in [0, 1], or NaN where it is missing."""
    if options.positive is not None:
        return _labelled_outcomes(column, options.positive, options.keep_case, notices)
    outcomes, unreadable = read_numbers(column)
    bad = unreadable | (outcomes < 0) | (outcomes > 1)
    if not bad.any():
        return outcomes
    seen = read_labels(column, False, [])
    keys = [label_key(label) for label in seen.labels]
    if all(key in _TRUTH or key in NO_NUMBER for key in keys):
        return np.array([_TRUTH.get(key, np.nan) for key in keys])[seen.codes]
    raise InputError(
        f"{column.first(bad)}, but an outcome must be a number between 0 and 1. The labels seen "
        f"are {listing(seen.labels)}. Name the one that counts as 1 with {option('positive')}, "
        "or rescale the column."
    )


def _labelled_outcomes(
    column: Column, positive: Any, keep_case: bool, notices: list[str]
) -> np.ndarray:
    seen = read_labels(column, keep_case, notices)
    label = LabelFinder(seen.labels, keep_case).find(positive)
    number = label_number(label)
    ones = [x for x in seen.labels if x == label or (label_number(x) == number is not None)]
    if not ones:
        raise InputError(
            f"No row of column {column.name!r} has the outcome {positive!r}. The labels seen are "
            f"{listing(seen.labels)}. Name one of them with {option('positive')}."
        )
    others = [x for x in seen.labels if x is not None and x not in ones]
    # "None" is a usual name for the negative outcome. NA and its like say that nobody knows.
    zeros = [x for x in others if label_key(x) not in NO_NUMBER - {"none", "-"}]
    if len(zeros) > 1:
        stem = _stem(label_key(label, keep_case))
        if alike := [x for x in zeros if _stem(label_key(x, keep_case)) == stem]:
            raise InputError(
                f"Column {column.name!r} has both {listing(ones)} and {listing(alike)}, and only "
                "the first would count as 1. Write the positive outcome one way."
            )
        notices.append(
            f"In column {column.name!r}, {listing(ones)} counts as 1, and all of "
            f"{listing(zeros)} count as 0."
        )
    outcome = dict.fromkeys(zeros, 0.0) | dict.fromkeys(ones, 1.0)
    return np.array([outcome.get(x, np.nan) for x in seen.labels])[seen.codes]


def _stem(key: str) -> str:
    """A label's key without what is seldom meant: full-width forms and a closing "." or ".0"."""
    return unicodedata.normalize("NFKC", key).removesuffix(".0").removesuffix(".") or key


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _with_decimal_points(column: Column, whole: bool) -> np.ndarray:
    """The column's text with its numbers as Python writes them."""
    text = column.values
    decimal = column.decimal or _decimal_mark(column, whole)
    other = "," if decimal == "." else "."
    if (marked := np.strings.find(text, other) >= 0).any():
        text = text.copy()
        text[marked] = [_without_thousands(value, other) for value in text[marked]]
    return np.strings.replace(text, ",", ".") if decimal == "," else text


def _without_thousands(text: str, mark: str) -> str:
    if _IN_THOUSANDS[mark].fullmatch(text):
        return text.replace(mark, "")
    # With the wrong decimal mark, it must not be read as a number.
    return text if label_key(clean_label(text)) in NO_NUMBER else "unreadable"


def _decimal_mark(column: Column, whole: bool) -> str:
    """The mark that the column's numbers use. One that may separate thousands is not guessed."""

    def numbers(flagged: np.ndarray) -> Iterator[str]:  # lazily, as there may be millions
        return filter(_MARKED.fullmatch, compress(column.values, flagged))

    marked = {mark: np.strings.find(column.values, mark) >= 0 for mark in ".,"}
    marked = {mark: flagged for mark, flagged in marked.items() if any(numbers(flagged))}
    if not marked:
        return column.usual_decimal
    if len(marked) == 2:
        raise InputError(
            f"{column.first(marked[','][column.codes])}, and the column's numbers have both "
            f"points and commas. Name the decimal mark with {option('decimal')}."
        )
    ((mark, has_mark),) = marked.items()
    doubtful = whole or mark != column.usual_decimal
    if doubtful and all(map(_IN_THOUSANDS[mark].fullmatch, numbers(has_mark))):
        raise InputError(
            f"{column.first(has_mark[column.codes])}, where {mark!r} may mark decimals or "
            f"thousands. Name the decimal mark with {option('decimal')}."
        )
    return mark

"""Reading a column's values as numbers, however their decimals and thousands are marked."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import NO_NUMBER, clean_label, label_key
from frontier.tables.checks import MAX_COUNT
from frontier.tables.columns import Column

_BATCH = 128
_MARKED = re.compile(r"\s*[+-]?[\d.,]*\d([eE][+-]?\d+)?\s*")  # a number, whatever its marks mean
_IN_THOUSANDS = {
    mark: re.compile(rf"\s*[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?\s*")
    for mark, other in (".,", ",.")
}
_SPACED = re.compile(r"\s*[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?\s*")


def read_numbers(column: Column, *, whole: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Each row's finite number or else NaN, and a mask of the NaNs that are not just missing."""
    values = column.values
    if values.dtype.kind in "biuf":
        numbers = values.astype(float)
        unreadable = np.isinf(numbers)
    else:
        numbers = _parsed(values)
        if values.dtype.kind == "T":  # text from a file
            _read_marks(column, numbers, whole)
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


def _parsed(values: np.ndarray) -> np.ndarray:
    """Plain text goes straight to `float`, a few values at a time, which is three times as fast."""
    numbers = np.empty(len(values))
    for start in range(0, len(values), _BATCH):
        cells = values[start : start + _BATCH].tolist()
        try:
            is_plain = "_" not in "".join(cells)
            numbers[start : start + _BATCH] = list(map(float if is_plain else _number, cells))
        except (TypeError, ValueError):
            numbers[start : start + _BATCH] = list(map(_number, cells))
    return numbers


def _number(value: Any) -> float:
    if isinstance(value, str | bytes) and "_" in str(value):  # only Python reads 18_24 as 1824
        return math.nan
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _read_marks(column: Column, numbers: np.ndarray, whole: bool) -> None:
    """Correct `numbers` where the text has spaces, a decimal comma or marks of thousands."""
    values, is_odd = column.values, np.isnan(numbers)
    odd = np.array([_unspaced(value) for value in values[is_odd]], values.dtype)
    numbers[is_odd] = _parsed(odd)
    has_points = (column.decimal or column.usual_decimal) == "." and not whole
    if has_points and (np.strings.find(odd, ",") < 0).all():
        return
    text = values.copy()
    text[is_odd] = odd
    pointed = _with_decimal_points(replace(column, values=text), whole)
    changed = pointed != text
    numbers[changed] = _parsed(pointed[changed])


def _unspaced(text: str) -> str:
    """Spaces and apostrophes can only separate thousands, so they need no option."""
    text = text.replace("−", "-")
    return re.sub(r"[\s'’]", "", text) if _SPACED.fullmatch(text) else text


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

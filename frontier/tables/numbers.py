"""Reading a column's values as numbers, however their decimals and thousands are marked."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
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
_WITH_UNIT = re.compile(
    r"\s*(?P<sign>[+−-]?)(?:(?P<before>[$€£¥₹₩])\s?)?(?P<number>[+−-]?[\d.,][\d.,\s'’]*?)"
    r"(?(before)|\s?(?P<after>[%$€£¥₹₩]))\s*"
)
_SPACED = re.compile(r"\s*[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?\s*")


def read_numbers(column: Column, *, whole: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Each row's finite number or else NaN, and a mask of the NaNs that are not just missing."""
    numbers = numbers_of_values(column, whole=whole)
    return numbers[column.codes], holds_text(column.values, numbers)[column.codes]


def numbers_of_values(column: Column, *, whole: bool = False) -> np.ndarray:
    """Each distinct value's finite number, or else NaN. Ambiguous marks are refused."""
    values = column.values
    numbers = values.astype(float) if values.dtype.kind in "biuf" else _parsed(values)
    if values.dtype.kind == "T":  # text from a file
        _read_marks(column, numbers, whole)
        _refuse_thousands_as_decimals(column, numbers)
    elif values.dtype.kind == "O" and np.isnan(numbers).any():
        is_text = np.array([isinstance(value, str) for value in values])
        text = np.where(is_text, values, "").astype(np.dtypes.StringDType())
        marked = np.where(is_text, numbers, np.nan)
        _read_marks(replace(column, values=text), marked, whole)
        numbers[is_text] = marked[is_text]
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def holds_text(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Which values have no number, and do not say that they are missing."""
    text = np.isnan(numbers)
    text[text] = [label_key(clean_label(x)) not in NO_NUMBER for x in values[text].tolist()]
    return text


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
    if values.dtype.kind == "T" and len(values) > _BATCH:
        with suppress(ValueError):
            numbers = values.astype(float)
            if (np.strings.find(values, "_") < 0).all():
                return numbers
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
    """Correct `numbers` where the text has a unit, spaces, a decimal comma or thousands."""
    values, is_odd = column.values, np.isnan(numbers)
    has_points = (column.decimal or column.usual_decimal) == "." and not whole
    if has_points and not is_odd.any():
        return
    cells, unit, has_unit = _without_unit(values[is_odd].tolist())
    odd = np.array(list(map(_unspaced, cells)), values.dtype)
    plain = ~is_odd & (numbers != 0)
    numbers[is_odd] = _parsed(odd)
    text = values.copy()
    text[is_odd] = odd
    is_money = unit not in ("", "%")
    if not has_points or any("," in cell or "." in cell for cell in cells):
        decimal = column.decimal or _decimal_mark(column, text, whole, is_money)
        pointed = _with_decimal_points(text, decimal)
        changed = pointed != text
        numbers[changed] = _parsed(pointed[changed])
    if unit == "%":
        percent = np.flatnonzero(is_odd)[has_unit]
        plain[is_odd] = ~has_unit & (np.nan_to_num(numbers[is_odd]) != 0)
        # By way of text, 7.3% is the float 0.073.
        numbers[percent] = [float(f"{x / 100:.15g}") for x in numbers[percent].tolist()]
        # Beside 43%, a bare 0.5 could be on either scale, so the rarer kind is no number.
        numbers[plain if plain.sum() <= len(percent) else percent] = np.nan


def _refuse_thousands_as_decimals(column: Column, numbers: np.ndarray) -> None:
    """Beside 870 and 990, the file's usual decimal mark may not be one in 1.020 and 1.250."""
    values, mark, sizes = column.values, column.usual_decimal, np.nan_to_num(np.abs(numbers))
    if column.decimal or not 100 <= sizes.max(initial=0) < 1000 or mark in values[sizes.argmax()]:
        return
    marked = (np.strings.find(values, mark) >= 0) & (sizes > 0)
    if (
        marked.any()
        and all(map(_IN_THOUSANDS[mark].fullmatch, values[marked]))
        and np.median(sizes[~marked & (sizes > 0)]) > 10 * np.median(sizes[marked])
    ):
        raise InputError(
            f"{column.first(marked[column.codes])}, where {mark!r} may mark decimals or "
            f"thousands. Name the decimal mark with {option('decimal')}."
        )


def _without_unit(cells: list[str]) -> tuple[list[str], str, np.ndarray]:
    """The cells without their commonest unit, that unit, and which of them had it."""
    found = [_WITH_UNIT.fullmatch(cell) for cell in cells]
    units = [one and (one["before"] or one["after"]) for one in found]
    unit = next(iter(Counter(filter(None, units)).most_common(1)), ("",))[0]
    has_unit = np.array([own == unit for own in units], dtype=bool)
    bare = [
        one["sign"] + one["number"] if one and has else cell
        for cell, one, has in zip(cells, found, has_unit, strict=True)
    ]
    return bare, unit, has_unit


def _unspaced(text: str) -> str:
    """Spaces and apostrophes can only separate thousands, so they need no option."""
    text = text.replace("−", "-")
    return re.sub(r"[\s'’]", "", text) if _SPACED.fullmatch(text) else text


def _with_decimal_points(text: np.ndarray, decimal: str) -> np.ndarray:
    """The text with its numbers as Python writes them."""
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


def _decimal_mark(column: Column, text: np.ndarray, whole: bool, is_money: bool) -> str:
    """The mark that the column's numbers use. One that may separate thousands is not guessed."""

    def numbers(mark: str) -> Iterator[str]:  # lazily, as there may be millions
        return filter(_MARKED.fullmatch, compress(text, marked[mark]))

    def may_part_thousands(mark: str) -> bool:
        return all(map(_IN_THOUSANDS[mark].fullmatch, numbers(mark)))

    def may_be_decimal(mark: str) -> bool:
        """It comes once, and after any other mark."""
        return all(re.search("[.,]", x.partition(mark)[2]) is None for x in numbers(mark))

    marked = {mark: np.strings.find(text, mark) >= 0 for mark in ".,"}
    used = [mark for mark in ".," if any(numbers(mark))]
    if not used:
        return column.usual_decimal
    if len(used) == 2:
        fitting = [a for a, b in (".,", ",.") if may_part_thousands(b) and may_be_decimal(a)]
        if len(fitting) == 1:
            return fitting[0]
        mark, cause = ",", "and the column's numbers have both points and commas"
    else:
        (mark,) = used
        is_usual = mark == column.usual_decimal
        if not may_part_thousands(mark) or (is_usual and not whole and may_be_decimal(mark)):
            return mark
        # No price has three decimals, and no count has any.
        is_whole = whole and any(not x.strip().endswith("000") for x in numbers(mark))
        if not may_be_decimal(mark) or ((is_money or is_whole) and not is_usual):
            return "," if mark == "." else "."
        cause = f"where {mark!r} may mark decimals or thousands"
    remedy = f"Name the decimal mark with {option('decimal')}."
    if column.unit == "position":
        remedy = "Give that column as numbers."
    raise InputError(f"{column.first(marked[mark][column.codes])}, {cause}. {remedy}")

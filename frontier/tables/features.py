"""A feature's type: numbers, times or labels. Every command decides it here, by one rule."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import clean_label, label_key
from frontier.tables.cleaning import Labelled, read_labels
from frontier.tables.columns import Column
from frontier.tables.meaning import saying
from frontier.tables.numbers import holds_text, numbers_of_values
from frontier.tables.times import as_times, days_of

FEW_VALUES = 20  # so few can be labels, whatever they look like

_RANGE = re.compile(
    r"[<>≤≥]=? ?[\d.]+|[\d.]+ ?(\+|[-–] ?[\d.]+|(or|and) \w+)"
)  # 3+, <18, 5 or more
_AMOUNT = re.compile(r"(usd|eur|gbp) ?0|[$€£]?0 ?(k|m|[a-z/]{2,})|\([$€£]?0\)")


@dataclass(frozen=True)
class _Typed:
    kind: Literal["numbers", "times", "labels"]
    numbers: np.ndarray  # for each of the column's values; NaN where it is none
    time_format: str | None = None
    doubt: str | None = None  # why labels that are nearly numbers or times are not quite so
    size: int = 0  # with a doubt, how many numbers or times it would have


@dataclass(frozen=True, eq=False)
class Feature:
    """A column that the Player sees. It is typed when its type is first asked for."""

    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def kind(self) -> Literal["numbers", "times", "labels"]:
        return self._typed.kind

    @property
    def time_format(self) -> str | None:
        return self._typed.time_format

    def take(self, keep: np.ndarray) -> "Feature":
        """The rows that the mask `keep` selects. They keep the type that all the rows have."""
        if keep.all():
            return self
        part = Feature(self.column.take(keep))
        if "_typed" in vars(self):
            numbers = np.empty(len(part.column.values))
            numbers[part.column.codes] = self.numbers()[keep]
            vars(part)["_typed"] = replace(self._typed, numbers=numbers)
        return part

    def numbers(self) -> np.ndarray:
        """Each row's number, or its time in days. It is NaN where the cell is neither."""
        return self._typed.numbers[self.column.codes]

    def numbers_of_values(self) -> np.ndarray:
        return self._typed.numbers

    def labels(self, keep_case: bool = False, notices: list[str] | None = None) -> Labelled:
        return read_labels(self.column, keep_case, [] if notices is None else notices)

    def check(self, most: int = FEW_VALUES) -> None:
        """Refuse a stray cell, or an ambiguous one, among more than `most` numbers or times."""
        if self._typed.doubt and self._typed.size > most:
            raise InputError(self._typed.doubt)

    def required_numbers(self) -> np.ndarray:
        """The numbers or times of a column that was named to be cut into bins."""
        self.check(most=0)
        if self.kind == "labels":
            stray = holds_text(self.column.values, self._typed.numbers)[self.column.codes]
            raise InputError(
                f"{self.column.first(stray)}, which is not a finite number. Correct it, or leave "
                f"the column out of {option('bins')}."
            )
        return self.numbers()

    def numbers_as_before(self, time_format: str | None) -> np.ndarray:
        """New rows' values of a feature that Q read as numbers, or as times in this format."""
        column = self.column
        if "_typed" in vars(self) and self.kind != "labels" and self.time_format == time_format:
            return self.numbers()
        numbers = days_of(column.values, time_format) if time_format else numbers_of_values(column)
        if (stray := holds_text(column.values, numbers)).any():
            what = "times" if time_format else "numbers"
            raise InputError(
                f"{column.first(stray[column.codes])}, but Q was built from {what} there."
            )
        return numbers[column.codes]

    @cached_property
    def _typed(self) -> _Typed:
        column, values = self.column, self.column.values
        try:
            numbers = numbers_of_values(column)
        except InputError as ambiguity:
            return _Typed("labels", np.full(len(values), np.nan), None, str(ambiguity), len(values))
        text = holds_text(values, numbers)
        if not text.any():
            return _Typed("numbers", numbers)
        times = as_times(values[text]) if 2 * text.sum() > np.isfinite(numbers).sum() else None
        if times is None:
            return _with_text(column, numbers, text, "a finite number")
        days = np.full(len(values), np.nan)
        days[text] = times.days
        if times.is_ambiguous:
            doubt = (
                f"{column.first(text[column.codes])}, and none of its dates shows whether the day "
                "or the month comes first. Write them as 2024-12-31."
            )
            return _Typed("labels", np.full(len(values), np.nan), None, doubt, len(values))
        if (stray := holds_text(values, days)).any():
            return _with_text(column, days, stray, "a time like the others")
        return _Typed("times", days, times.format)


def _are_amounts(values: np.ndarray) -> bool:
    """Whether they are numbers in one dress, as 12 yrs and 40 yrs are. Labels have no order."""
    some = [label_key(clean_label(value)) for value in values[:1000].tolist()]
    dresses = {re.sub(r"-?\d[\d.,]*", "0", key) for key in some}
    return len(dresses) == 1 and bool(_AMOUNT.fullmatch(dresses.pop()))


def _with_text(column: Column, numbers: np.ndarray, text: np.ndarray, what: str) -> _Typed:
    """Labels. If they are numbers but for a few values or rows, those are in doubt."""
    size, rows = int(np.isfinite(numbers).sum()), text[column.codes]
    if _are_amounts(column.values[text]) and size + text.sum() > FEW_VALUES:
        size += int(text.sum())
    elif size <= text.sum() or (size < 4 * text.sum() and rows.mean() > 0.05):
        return _Typed("labels", numbers)
    keys = [label_key(clean_label(value)) for value in column.values[text].tolist()]
    is_scale = size <= FEW_VALUES and all(map(_RANGE.fullmatch, keys))
    if is_scale or column.vouched.intersection(keys):
        return _Typed("labels", numbers)
    cell = clean_label(column.values[column.codes[rows.argmax()]])
    doubt = (
        f"{column.first(rows)}, which is not {what} ({rows.sum():,} such row(s) in all). Correct "
        f"it, or say that it is missing with {saying(cell, None)}, or that the column holds labels "
        f"with {saying(cell, cell)}."
    )
    return _Typed("labels", numbers, None, doubt, size)

"""Tables of counts, and their rows of totals, which would count every record twice."""

import math
import re

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import Label, clean_label, label_key, label_number
from frontier.tables.cleaning import read_labels
from frontier.tables.columns import Column
from frontier.tables.meaning import saying

_TOTAL = re.compile(r"(.*\W)?((sub-?)?totals?|sum)|(sub-?)?totals?\W.*")
_PLAIN_TOTAL = re.compile(r"(grand |sub-?)?totals?|sum")
_MARGIN = re.compile(r"|\(?(all|overall|both)\b.*|.*\W(all|overall)\)?")  # too usual to doubt alone
_MANY_VALUES = 100_000  # more than any table of counts has


def refuse_closing_total(column: Column) -> None:
    """A file's last row, if it alone is called a total."""
    last = column.codes[-1]
    key = _key(column.values[last])
    if column.unit != "position" and _PLAIN_TOTAL.fullmatch(key):
        alike = column.codes == last
        if alike.sum() == 1 and not column.vouches(column.values[last]):
            raise _refusal(column, alike, "and is the last row")


def refuse_total_groups(column: Column) -> None:
    """No group is called Total, or F Total."""
    if column.values.dtype.kind not in "biuf" and len(column.values) <= _MANY_VALUES:
        values = column.values.tolist()
        keys = set(map(_key, values))
        named = np.array([_names_total(_key(x), keys) and not column.vouches(x) for x in values])
        if named.any():
            raise _refusal(column, named[column.codes], "which would be a group of its own")


def _names_total(key: str, keys: set[str]) -> bool:
    """Total, or a word like it beside another group's name."""
    rest, words = re.subn(r"\b((sub-?)?totals?|sum|all|overall)\b", "", key)
    return bool(_PLAIN_TOTAL.fullmatch(key) or (words and rest.strip(" :-()") in keys - {""}))


def refuse_subtotals(columns: list[Column], mass: np.ndarray, groups: int) -> None:
    """In a table of counts or weights, refuse a label whose rows add up to the others.

    The first `groups` columns are the sensitive ones. A feature's label is set against the others
    within each group, and a group's within each context. Totals may be nested, so each is also
    tried within the labels of all the other columns.
    """
    columns = [column for column in columns if len(column.values) <= _MANY_VALUES]
    seen = [read_labels(column, False, []) for column in columns]
    codes = [one.codes for one in seen]
    for at, (column, own) in enumerate(zip(columns, seen, strict=True)):
        if len(own.labels) < 3:
            continue
        others, across = (
            codes[:at] + codes[at + 1 :],
            codes[groups:] if at < groups else codes[:groups],
        )
        named = np.array([_is_named(x) and not column.vouches(x) for x in own.labels])
        is_total = np.zeros(len(mass), dtype=bool)
        if named.any() and np.count_nonzero(~named) > 1:
            for parts in (across, others):
                is_total |= _named_totals(named, own.codes, own.labels, _strata(parts, mass), mass)
            is_total |= _totals_of_runs(named, own.codes, mass)
        halves = np.isclose(np.bincount(own.codes, mass), mass.sum() / 2, rtol=1e-3, atol=0)
        for label in np.flatnonzero(halves):
            rows = own.codes == label
            # Among three numbers, as in 25, 50 and 25, a half is no surprise.
            is_scale = len(own.labels) == 3 and label_number(own.labels[label]) is not None
            if not (is_scale or column.vouches(own.labels[label])):
                is_total |= rows & _is_half_of_each(rows, _strata(across, mass), mass)
        if is_total.any():
            raise _refusal(column, is_total, "and such rows add up to the others")


def is_cross_tabulation(columns: list[Column], counts: np.ndarray) -> bool:
    """Whether the columns whose labels recur give each row a cell of its own, in a full grid.

    Records with many columns differ too, but fill little of their grid. A column whose values
    seldom recur is a row's number, or a share.
    """
    parts = [one.codes for one in columns if 2 * len(one.values) <= len(counts)]
    cells = math.prod(int(codes.max()) + 1 for codes in parts)
    if not len(counts) <= cells <= 20 * len(counts) or counts.max() < 2:
        return False
    is_numbered = (np.diff(counts) == 1).all()  # as n often is
    return not is_numbered and int(_strata(parts, counts).max()) + 1 == len(counts)


def _is_named(label: Label) -> bool:
    key = _key(label)
    return bool(_TOTAL.fullmatch(key) or _MARGIN.fullmatch(key))


def _named_totals(
    named: np.ndarray, codes: np.ndarray, labels: list[Label], strata: np.ndarray, mass: np.ndarray
) -> np.ndarray:
    """The rows of labels that are named like totals, and add up wherever they stand beside others.

    Published totals are rounded, and may count small cells that are not shown.
    """
    rows = named[codes]
    outside = np.bincount(strata, mass * ~rows)
    found = np.zeros(len(mass), dtype=bool)
    for label in np.flatnonzero(named)[:20]:
        inside = np.bincount(strata, mass * (codes == label))
        both = (inside > 0) & (outside > 0)
        ratios = inside[both] / outside[both]
        is_plain = _PLAIN_TOTAL.fullmatch(_key(labels[label]))
        low, high = (0.98, 1.25) if is_plain else (0.998, 1.002)
        if ratios.size and ((low <= ratios) & (ratios <= high)).all():
            found |= codes == label
    return found


def _totals_of_runs(named: np.ndarray, codes: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """The rows of labels that are named like totals, and always add up the rows above, or below.

    A run of rows ends at the next such label, as under `North total` and `South total`.
    """
    at = np.flatnonzero(named[codes])
    runs = np.cumsum(named[codes])
    sums, lengths = (np.bincount(runs, x * ~named[codes]) for x in (mass, np.ones(len(mass))))
    found = np.zeros(len(mass), dtype=bool)
    for side in slice(-1), slice(1, None):
        fits = np.isclose(sums[side], mass[at], rtol=2e-3, atol=0)
        labels = np.setdiff1d(codes[at][fits & (lengths[side] > 1)], codes[at][~fits])
        found |= np.isin(codes, labels)
    return found if found.sum() > 1 else np.zeros_like(found)  # one sum may be a coincidence


def _is_half_of_each(rows: np.ndarray, strata: np.ndarray, mass: np.ndarray) -> bool:
    """Of two strata at least, since one sum may be a coincidence. Counts must add up exactly."""
    inside, outside = (np.bincount(strata, mass * part) for part in (rows, ~rows))
    tolerance = 0 if mass.dtype.kind == "i" else 1e-4
    return int(np.count_nonzero(inside)) > 1 and np.allclose(inside, outside, tolerance, atol=0)


def _strata(parts: list[np.ndarray], mass: np.ndarray) -> np.ndarray:
    strata = np.zeros(len(mass), dtype=np.int64)
    for codes in parts:
        strata = np.unique(strata * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return strata


def _refusal(column: Column, rows: np.ndarray, why: str) -> InputError:
    label = clean_label(column.values[column.codes[rows.argmax()]])
    return InputError(
        f"{column.first(rows)}, {why}. If such a row is a total, remove it; if it is a record, "
        f"say so with {saying(label, label)}."
    )


def _key(value: object) -> str:
    return label_key(clean_label(value)).strip(" :")

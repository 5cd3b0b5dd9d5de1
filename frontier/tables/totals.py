"""Rows of totals, which would count every record twice."""

import numpy as np

from frontier.base.errors import InputError
from frontier.base.labels import label_key
from frontier.tables.columns import Column

_TOTALS = ("total", "totals", "grand total", "subtotal", "sum")
_MARGINS = (*_TOTALS, "all")  # pandas' name for a margin, but too usual a label to doubt alone
_MANY_VALUES = 100_000  # more than any table of counts has


def refuse_closing_total(column: Column) -> None:
    last = column.codes[-1:]
    if any(_key(value) in _TOTALS for value in column.values[last]):
        alike = column.codes == last
        if alike.sum() == 1:
            raise InputError(
                f"{column.first(alike)}. If that last row is a total, remove it; if it is a "
                "record, move it higher."
            )


def check_subtotals(
    column: Column, mass: np.ndarray | None, strata: np.ndarray | None, notices: list[str]
) -> None:
    """Refuse rows that are named as totals and add up as totals; if only named so, say it."""
    if column.values.dtype.kind in "biuf" or len(column.values) > _MANY_VALUES:
        return
    keys = np.array([_key(value) for value in column.values], dtype=object)
    margins = np.isin(keys, _MARGINS)[column.codes]
    sums_several = margins.any() and len(set(keys) - set(_MARGINS)) > 1
    if mass is not None and sums_several and _adds_up(margins, mass, strata):
        raise InputError(
            f"{column.first(margins)}, and such rows add up to all the others. If they are "
            "totals, remove them; if they are records, give them another label."
        )
    if (totals := np.isin(keys, _TOTALS)[column.codes]).any():
        notices.append(
            f"{column.first(totals)}. Such rows ({totals.sum():,} in all) are read as records, "
            "so remove them if they are totals."
        )


def _adds_up(margins: np.ndarray, mass: np.ndarray, strata: np.ndarray | None) -> bool:
    """A margin equals the other rows within each value of another column."""
    strata = np.zeros(len(mass), dtype=int) if strata is None else strata
    inside, outside = (np.bincount(strata, mass * rows) for rows in (margins, ~margins))
    return np.allclose(inside, outside, rtol=1e-3, atol=0)


def _key(value: object) -> str:
    return label_key(str(value).strip(" :"))

"""Columns from data in memory: pandas, Polars, NumPy, lists and dicts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from frontier.data.columns import Column, Table
from frontier.errors import InputError


def table_from_data(
    X: Any, sensitive_features: Any, y_true: Any, forecasts: Any, counts: Any, sample_weight: Any
) -> Table:
    """Pair the arguments' rows by position. All but `sensitive_features` may be None."""
    if sensitive_features is None:
        raise InputError("Give each row's group in sensitive_features.")
    given = {
        "sensitive_features": sensitive_features,
        "X": X,
        "y_true": y_true,
        "forecasts": forecasts,
        "counts": counts,
        "sample_weight": sample_weight,
    }
    parts = {name: _split(data, name) for name, data in given.items() if data is not None}
    lines = np.arange(_common_length(parts))

    def several(argument: str) -> list[Column]:
        return [
            column_of(name, cells, lines, "position") for name, cells in parts.get(argument, [])
        ]

    def single(argument: str) -> Column | None:
        if argument not in parts:
            return None
        if len(parts[argument]) != 1:
            raise InputError(f"{argument} must be one column, not {len(parts[argument])}.")
        return column_of(argument, parts[argument][0][1], lines, "position")

    return Table(
        group=several("sensitive_features"),
        features=several("X"),
        outcome=single("y_true"),
        forecast=single("forecasts"),
        count=single("counts"),
        weight=single("sample_weight"),
    )


def column_of(name: str, cells: Any, lines: np.ndarray, unit: str) -> Column:
    # As objects, a list's whole numbers do not turn into floats beside a None.
    series = pd.Series(cells, dtype=object if isinstance(cells, Sequence) else None, copy=False)
    try:
        codes, distinct = pd.factorize(series, use_na_sentinel=False)
    except TypeError as error:
        raise InputError(f"Column {name!r} must hold one label or number a row: {error}") from error
    return Column(name, _values(distinct), codes.astype(np.int32), lines, unit)


def _values(distinct: pd.Index) -> np.ndarray:
    """Short floats are widened by way of text, as a CSV would, so that 0.7 is still ≥ 0.7."""
    dtype = distinct.dtype
    if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind == "f":
        dtype = dtype.categories.dtype
    elif isinstance(dtype, pd.SparseDtype):
        dtype = dtype.subtype
    if dtype.kind == "f" and dtype.itemsize < 8:
        return distinct.to_numpy(f"f{dtype.itemsize}", na_value=np.nan).astype(str).astype(float)
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return np.asarray(distinct)
    widened = (float(str(v)) if isinstance(v, np.floating) else v for v in distinct.astype(object))
    return np.fromiter(widened, object, len(distinct))


def _split(data: Any, argument: str) -> list[tuple[str, Any]]:
    """An argument's columns, with their names. Unnamed features are x0, x1, …"""
    stem = "x" if argument == "X" else argument
    if isinstance(data, pd.MultiIndex):
        data = data.to_frame(index=False)
    if isinstance(data, pd.DataFrame):
        named = list(data.items())
    elif hasattr(data, "get_columns"):  # Polars
        named = [(series.name, series) for series in data.get_columns()]
    elif isinstance(data, Mapping):
        named = list(data.items())
    elif isinstance(data, np.ndarray) and data.dtype.names:
        named = [(name, data[name]) for name in data.dtype.names]
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        named = [(f"{stem}{at}", data[:, at]) for at in range(data.shape[1])]
    elif isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        if not all(isinstance(row, Mapping) and row.keys() == data[0].keys() for row in data):
            raise InputError(f"The rows of {argument} must all have the same keys.")
        named = [(key, [row[key] for row in data]) for key in data[0]]
    elif isinstance(data, list | tuple) and data and _is_row(data[0]):
        if not all(_is_row(row) and len(row) == len(data[0]) for row in data):
            raise InputError(f"The rows of {argument} must all have the same length.")
        named = [(f"{stem}{at}", cells) for at, cells in enumerate(zip(*data, strict=True))]
    else:
        named = [(getattr(data, "name", None) or stem, data)]
    if not named and argument != "X":
        raise InputError(f"{argument} has no columns.")
    return [(str(name), _vector(cells, argument)) for name, cells in named]


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _vector(cells: Any, argument: str) -> Any:
    if isinstance(cells, list | tuple | range):
        return cells
    if len(getattr(cells, "shape", ())) != 1:
        raise InputError(
            f"{argument} must be a list, array, Series, DataFrame or dict of columns with a value "
            f"for each row, not this {type(cells).__name__}."
        )
    if hasattr(cells, "null_count"):  # Polars, whose arrays hold floats where there are nulls
        is_plain = cells.dtype.is_float() or not cells.null_count()
        return cells.to_numpy() if is_plain else cells.to_list()
    return cells


def _common_length(parts: dict[str, list[tuple[str, Any]]]) -> int:
    vectors = [(argument, cells) for argument, named in parts.items() for _, cells in named]
    first, length = vectors[0][0], len(vectors[0][1])
    for argument, cells in vectors:
        if len(cells) != length:
            raise InputError(
                f"{first} has {length:,} rows but {argument} has {len(cells):,}. Rows pair by "
                "position, so the lengths must be equal."
            )
    indexes = [(name, cells.index) for name, cells in vectors if isinstance(cells, pd.Series)]
    for argument, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise InputError(
                f"The indexes of {indexes[0][0]} and {argument} disagree, and rows pair by "
                "position. Align them with .loc or .reindex, or pass .to_numpy() if their order "
                "is right."
            )
    return length

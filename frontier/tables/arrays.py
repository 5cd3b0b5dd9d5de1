"""Columns from data in memory: dataframes, arrays, lists and dicts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from frontier.base.errors import InputError
from frontier.base.labels import clean_label, listing
from frontier.tables.columns import Column, Table, positions_of, require_columns

Named = list[tuple[str, Any]]  # columns as they were given


def table_from_data(
    X: Any,
    sensitive_features: Any,
    y_true: Any,
    forecasts: Any,
    counts: Any,
    sample_weight: Any,
    known: Mapping[str, Sequence[str]] | None = None,
    *,
    strata: Any = None,
    several_forecasts: bool = False,
) -> Table:
    """Pair the arguments' rows by position. All but `sensitive_features` may be None.

    For new rows, `known` gives the columns that an argument had when Q was built.
    """
    if sensitive_features is None:
        raise InputError("Give each row's group in sensitive_features.")
    given = {
        "sensitive_features": sensitive_features,
        "X": X,
        "y_true": y_true,
        "forecasts": forecasts,
        "counts": counts,
        "sample_weight": sample_weight,
        "strata": strata,
    }
    parts = {name: _split(data, name) for name, data in given.items() if data is not None}
    for argument, names in (known or {}).items():
        parts[argument] = _matched(parts.get(argument, []), names, argument)
    lines = np.arange(_common_length(parts))

    def several(argument: str) -> list[Column]:
        return [column_of(name, cells, lines) for name, cells in parts.get(argument, [])]

    def single(argument: str) -> Column | None:
        if argument not in parts:
            return None
        if (width := len(parts[argument])) != 1:
            is_chances = width == 2 and argument in ("forecasts", "y_true")
            remedy = " If it has one for each class, as predict_proba gives, pass [:, 1]."
            raise InputError(f"{argument} must be one column, not {width}.{remedy * is_chances}")
        return column_of(argument, parts[argument][0][1], lines)

    predictions = several("forecasts") if several_forecasts else []
    return Table(
        group=several("sensitive_features"),
        features=several("X"),
        outcome=single("y_true"),
        forecast=predictions[0] if predictions else single("forecasts"),
        other_forecasts=predictions[1:],
        strata=several("strata"),
        count=single("counts"),
        weight=single("sample_weight"),
    )


def feature_columns(X: Any, features: Sequence[str]) -> list[Column]:
    named = _matched(_split(X, "X"), features, "X")
    lines = np.arange(_common_length({"X": named}))
    return [column_of(name, cells, lines) for name, cells in named]


def _matched(named: Named, names: Sequence[str], argument: str) -> Named:
    """New rows' columns under Q's names: by name, or by position if either side has no names."""
    header = [name for name, _ in named]
    if not (_are_unnamed(header) or _are_unnamed(names)) or set(names) <= set(header):
        require_columns(names, header, f"{argument} needs the columns that Q was built from.")
        named = [named[positions_of(name, header)[0]] for name in names]
    if len(named) != len(names):
        raise InputError(
            f"{argument} has {len(named)} columns, but Q was built from {len(names)}: "
            f"{listing(names)}."
        )
    return [(name, cells) for name, (_, cells) in zip(names, named, strict=True)]


def column_of(name: str, cells: Any, lines: np.ndarray, unit: str = "position") -> Column:
    # As objects, a list's whole numbers do not turn into floats beside a None.
    series = pd.Series(cells, dtype=object if isinstance(cells, Sequence) else None, copy=False)
    precision = _precision(series)
    if series.dtype == np.float16:  # which pandas cannot index
        series = series.astype(np.float32)
    elif isinstance(series.dtype, np.dtype) and not series.dtype.isnative:
        series = series.astype(series.dtype.newbyteorder("="))
    try:
        codes, distinct = pd.factorize(series, use_na_sentinel=False)
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"Column {name!r} must hold one label or number a row: {error}") from error
    is_ordered = isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered
    return Column(
        name,
        _values(distinct, precision),
        codes.astype(np.int32),
        lines,
        unit,
        order=tuple(map(clean_label, series.cat.categories)) if is_ordered else (),
        precision=precision,
    )


def _are_unnamed(names: Sequence[str]) -> bool:
    """Whether they are just the names that pandas or `_split` gives to columns with none."""
    return any(
        list(names) in ([stem], [f"{stem}{at}" for at in range(len(names))])
        for stem in ("", "x", "sensitive_features")
    )


def _precision(series: pd.Series) -> np.dtype:
    """The type of the column's floats, which is float64 unless they are shorter."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        dtype = dtype.categories.dtype
    elif isinstance(dtype, pd.SparseDtype):
        dtype = dtype.subtype
    elif dtype == np.object_:
        short = set(map(type, series.to_numpy())) & {np.float16, np.float32}
        dtype = np.result_type(*short) if short else dtype
    return np.dtype(f"f{min(dtype.itemsize, 8)}" if dtype.kind == "f" else float)


def _values(distinct: pd.Index, precision: np.dtype) -> np.ndarray:
    """Short floats are widened by way of text, as a CSV would, so that 0.7 is still ≥ 0.7."""
    if precision.itemsize < 8 and distinct.dtype != np.object_:
        return distinct.to_numpy(precision, na_value=np.nan).astype(str).astype(float)
    if isinstance(distinct.dtype, np.dtype) and distinct.dtype.kind in "biuf":
        return np.asarray(distinct)
    widened = (float(str(v)) if isinstance(v, np.floating) else v for v in distinct.astype(object))
    return np.fromiter(widened, object, len(distinct))


def _split(data: Any, argument: str) -> Named:
    """An argument's columns, with their names. Unnamed features are x0, x1, …"""
    stem = "x" if argument == "X" else argument
    name, data = getattr(data, "name", None), _familiar(data, argument)
    if isinstance(data, pd.DataFrame | Mapping):
        named = list(data.items())
    elif isinstance(data, np.ndarray) and data.dtype.names:
        named = [(name, data[name]) for name in data.dtype.names]
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        named = [(f"{stem}{at}", data[:, at]) for at in range(data.shape[1])]
    elif isinstance(data, list) and data and isinstance(data[0], Mapping):
        if not all(isinstance(row, Mapping) and row.keys() == data[0].keys() for row in data):
            raise InputError(f"The rows of {argument} must all have the same keys.")
        named = [(key, [row[key] for row in data]) for key in data[0]]
    elif isinstance(data, list) and data and _is_row(data[0]):
        if not all(_is_row(row) and len(row) == len(data[0]) for row in data):
            raise InputError(f"The rows of {argument} must all have the same length.")
        named = [(f"{stem}{at}", cells) for at, cells in enumerate(zip(*data, strict=True))]
    else:
        named = [(name or stem, data)]
    if not named and argument != "X":
        raise InputError(f"{argument} has no columns.")
    return [(str(name), _vector(cells, argument)) for name, cells in named]


def _familiar(data: Any, argument: str) -> Any:
    """Any library's table or array, as one of pandas' or NumPy's, a dict or a list."""
    if isinstance(data, pd.MultiIndex):
        return data.to_frame(index=False)
    if isinstance(data, Mapping | pd.DataFrame | pd.Series | pd.Index | ExtensionArray):
        return data
    if isinstance(data, list | tuple | range):
        return _with_scalars(data)
    if hasattr(data, "get_columns"):  # Polars, whose own conversion to pandas needs Arrow
        return {series.name: series for series in data.get_columns()}
    if hasattr(data, "is_null") and hasattr(data, "to_list"):
        return _from_polars(data)
    for conversion in ("to_pandas", "toarray"):  # Arrow and xarray; SciPy's sparse arrays
        if hasattr(data, conversion):
            return getattr(data, conversion)()
    try:
        array = data if np.ma.isMaskedArray(data) else np.asarray(data)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"NumPy cannot read {argument}: {error}") from error
    return array.astype(array.dtype.newbyteorder("="), copy=False) if array.ndim else data


def _from_polars(series: Any) -> Any:
    if type(series.dtype).__name__ == "Enum":
        return pd.Categorical(series.to_list(), series.dtype.categories.to_list(), ordered=True)
    is_plain = series.dtype.is_float() or not series.null_count()  # nulls would make floats
    return series.to_numpy() if is_plain else series.to_list()


def _with_scalars(cells: Sequence[Any]) -> list[Any]:
    """A list in which arrays and tensors are NumPy's, and those with no axis are scalars."""
    arrays = {kind for kind in set(map(type, cells)) if hasattr(kind, "__array__")}
    if all(issubclass(kind, np.generic) for kind in arrays):
        return list(cells)
    return [np.asarray(cell)[()] if type(cell) in arrays else cell for cell in cells]


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _vector(cells: Any, argument: str) -> Any:
    vector = _familiar(cells, argument)
    if not isinstance(vector, list) and len(getattr(vector, "shape", ())) != 1:
        raise InputError(
            f"{argument} must be a list, array, Series, DataFrame or dict of columns with a value "
            f"for each row, not this {type(cells).__name__}."
        )
    return vector


def _common_length(parts: dict[str, Named]) -> int:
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
        if not same_index(index, indexes[0][1]):
            raise InputError(
                f"The indexes of {indexes[0][0]} and {argument} disagree, and rows pair by "
                "position. Align them with .loc or .reindex, or pass .to_numpy() if their order "
                "is right."
            )
    return length


def same_index(first: pd.Index, second: pd.Index) -> bool:
    """Whether they hold the same values in the same order, as an Int64 and an int64 index can."""
    if first.equals(second):
        return True
    return len(first) == len(second) and first.astype(object).equals(second.astype(object))

"""Reading the columns that are asked for from a text, Parquet or Excel file."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from frontier.base.errors import InputError, file_error, option
from frontier.base.labels import listing
from frontier.base.paths import PathLike, resolved
from frontier.tables.columns import Column, Table, name_key, positions_of, require_columns
from frontier.tables.delimited import text_rows
from frontier.tables.formats import EXCEL, PARQUET, UNREAD, damaged
from frontier.tables.numbers import read_counts
from frontier.tables.options import TableOptions, as_list
from frontier.tables.rows import TextRows, collect
from frontier.tables.totals import is_cross_tabulation
from frontier.tables.workbook import sheet_rows

# The columns, the options that name them all, and the header.
Read = tuple[dict[str, Column], TableOptions, list[str]]

_COUNTS = {"count", "counts", "n", "freq", "frequency"}
_MOST_CELLS = 10**6  # of a file that is read again, to see whether it is a table of counts


def table_from_file(path: PathLike, options: TableOptions) -> Table:
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"Give a file's path, not a {type(path).__name__}, or use from_data.")
    if not as_list(options.group):
        raise InputError(f"Name the sensitive column with {option('group')}.")
    for name in options.names:
        if not isinstance(name, str) or not name_key(name):
            raise InputError(f"A column is named by its header, not by {name!r}.")
    file, notices = resolved(path), list[str]()
    read, filled, header = _read_columns(file, options, notices)
    if not (options.count or options.weight):
        _refuse_unnamed_counts(file, options, header, len(read[options.names[0]].codes))

    def several(names: Any) -> list[Column]:
        return [read[name] for name in as_list(names)]

    def single(name: str | None) -> Column | None:
        return read[name] if name else None

    return Table(
        group=several(options.group),
        features=several(filled.features),
        outcome=single(options.outcome),
        forecast=single(options.forecast),
        count=single(options.count),
        weight=single(options.weight),
        name=file.name,
        notices=notices,
        other_forecasts=several(options.other_forecasts),
        strata=several(options.strata),
        features_are_named=not options.reads_every_column,
    )


def _read_columns(path: Path, options: TableOptions, notices: list[str]) -> Read:
    """The extension picks the format."""
    suffix = path.suffix.lower()
    if suffix in UNREAD or path.stem.endswith(".tar"):
        raise InputError(f"frontier cannot read {path}. Save it as CSV, Parquet or .xlsx.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    if options.sheet is not None and suffix not in EXCEL:
        raise InputError(f"{path} is no .xlsx file, so leave out {option('sheet')}.")
    if as_list(options.columns) and suffix in PARQUET:
        raise InputError(f"{path} names its columns, so leave out {option('columns')}.")
    try:
        if suffix in PARQUET:
            return _read_parquet(path, options, notices)
        with opened_rows(path, options, notices) as rows:
            options = _with_features(options, rows.header, notices)
            columns = collect(rows, options, notices)
    except OSError as error:
        raise file_error("read", path, error) from error
    marks: dict[str, Any] = {"decimal": options.decimal}
    marks["usual_decimal"] = "," if rows.separator == ";" else "."
    return (
        {name: replace(column, **marks) for name, column in columns.items()},
        options,
        rows.header,
    )


def _refuse_unnamed_counts(path: Path, options: TableOptions, header: list[str], rows: int) -> None:
    """Read as records, the rows of a cross-tabulation make every group look the same."""
    unused = {name_key(x): x.strip() for x in header if name_key(x) in _COUNTS}
    for name in options.names:
        unused.pop(name_key(name), None)
    if not unused or rows * len(header) > _MOST_CELLS:
        return
    name = next(iter(unused.values()))
    every = list({x.strip(): None for x in header if x.strip() and not x.startswith("__index")})
    try:
        columns = _read_columns(path, replace(options, features=every), [])[0]
        counts = read_counts(columns.pop(name))
    except InputError:  # then they are no counts
        return
    if is_cross_tabulation(list(columns.values()), counts):
        raise InputError(
            f"{path.name} looks like a table of counts: its rows are distinct combinations of "
            f"labels, beside the column {name!r}. Name that with {option('count', name)}, or "
            "rename it if each row is one record."
        )


def _with_features(options: TableOptions, header: list[str], notices: list[str]) -> TableOptions:
    """Unless features are named, contexts are learned from every column with no other part."""
    if not options.reads_every_column:
        return options
    taken = {"", *map(name_key, options.names)}
    others = list({name_key(x): x.strip() for x in header if name_key(x) not in taken}.values())
    notices.append(
        f"The features are all the other columns: {listing(others, 40)}. If the Player should not "
        f"see one, such as the outcome, name the rest with {option('features')}."
    )
    return replace(options, features=others)


def opened_rows(
    path: Path, options: TableOptions, notices: list[str]
) -> AbstractContextManager[TextRows]:
    """Every cell of a text table or a sheet, as text."""
    return (sheet_rows if path.suffix.lower() in EXCEL else text_rows)(path, options, notices)


def _read_parquet(path: Path, options: TableOptions, notices: list[str]) -> Read:
    import pyarrow as arrow
    from pyarrow import parquet

    from frontier.tables.arrays import column_of

    columns = {}
    with path.open("rb") as stream:
        try:
            file = parquet.ParquetFile(stream)
            header = file.schema_arrow.names
            require_columns(options.names, header)
            options = _with_features(
                options, [x for x in header if not x.startswith("__index")], notices
            )
            lines = np.arange(1, file.metadata.num_rows + 1)
            for name in options.names:
                copies = file.read([header[at] for at in positions_of(name, header)]).columns
                if not all(copy.equals(copies[0]) for copy in copies[1:]):
                    raise InputError(f"Two columns are named {name!r}, and differ. Rename one.")
                cells = copies[0].to_pandas(strings_to_categorical=True, integer_object_nulls=True)
                columns[name] = column_of(name, cells, lines, "row")
        except InputError:
            raise
        except (arrow.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            raise damaged(path, "readable Parquet", error) from error
    return columns, options, header

"""Reading the columns that are asked for from a text, Parquet or Excel file."""

import importlib
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from frontier.data.columns import Column, Table, name_key, positions_of, require_columns
from frontier.data.delimited import CHUNK, HEAD, no_header_advice, read_delimited
from frontier.data.labels import label_text, listing
from frontier.data.options import TableOptions, as_list
from frontier.data.rows import Chunk, Row, collect, header_score
from frontier.data.totals import refuse_closing_total
from frontier.errors import InputError, file_error, one_of, option
from frontier.storage.files import PathLike

_PARQUET = (".parquet", ".pq")
_EXCEL = (".xlsx", ".xlsm")
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".feather", ".zst", ".tar")


def table_from_file(path: PathLike, options: TableOptions) -> Table:
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise InputError(f"Give a file's path, not a {type(path).__name__}, or use from_data.")
    if not as_list(options.group):
        raise InputError(f"Name the sensitive column with {option('group')}.")
    for name in options.names:
        if not isinstance(name, str) or not name_key(name):
            raise InputError(f"A column is named by its header, not by {name!r}.")
    file, notices = Path(path).expanduser(), list[str]()
    read = _read_columns(file, options, notices)
    group, features = (
        [read[name] for name in as_list(names)] for names in (options.group, options.features)
    )
    for column in group + features:
        refuse_closing_total(column)
    singles = (options.outcome, options.forecast, options.count, options.weight)
    outcome, forecast, count, weight = (read[name] if name else None for name in singles)
    return Table(group, features, outcome, forecast, count, weight, file.name, notices)


def _read_columns(path: Path, options: TableOptions, notices: list[str]) -> dict[str, Column]:
    """The columns that the options name. The extension picks the format."""
    suffix = path.suffix.lower()
    if suffix in _UNREAD or path.stem.endswith(".tar"):
        raise InputError(f"frontier cannot read {path}. Save it as CSV, Parquet or .xlsx.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {options.decimal!r}.")
    if options.sheet is not None and suffix not in _EXCEL:
        raise InputError(f"{path} is no .xlsx file, so leave out {option('sheet')}.")
    if as_list(options.columns) and suffix in _PARQUET:
        raise InputError(f"{path} names its columns, so leave out {option('columns')}.")
    try:
        if suffix in _PARQUET:
            return _read_parquet(path, options)
        columns = (_read_excel if suffix in _EXCEL else read_delimited)(path, options, notices)
    except OSError as error:
        raise file_error("read", path, error) from error
    return {name: replace(column, decimal=options.decimal) for name, column in columns.items()}


def _from_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise InputError(
            f"This file needs the extra blackwell-frontier[{extra}]. To add it, run: "
            f"pip install {package}"
        ) from error


def _read_parquet(path: Path, options: TableOptions) -> dict[str, Column]:
    from frontier.data.arrays import column_of

    arrow = _from_extra("pyarrow", "parquet")
    parquet = _from_extra("pyarrow.parquet", "parquet")
    columns = {}
    try:
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            header = file.schema_arrow.names
            require_columns(options.names, header)
            lines = np.arange(1, file.metadata.num_rows + 1)
            for name in options.names:
                copies = file.read([header[at] for at in positions_of(name, header)]).columns
                if not all(copy.equals(copies[0]) for copy in copies[1:]):
                    raise InputError(f"Two columns are named {name!r}, and differ. Rename one.")
                cells = copies[0].to_pandas(strings_to_categorical=True, integer_object_nulls=True)
                columns[name] = column_of(name, cells, lines, "row")
    except arrow.ArrowException as error:
        raise InputError(f"{path} is not readable Parquet ({error}). Save it again.") from error
    return columns


def _read_excel(path: Path, options: TableOptions, notices: list[str]) -> dict[str, Column]:
    names = as_list(options.columns)
    openpyxl = _from_extra("openpyxl", "excel")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                page = _choose_sheet(book.worksheets, options)
                header, start = (names, 0) if names else _sheet_header(page, options)
                require_columns(options.names, header, "" if names else no_header_advice())
                chunks = _sheet_chunks(page, start, len(header))
                return collect(chunks, header, options, "row", notices)
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:  # XML errors are SyntaxErrors
        raise InputError(f"{path} is not a readable workbook ({error}). Save it again.") from error


def _choose_sheet(pages: list[Any], options: TableOptions) -> Any:
    sheet = options.sheet
    by_title = {page.title: page for page in pages}
    if isinstance(sheet, int) and 0 <= sheet < len(pages):
        return pages[sheet]
    if sheet is not None:
        return by_title[one_of(str(sheet), by_title, "sheet")]
    found = [header_score(_sheet_header(page, options)[0], options.names)[0] for page in pages]
    best = [page for page, count in zip(pages, found, strict=True) if count == max(found)]
    if len(best) > 1:
        raise InputError(
            f"The table could be on any of the sheets {listing([page.title for page in best])}. "
            f"Name one with {option('sheet')}."
        )
    return best[0]


def _sheet_rows(page: Any) -> Iterator[Row]:
    page.reset_dimensions()  # some programs record the wrong size, which would cut rows off
    for cells in page.iter_rows(values_only=True):
        yield ["" if cell is None else label_text(cell) for cell in cells]


def _sheet_header(page: Any, options: TableOptions) -> tuple[Row, int]:
    """The header, and the number of rows before the data."""
    head = list(islice(_sheet_rows(page), HEAD)) or [[]]
    header = max(head, key=lambda row: header_score(row, options.names))
    return header, head.index(header) + 1


def _sheet_chunks(page: Any, start: int, width: int) -> Iterator[Chunk]:
    rows = islice(_sheet_rows(page), start, None)
    # A cell knows its column, so a short or long row shifts nothing.
    while chunk := [(row + [""] * width)[:width] for row in islice(rows, CHUNK)]:
        yield start + 1 + np.arange(len(chunk)), chunk
        start += len(chunk)

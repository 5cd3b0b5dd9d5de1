"""Reading an Excel sheet as rows of text."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from frontier.base.errors import InputError, one_of, option
from frontier.base.labels import label_text, listing
from frontier.tables.columns import positions_of, require_columns
from frontier.tables.formats import damaged, from_extra
from frontier.tables.options import TableOptions, as_list
from frontier.tables.rows import (
    CHUNK,
    HEAD,
    Chunk,
    Row,
    TextRows,
    header_score,
    no_header_advice,
    refuse_earlier_header,
)

_COMPUTE = "Open the workbook in Excel or LibreOffice, recalculate it, and save it again."


@contextmanager
def sheet_rows(path: Path, options: TableOptions, notices: list[str]) -> Iterator[TextRows]:
    names = as_list(options.columns)
    with warnings.catch_warnings(), _book(path, values=True) as book:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
        page = _choose_sheet(path, book.worksheets, options)
        header, start = (names, 0) if names else _header(path, page, options)
        require_columns(options.names, header, "" if names else no_header_advice())
        if start > 1:
            above = list(map(_text, islice(_cells(path, page), start - 1)))
            refuse_earlier_header(above, header, "row")
        wanted = [*filter(None, header)] if options.reads_every_column else options.names
        read = {at: name for name in wanted for at in positions_of(name, header)}
        with closing(_computed(path, page, start, read)) as rows:
            yield TextRows(header, _chunks(rows, start, len(header)), "row")


@contextmanager
def _guarded(path: Path) -> Iterator[None]:
    """Damage surfaces in the ZIP, the XML or openpyxl's own checks, as any kind of error."""
    try:
        yield
    except (MemoryError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except Exception as error:
        raise damaged(path, "a readable workbook", error) from error


def _book(path: Path, *, values: bool) -> Any:
    openpyxl = from_extra("openpyxl", "excel")
    with _guarded(path), warnings.catch_warnings(action="ignore"):
        return closing(openpyxl.load_workbook(path, read_only=True, data_only=values))


def _cells(path: Path, page: Any) -> Iterator[tuple[Any, ...]]:
    page.reset_dimensions()  # some programs record the wrong size, which would cut rows off
    with _guarded(path):
        yield from page.iter_rows()


def _text(cells: tuple[Any, ...]) -> Row:
    return ["" if cell.value is None else label_text(cell.value) for cell in cells]


def _choose_sheet(path: Path, pages: list[Any], options: TableOptions) -> Any:
    sheet, by_title = options.sheet, {page.title: page for page in pages}
    if not pages:
        raise damaged(path, "a readable workbook", "it has no sheet")
    if isinstance(sheet, int) and 0 <= sheet < len(pages):
        return pages[sheet]
    if sheet is not None:
        return by_title[one_of(str(sheet), by_title, "sheet")]
    found = [header_score(_header(path, page, options)[0], options.names)[0] for page in pages]
    best = [page for page, count in zip(pages, found, strict=True) if count == max(found)]
    if len(best) > 1:
        raise InputError(
            f"The table could be on any of the sheets {listing([page.title for page in best])}. "
            f"Name one with {option('sheet')}."
        )
    return best[0]


def _header(path: Path, page: Any, options: TableOptions) -> tuple[Row, int]:
    """The header, and the number of rows before the data."""
    head = list(map(_text, islice(_cells(path, page), HEAD))) or [[]]
    header = max(head, key=lambda row: header_score(row, options.names))
    return header, head.index(header) + 1


def _computed(
    path: Path, page: Any, start: int, read: dict[int, str]
) -> Generator[Row, None, None]:
    """The rows from `start`. A formula that was never computed is stored as nothing, or as 0."""
    with closing(_formulas(path, page.title)) as formulas:
        zeros: dict[int, str] = {}  # columns that start with a formula, and have shown only 0
        for number, cells in islice(enumerate(_cells(path, page), 1), start, None):
            is_first = number == start + 1
            doubted = [at for at in read if at < len(cells) and _is_doubted(cells[at], is_first)]
            if doubted:
                formula_at = next(row for line, row in formulas if line == number)
                for at in formula_at.intersection(doubted):
                    if cells[at].value is None:
                        raise InputError(
                            f"Column {read[at]!r}, row {number}, holds a formula that was never "
                            f"computed. {_COMPUTE}"
                        )
                    zeros[at] = read[at]
            zeros = {at: zeros[at] for at in zeros if at >= len(cells) or not cells[at].value}
            yield _text(cells)
    for name in zeros.values():
        raise InputError(
            f"The formulas of column {name!r} all give 0, as if they were never computed. "
            f"{_COMPUTE} If 0 is right, paste the column as values."
        )


def _is_doubted(cell: Any, is_first: bool) -> bool:
    is_written = hasattr(cell, "coordinate")  # and no stand-in for a cell that the sheet lacks
    return (
        is_written
        and cell.data_type == "n"
        and (cell.value is None or (is_first and not cell.value))
    )


def _formulas(path: Path, title: str) -> Generator[tuple[int, set[int]], None, None]:
    """Each row's columns that hold formulas. It takes a second reading, so it is lazy."""
    with _book(path, values=False) as book:
        for number, cells in enumerate(_cells(path, book[title]), 1):
            yield number, {at for at, cell in enumerate(cells) if cell.data_type == "f"}


def _chunks(rows: Iterator[Row], start: int, width: int) -> Iterator[Chunk]:
    # A cell knows its column, so a short or long row shifts nothing.
    while chunk := [(row + [""] * width)[:width] for row in islice(rows, CHUNK)]:
        yield start + 1 + np.arange(len(chunk)), chunk
        start += len(chunk)

"""Reading CSV and TSV files, compressed or not.

The csv module parses all that `tidy` does not. pandas would not do: when it reads only some columns
it pads short rows and cuts long ones without a word, and it does not know a row's line.
"""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import NO_NUMBER, Label, clean_label, label_key, label_number
from frontier.tables.columns import positions_of, require_columns
from frontier.tables.formats import damaged
from frontier.tables.meaning import meanings_of, saying
from frontier.tables.options import TableOptions, as_list
from frontier.tables.rows import (
    CHUNK,
    HEAD,
    Chunk,
    Row,
    TextRows,
    header_score,
    is_blank,
    no_header_advice,
    refuse_earlier_header,
)
from frontier.tables.tidy import Body

_SEPARATORS = ",;\t|"
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


@contextmanager
def text_rows(path: Path, options: TableOptions, notices: list[str]) -> Iterator[TextRows]:
    separators = _SEPARATORS if options.separator is None else _one_character(options.separator)
    encoding = _known(options.encoding or "utf-8")
    try:
        with opened_text(path, options) as text:
            head = list(islice(text, HEAD))
            mark = "\ufeff" * any(line.startswith("\ufeff") for line in head[:1])
            head = [line.removeprefix("\ufeff") for line in head]
            if is_blank(head):
                raise InputError(f"{path} is empty. Check that it is the right file.")
            find = _find_data if as_list(options.columns) else _find_header
            header, start, separator = find(head, options, separators, notices)
            body = Body(text, "".join(head[start:]), start, separator)
            yield TextRows(header, _chunks(body), "line", separator, mark, body)
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding} text ({error}). Name its encoding with "
            f"{option('encoding')}, such as cp1252 or utf-16."
        ) from error
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if path.suffix.lower() not in _OPENERS or getattr(error, "filename", None):
            raise
        raise damaged(path, "a readable archive", error) from error


def opened_text(path: Path, options: TableOptions) -> IO[str]:
    """The file's text, decompressed, with its line endings as they are."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    return opener(path, "rt", encoding=_known(options.encoding or "utf-8"), newline="")


def _one_character(separator: str) -> str:
    character = "\t" if separator in ("\\t", "tab") else separator
    if not isinstance(character, str) or len(character) != 1 or character in '"\r\n':
        raise InputError(f"The separator must be one character or 'tab', not {separator!r}.")
    return character


def _known(encoding: str) -> str:
    try:
        "text".encode(encoding)
    except LookupError as error:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from error
    return encoding


def _open_zip(path: Path, _mode: str, **text: Any) -> IO[str]:
    """The archive's one file. An open member outlives its archive."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Extract the table and name it.")
        try:
            return io.TextIOWrapper(archive.open(names[0]), **text)
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"Cannot decompress {path}: {error}. Extract it first.") from error


_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _open_zip}


def _first_row(lines: list[str], separator: str) -> tuple[Row, int]:
    """The row that starts `lines`, and how many lines it takes."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], 1


def _find_header(
    head: list[str], options: TableOptions, separators: str, notices: list[str]
) -> tuple[Row, int, str]:
    """The header, the number of lines before the data, and the separator."""
    candidates = [
        (*_first_row(head[start:], separator), start, separator)
        for start in range(len(head))
        for separator in separators
    ]
    header, length, start, separator = max(
        candidates, key=lambda candidate: header_score(candidate[0], options.names)
    )
    hint = f"{no_header_advice()} If its separator is unusual, name it with {option('separator')}."
    if "\0" in head[0]:
        hint = f"If the file is UTF-16, say so with {option('encoding')}."
    require_columns(options.names, header, hint)
    above = [_first_row([line], separator)[0] for line in head[:start]]
    refuse_earlier_header(above, header, "line")
    if full := [row for row in above if len(row) == len(header) and all(row)]:
        at = positions_of(options.names[0], header)[0]
        below = (_first_row([line], separator)[0] for line in head[start + length :])
        if {row[at] for row in full} & {row[at] for row in below if len(row) == len(header)}:
            raise InputError(
                f"The header is on line {start + 1}, and rows above it are like those below. If "
                "they are records, move the header to the top; if not, remove them."
            )
        notices.append(f"The header is on line {start + 1}, and the rows above it are skipped.")
    return header, start + length, separator


def _find_data(
    head: list[str], options: TableOptions, separators: str, notices: list[str]
) -> tuple[Row, int, str]:
    """The same for a file with no header, whose columns the options name."""
    header = as_list(options.columns)
    require_columns(options.names, header)
    width = len(header)
    widths = {sep: [len(_first_row([line], sep)[0]) for line in head] for sep in separators}
    separator = max(separators, key=lambda sep: (widths[sep].count(width), sum(widths[sep])))
    start = next((at for at, cells in enumerate(widths[separator]) if cells >= min(width, 2)), 0)
    if not is_blank(head[:start]):
        notices.append(f"The data starts on line {start + 1}, under a title.")
    meant = {label_key(entry.written) for entry in meanings_of(options.read_as)}
    for word in _words_over_numbers(head[start:], separator):
        if label_key(word) not in meant:
            raise InputError(
                f"Line {start + 1} looks like a header, with {word!r} above numbers. If it is one, "
                f"leave out {option('columns')}; if it is a record, say {saying(word, word)}."
            )
    return header, start, separator


def _words_over_numbers(head: list[str], separator: str) -> list[Label]:
    """The words of the first row that stand above a column of numbers."""
    first, *rest = (_first_row([line], separator)[0] for line in head)
    return [
        top
        for name, cells in zip(first, zip(*filter(None, rest), strict=False), strict=False)
        if not re.search(r"^\W*\d", str(top := clean_label(name)))
        and label_key(top) not in NO_NUMBER
        and all(label_number(clean_label(cell)) is not None for cell in cells)
    ]


def _chunks(body: Body) -> Iterator[Chunk]:
    lines, skipped, separator = body.lines(), body.line, body.separator
    # Strict, or a quote that never closes would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        before = reader.line_num
        rows: list[Row] = []
        try:
            rows.extend(islice(reader, CHUNK))
        except csv.Error as error:
            line = skipped + before + sum(map(height_of, rows)) + 1
            raise InputError(
                f"The row on line {line} has a misplaced quote ({error}). Close each quote just "
                "before the separator, and double any quote inside a quoted value."
            ) from error
        if not rows:
            return
        starts = skipped + before + 1 + np.arange(len(rows))
        if reader.line_num - before > len(rows):
            starts = starts[0] + np.cumsum([0, *map(height_of, rows[:-1])])
            for start, row in zip(starts, rows, strict=True):
                if _holds_rows(row, separator):
                    raise InputError(
                        f"A quote on line {start} closes on line {start + height_of(row) - 1}, "
                        "and what lies between has the shape of the table's rows. If they are "
                        "rows, remove those quotes. If they are one cell, take its line breaks out."
                    )
        yield starts, rows


def _holds_rows(row: Row, separator: str) -> bool:
    """Whether, were its quotes plain characters, each of its lines would be a whole row.

    An address of two lines can have the commas for that by chance. So where the row has a number,
    the other lines must have one too, or a missing value.
    """
    if height_of(row) == 1 or len(row) == 1:
        return False
    # Separators within other quoted cells are their own.
    cells = (x if _LINE_BREAK.search(x) else x.replace(separator, "") for x in row)
    lines = [x.split(separator) for x in _LINE_BREAK.split(separator.join(cells)) if x.strip()]
    if len(lines) < 2 or any(len(line) != len(row) for line in lines):
        return False
    whole = [at for at, cell in enumerate(row) if _is_number(cell)]
    return all(
        _is_number(line[at]) or label_key(clean_label(line[at])) in NO_NUMBER
        for line in lines
        for at in whole
    )


def _is_number(cell: str) -> bool:
    return label_number(cell.strip().strip("%$€£¥₹₩ ").replace(",", ".")) is not None


def height_of(row: Row) -> int:
    """How many lines it takes."""
    return 1 + len(_LINE_BREAK.findall(" ".join(row)))

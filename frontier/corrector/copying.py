"""A copy of the user's table, with the corrected forecasts in a column beside the model's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import label_number
from frontier.base.writing import replacing
from frontier.corrector.correct import Spellings
from frontier.corrector.result import Correction
from frontier.tables.columns import positions_of
from frontier.tables.delimited import height_of, opened_text
from frontier.tables.files import opened_rows
from frontier.tables.formats import EXCEL, PARQUET
from frontier.tables.options import TableOptions, as_list
from frontier.tables.rows import Row, TextRows, is_blank

_TEXT = ("", ".csv", ".tsv", ".txt")

Record = tuple[int, Row, str]  # a row's first line, its cells, and the new cell


def check_copy(source: Path, out: Path) -> None:
    """Refuse before the work what `write_copy` could not do after it."""
    if source.exists() and not (source.is_file() or source.is_dir()):
        raise InputError(
            f"{option('out')} reads the table a second time, and {source} is a stream. Save it to "
            "a file first."
        )
    if out.suffix.lower() not in _TEXT and not (_is_parquet(out) and _is_parquet(source)):
        raise InputError(
            f"{option('out')} writes .csv or .tsv, or .parquet from Parquet, and not {out.suffix}. "
            f"For the report, use {option('save')}."
        )


def write_copy(
    source: Path, options: TableOptions, spellings: Spellings, result: Correction, out: Path
) -> None:
    """A row that was left out gets an empty cell."""
    assert result.lines is not None and result.forecasts is not None
    values = result.forecasts.tolist()
    if result.gives_decisions:
        values = [spellings.get(value, int(value)) for value in values]
    with replacing(out, sources=[source]) as draft:
        if _is_parquet(source):
            _copy_parquet(source, options, result.lines, values, draft, out)
        else:
            _copy_rows(source, options, result.lines, values, draft, out)


def _copy_rows(
    source: Path, options: TableOptions, lines: np.ndarray, values: list, draft: Path, out: Path
) -> None:
    with (
        opened_rows(source, options, []) as table,
        draft.open("w", encoding=options.encoding or "utf-8", newline="") as copy,
    ):
        copy.write(table.byte_order_mark)  # Excel needs it to read UTF-8
        separator = _separator(out, table.separator)
        place, name = _new_column(table.header, options)
        records = _records(table, place, _inert(name), options.decimal, lines, values)
        is_sheet = source.suffix.lower() in EXCEL
        if is_sheet or as_list(options.columns):  # then no line of text holds the header
            for _, row, cell in records if is_sheet else islice(records, 1):
                copy.write(
                    _line([*map(_inert, row[:place]), cell, *map(_inert, row[place:])], separator)
                )
        if not is_sheet:
            with opened_text(source, options) as text:
                for row, cell, written in _with_their_text(records, text):
                    copy.write(_spliced(written, row, place, cell, table.separator, separator))


def _records(
    table: TextRows, place: int, name: str, mark: str | None, kept: np.ndarray, values: list
) -> Iterator[Record]:
    """The header, and then each row that is not blank."""
    for number, (lines, rows) in enumerate(table.chunks):
        if number == 0:
            yield int(lines[0]) - height_of(table.header), table.header, name
        mark = mark or _decimal_mark([row[place - 1] for row in rows if len(row) >= place], table)
        part = slice(*kept.searchsorted([lines[0], lines[-1] + 1]))
        cells = dict(zip(kept[part].tolist(), values[part], strict=True))
        for line, row in zip(lines.tolist(), rows, strict=True):
            if not is_blank(row):
                value = cells.get(line, "")
                yield (
                    line,
                    row,
                    _inert(value) if isinstance(value, str) else str(value).replace(".", mark),
                )


def _with_their_text(
    records: Iterable[Record], text: Iterable[str]
) -> Iterator[tuple[Row, str, str]]:
    """Each row and its new cell, with the row as the file has it."""
    numbered = enumerate(text, start=1)
    for first, row, cell in records:
        written = next(line for number, line in numbered if number == first).removeprefix("\ufeff")
        if '"' in written:
            written += "".join(line for _, line in islice(numbered, height_of(row) - 1))
        yield row, cell, written


def _spliced(written: str, row: Row, place: int, cell: str, given: Any, separator: str) -> str:
    """The row's own text with one more cell. Only another separator calls for other quotes."""
    body = written.rstrip("\r\n")
    is_plain = '"' not in body and given != " "
    parts = body.split(given) if is_plain else list(_cells_as_written(body, row))
    if separator != given:
        parts = [_quoted(x, separator) if not x.lstrip(" ").startswith('"') else x for x in parts]
    parts.insert(place, _quoted(cell, separator))
    return separator.join(parts) + (written[len(body) :] or "\n")


def _cells_as_written(body: str, row: Row) -> Iterator[str]:
    """With the leading spaces and the quotes that reading them took off."""
    start = 0
    for cell in row:
        end = len(body) - len(body[start:].lstrip(" "))
        end += len(cell) + (cell.count('"') + 2 if body.startswith('"', end) else 0)
        yield body[start:end]
        start = end + 1


def _quoted(cell: str, separator: str) -> str:
    is_plain = not any(mark in cell for mark in (separator, '"', "\r", "\n"))
    return cell if is_plain else '"{}"'.format(cell.replace('"', '""'))


def _line(cells: Iterable[str], separator: str) -> str:
    return separator.join(_quoted(cell, separator) for cell in cells) + "\n"


def _inert(cell: Any) -> Any:
    """Text that is new to a text file must not run there as a formula. A number stays one."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell
    is_harmless = len(cell.strip()) == 1 or label_number(cell.strip()) is not None
    return cell if is_harmless else f"'{cell}"


def _decimal_mark(forecasts: list[str], table: TextRows) -> str:
    """That of the model's forecasts or, if they have none, the usual one in such a file."""
    text = "".join(forecasts)
    return "," if "," in text or ("." not in text and table.separator == ";") else "."


def _copy_parquet(
    source: Path, options: TableOptions, lines: np.ndarray, values: list, draft: Path, out: Path
) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    with source.open("rb") as stream:
        table = parquet.ParquetFile(stream).read()
    column = np.full(len(table), None)
    column[lines - 1] = values
    place, name = _new_column(table.column_names, options)
    table = table.add_column(place, name, arrow.array(column))
    if _is_parquet(out):
        parquet.write_table(table, draft)
        return
    frame = table.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    for at, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            frame.isetitem(at, np.fromiter(map(_inert, frame.iloc[:, at]), object))
    frame.rename(columns=_inert).to_csv(draft, index=False, sep=_separator(out, None))


def _new_column(header: Sequence[str], options: TableOptions) -> tuple[int, str]:
    """Its place, and a name that the table does not have."""
    assert options.forecast is not None
    model = positions_of(options.forecast, header)[0]
    name = stem = f"{header[model].strip()}_corrected"
    copies = 1
    while positions_of(name, header):
        copies += 1
        name = f"{stem}_{copies}"
    return model + 1, name


def _separator(out: Path, given: str | None) -> str:
    """The table's own, unless the extension says otherwise."""
    if out.suffix.lower() == ".tsv":
        return "\t"
    return "," if given is None or (given == "\t" and out.suffix.lower() == ".csv") else given


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() in PARQUET

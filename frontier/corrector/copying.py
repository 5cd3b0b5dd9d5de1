"""A copy of the user's table, with the corrected forecasts in a column beside the model's."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.writing import replacing
from frontier.corrector.result import Correction
from frontier.tables.columns import positions_of
from frontier.tables.files import opened_rows
from frontier.tables.formats import PARQUET, from_extra
from frontier.tables.options import TableOptions
from frontier.tables.rows import TextRows, is_blank

_TEXT = ("", ".csv", ".tsv", ".txt")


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


def write_copy(result: Correction, source: Path, options: TableOptions, out: Path) -> None:
    """A row that was left out gets an empty cell."""
    with replacing(out) as draft:
        if _is_parquet(source):
            _copy_parquet(result, source, options, draft, out)
            return
        encoding = options.encoding or "utf-8"
        with (
            opened_rows(source, options, []) as table,
            draft.open("w", encoding=encoding, newline="") as text,
        ):
            text.write(table.byte_order_mark)  # Excel needs it to read UTF-8
            separator = _separator(out, table.separator)
            writer = csv.writer(text, delimiter=separator, lineterminator="\n")
            writer.writerows(_with_forecasts(result, table, options))


def _with_forecasts(
    result: Correction, table: TextRows, options: TableOptions
) -> Iterator[list[str]]:
    assert result.lines is not None and result.forecasts is not None
    place, name = _new_column(table.header, options)
    yield [*table.header[:place], name, *table.header[place:]]
    mark = options.decimal
    for lines, rows in table.chunks:
        if mark is None:
            mark = _decimal_mark([row[place - 1] for row in rows if len(row) >= place], table)
        kept = slice(*result.lines.searchsorted([lines[0], lines[-1] + 1]))
        cells = dict(zip(result.lines[kept].tolist(), result.forecasts[kept].tolist(), strict=True))
        for line, row in zip(lines.tolist(), rows, strict=True):
            if not is_blank(row):
                cell = str(cells.get(line, "")).replace(".", mark)
                yield [*row[:place], cell, *row[place:]]


def _decimal_mark(forecasts: list[str], table: TextRows) -> str:
    """That of the model's forecasts or, if they have none, the usual one in such a file."""
    text = "".join(forecasts)
    return "," if "," in text or ("." not in text and table.separator == ";") else "."


def _copy_parquet(
    result: Correction, source: Path, options: TableOptions, draft: Path, out: Path
) -> None:
    assert result.lines is not None
    arrow, parquet = (from_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    with source.open("rb") as stream:
        table = parquet.ParquetFile(stream).read()
    column = np.full(len(table), np.nan)
    column[result.lines - 1] = result.forecasts
    place, name = _new_column(table.column_names, options)
    table = table.add_column(place, name, arrow.array(column, from_pandas=True))
    if _is_parquet(out):
        parquet.write_table(table, draft)
    else:
        frame = table.to_pandas(integer_object_nulls=True, ignore_metadata=True)
        frame.to_csv(draft, index=False, sep=_separator(out, None))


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

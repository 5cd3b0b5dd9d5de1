"""Any result as tables, and those as text, HTML, Markdown, LaTeX or CSV."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any, ClassVar, Protocol, runtime_checkable

from frontier.base.errors import InputError, one_of, option, whole_number
from frontier.base.labels import label_text
from frontier.base.printing import showing_digits, shown_digits
from frontier.display.choosing import Columns, Rows, kept_rows, picked, with_columns, with_rows
from frontier.display.formats import (
    CSV_DIGITS,
    Table,
    as_csv,
    as_html,
    as_markdown,
    as_text,
    columns_of,
)
from frontier.display.latex import as_latex
from frontier.display.phrases import joined, number
from frontier.display.several import Several, named, numbered
from frontier.display.stacking import attributed, stacked
from frontier.display.subjects import by_subject

FORMATS = ("text", "html", "markdown", "latex", "csv")
MAIN_ROWS = 25  # on a screen


@runtime_checkable
class Tabular(Protocol):
    further_rows: ClassVar[int]

    def to_records(self) -> list[dict[str, Any]]: ...


@by_subject("tables")
def tables_of(result: object) -> list[Table]:
    """The main table, then the further ones."""
    raise _no_table(result)


def _stacked(_: object, results: Mapping[str, Any]) -> list[Table]:
    return stacked({name: tables_of(one) for name, one in results.items()})


# Called with the first of several results, and then all of them by name.
tables_together = by_subject("tables")(_stacked)


@by_subject("tables")
def other_layouts(_: object, results: Mapping[str, Any]) -> list[Table]:
    """The main table of several results, laid out in ways that only `columns` asks for."""
    return []


def to_table(
    result: Tabular | Several[Tabular] | Several[Several[Tabular]],
    format: str = "text",
    *,
    digits: int | None = None,
    columns: Columns | None = None,
    rows: Rows | None = None,
    caption: str | None = None,
    label: str | None = None,
    notes: bool = True,
) -> str:
    """A result's tables as a string, with the notices of its data.

    An exact value is one number. Other lower bounds are rounded down, and upper bounds up.

    Parameters
    ----------
    result : a result, or a dict or list of results of one kind
        Several results go in one table, under the dict's keys. Dicts may be nested, as data
        sets with their models.
    format : {"text", "html", "markdown", "latex", "csv"}, default "text"
        Text and HTML are for the screen, so they show a long table at evenly spaced rows.
    digits : int, optional
        The decimals of each figure, from 0 to 8. The default is 4, and for CSV 8 or more.
    columns : list of str, or dict, optional
        Only these columns, in this order, from the first table that has them all, or from the
        first and one with the same rows. "tau", "delta" and "epsilon" stand for their letters. A
        dict gives them new headings. For several audits, name criteria to get a row for each model.
    rows : dict, optional
        Only the rows with these cells, as in ``{"tau": [0, 0.5]}`` or ``{"criterion": "loss"}``.
        Numbers are matched to four decimals.
    caption : str, optional
        The first table's title, as plain text.
    label : str, optional
        For LaTeX: the first table is ``tab:label``, the second ``tab:label-2``, and so on. By
        default, labels are made from the contents, so that no two tables share one.
    notes : bool, default True
        Whether the notes, and the notices about the data, stand under the tables.
    """
    one_of(format, FORMATS, "table format")
    if label is not None and format != "latex":
        raise InputError(f"Only a LaTeX table has a label. Leave out {option('label')}.")
    if caption is not None and format == "csv":
        raise InputError(f"CSV has no place for a caption. Leave out {option('caption')}.")
    if digits is not None and whole_number(digits, option("digits"), 0) > CSV_DIGITS:
        raise InputError(f"{option('digits')} is at most {CSV_DIGITS}: bounds hold only to 1e-9.")
    several = _flattened(result)
    results = _of_one_kind(several or {"": result})
    if format == "csv":
        records = [row for name, one in results.items() for row in _records(one, name, notes)]
        if rows is not None:
            records = _chosen_records(records, rows)
        headings = None if columns is None else picked([columns_of(records)], columns)[1]
        return as_csv(records, digits, headings)
    first = next(iter(results.values()))

    def tables_at(digits: int | None) -> list[Table]:
        with showing_digits(shown_digits(digits)):
            main, *further = tables_together(first, several) if several else tables_of(first)
            others = [] if columns is None else other_layouts(first, results)
        return [main, *others, *further]

    tables = tables_at(digits)
    if rows is not None:  # with few digits, two levels may read alike
        tables = with_rows(tables, kept_rows(tables_at(None), rows))
    main, *further = tables if columns is None else [with_columns(tables, columns)]
    main = main.noting(_notices(results, told=" ".join(main.notes)))
    if caption is not None:
        main = replace(main, title=str(caption))
    if not notes:
        main, *further = (replace(table, notes=()) for table in (main, *further))
    if format == "latex":
        return as_latex([main, *further], label) + "\n"
    if format == "markdown":
        return "\n\n".join(map(as_markdown, [main, *further])) + "\n"
    shown = [main.thinned(MAIN_ROWS * len(results))]
    shown += [table.thinned(first.further_rows * len(results)) for table in further]
    return "\n\n".join(map(as_text if format == "text" else as_html, shown))


def _flattened(given: object) -> dict[str, Any] | None:
    if isinstance(given, Tabular) or (several := named(given)) is None:
        return None
    parts = [
        (f"{name}, {inner}" if inner else name, one)
        for name, part in several.items()
        for inner, one in (_flattened(part) or {"": part}).items()
    ]
    names, results = zip(*parts, strict=True)
    return dict(zip(numbered(names), results, strict=True))


def _chosen_records(records: list[dict[str, Any]], rows: Rows) -> list[dict[str, Any]]:
    def text(value: Any) -> str:
        return number(value) if isinstance(value, float) else label_text(value)

    columns = columns_of(records)
    table = Table("", columns, [[text(row.get(name, "")) for name in columns] for row in records])
    return [*compress(records, kept_rows([table], rows)[0])]


def _of_one_kind(results: dict[str, Any]) -> dict[str, Any]:
    for one in results.values():
        if not isinstance(one, Tabular):
            raise _no_table(one)
    if len(set(map(_kind, results.values()))) > 1:
        kinds = joined(dict.fromkeys(type(one).__name__ for one in results.values()))
        raise InputError(f"One table takes results of one kind, not {kinds}.")
    return results


def _kind(result: object) -> object:
    """Results of two types go together if their subject has one way to join both."""
    joining = tables_together.chosen_for(result)
    return type(result) if joining is _stacked else joining


def notices_of(result: object) -> tuple[str, ...]:
    """What the user was told of the data behind a result."""
    holders = (getattr(result, name, None) for name in ("distribution", "held_out", "frontier"))
    inherited = (notice for holder in holders if holder for notice in notices_of(holder))
    return tuple(dict.fromkeys([*getattr(result, "notices", ()), *inherited]))


def _notices(results: dict[str, Any], told: str = "") -> list[str]:
    left = {name: [n for n in notices_of(one) if n not in told] for name, one in results.items()}
    return attributed(left)


def _records(result: Tabular, name: str, notes: bool) -> list[dict[str, Any]]:
    """CSV has no place for a note, so the notices go in a column, if there are any."""
    notices = " ".join(notices_of(result)) if notes else ""
    before, after = {"result": name} if name else {}, {"notices": notices} if notices else {}
    return [before | row | after for row in result.to_records()]


def _no_table(result: object) -> InputError:
    return InputError(
        f"A {type(result).__name__} has no table. Give a result, such as that of solve."
    )

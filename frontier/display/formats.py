"""A table of ready strings, and how it is written as text, HTML, Markdown and CSV."""

import csv
import html
import io
import math
import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from frontier.base.printing import rounded_down, rounded_up
from frontier.display.escaping import (
    for_markdown,
    for_spreadsheet,
    printable,
)

LINE = 88
CSV_DIGITS = 8  # bounds hold to 1e-9, so a ninth digit would be noise

_NUMERIC = re.compile(r"\[?[-+−]?\d[-+−\d.,e%∞±\[\] ]*\*?|infeasible\*?|undefined|∞|")

T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """Plain text, with no markup and no control characters."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "title", printable(self.title))
        object.__setattr__(self, "columns", tuple(map(printable, self.columns)))
        object.__setattr__(self, "rows", tuple(tuple(map(printable, row)) for row in self.rows))
        object.__setattr__(self, "notes", tuple(map(printable, self.notes)))

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers, which are set flush right."""
        return [
            all(_NUMERIC.fullmatch(row[column]) for row in self.rows)
            for column in range(len(self.columns))
        ]

    def noting(self, notes: Sequence[str]) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def thinned(self, most: int) -> "Table":
        if len(self.rows) <= most:
            return self
        note = f"{most} of {len(self.rows):,} rows are shown; the Markdown format has them all."
        return replace(self, rows=spread(self.rows, most), notes=(*self.notes, note))


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` evenly spaced items, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]


def as_text(table: Table) -> str:
    rows, numeric = [table.columns, *table.rows], table.numeric
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        cells = zip(row, gaps, numeric, strict=True)
        return "  ".join(gap + cell if right else cell + gap for cell, gap, right in cells).rstrip()

    rule = "  ".join("─" * width for width in widths)
    title, *notes = (
        textwrap.fill(text, LINE, break_on_hyphens=False) for text in (table.title, *table.notes)
    )
    return "\n".join([title, line(table.columns), rule, *map(line, table.rows), *notes])


def _width(text: str) -> int:
    """The columns that a terminal gives to `text`."""
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def as_html(table: Table) -> str:
    sides = ["right" if right else "left" for right in table.numeric]

    def line(row: Sequence[str], tag: str) -> str:
        cells = (
            f'<{tag} style="text-align: {side}">{html.escape(cell)}</{tag}>'
            for cell, side in zip(row, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    return "\n".join(
        [
            # The classes keep Jupyter's MathJax from reading a label's $ signs.
            '<div class="frontier-table tex2jax_ignore mathjax_ignore">',
            f"<p><strong>{html.escape(table.title)}</strong></p>",
            f"<table><thead>{line(table.columns, 'th')}</thead><tbody>",
            *(line(row, "td") for row in table.rows),
            "</tbody></table>",
            *(f"<p><small>{html.escape(note)}</small></p>" for note in table.notes),
            "</div>",
        ]
    )


def as_markdown(table: Table) -> str:
    def line(row: Sequence[str]) -> str:
        return f"| {' | '.join(map(for_markdown, row))} |"

    rule = f"|{'|'.join('---:' if right else ':---' for right in table.numeric)}|"
    body = "\n".join([line(table.columns), rule, *map(line, table.rows)])
    return "\n\n".join([f"**{for_markdown(table.title)}**", body, *map(for_markdown, table.notes)])


def as_csv(
    records: Sequence[dict[str, Any]],
    digits: int | None = None,
    headings: Mapping[str, str] | None = None,
) -> str:
    """`headings` chooses the columns and renames them."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    headings = headings or {column: column for column in columns_of(records)}
    writer.writerow(map(for_spreadsheet, headings.values()))
    writer.writerows(
        [_csv_cell(name, row.get(name), digits) for name in headings] for row in records
    )
    return buffer.getvalue()


def columns_of(records: Sequence[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(column for record in records for column in record))


def _csv_cell(column: str, value: Any, digits: int | None) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return for_spreadsheet(value)
    if isinstance(value, bool) or math.isinf(value):
        return str(value).lower()
    if column.endswith(("lower", "band_low")):
        return rounded_down(value, CSV_DIGITS if digits is None else digits)
    if column.endswith(("upper", "band_high")):
        return rounded_up(value, CSV_DIGITS if digits is None else digits)
    return f"{value:.12g}" if digits is None or isinstance(value, int) else f"{value:z.{digits}f}"

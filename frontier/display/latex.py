"""Tables as LaTeX that goes into a paper untouched, in one column or two."""

import hashlib
import re
from collections.abc import Sequence
from itertools import takewhile

from frontier.base.errors import InputError, option
from frontier.display.escaping import for_latex
from frontier.display.formats import Table

ONE_COLUMN = 56  # characters that fit in one of LaTeX's two columns
ONE_PAGE = 52  # lines that fit in a float
FULL_WIDTH = 90  # characters that fit across a page
TIGHT_WIDTH = 98  # and with narrow gaps between the columns
LONG_TEXT = 28  # characters, past which a cell wraps


def as_latex(tables: Sequence[Table], label: str | None = None) -> str:
    """The first table is tab:`label`, and the others add their number to that."""
    if label is None:
        label = _unique_label(tables)
    elif not isinstance(label, str) or not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
        raise InputError(f"{option('label')} takes letters, digits and : . _ -, not {label!r}.")
    first = f"tab:{label.removeprefix('tab:')}"
    blocks, parts = [], [part for table in tables for part in _parts(table)]
    for number, table in enumerate(parts, start=1):
        write = _long_table if _lines(table) > ONE_PAGE else _float
        blocks.append("\n".join(write(table, first if number == 1 else f"{first}-{number}")))
    return "\n\n".join(blocks)


def _unique_label(tables: Sequence[Table]) -> str:
    """Two results' tables often share a title and a paper, so the contents tell them apart."""
    words = re.findall(r"[a-z0-9]+", tables[0].title.lower())[:3]
    return "-".join([*words, hashlib.sha256(repr(list(tables)).encode()).hexdigest()[:6]])


def _parts(table: Table) -> list[Table]:
    """A table too wide for a page goes on in another, which repeats the columns that name a row."""
    headings = [max(map(len, _halves(heading))) for heading in table.columns]
    cells = [min(max(map(len, column)), LONG_TEXT) for column in zip(*table.rows, strict=True)]
    widths = [max(pair) + 1.5 for pair in zip(headings, cells or headings, strict=True)]
    is_key = (not n or c in ("τ", "δ") for n, c in zip(table.numeric, table.columns, strict=True))
    keys = list(range(max(len(list(takewhile(bool, is_key))), 1)))
    groups = [keys.copy()]
    for at in range(len(keys), len(widths)):
        if groups[-1] != keys and sum(widths[c] for c in [*groups[-1], at]) > TIGHT_WIDTH:
            groups.append(keys.copy())
        groups[-1].append(at)
    return [
        Table(
            table.title + " (continued)" * (group is not groups[0]),
            [table.columns[at] for at in group],
            [[row[at] for at in group] for row in table.rows],
            table.notes if group is groups[-1] else (),
        )
        for group in groups
    ]


def _lines(table: Table) -> float:
    rows = sum(1 + max(map(len, row)) // (LONG_TEXT + 1) for row in table.rows)
    return rows + sum(map(len, table.notes)) / FULL_WIDTH


def _float(table: Table, label: str) -> list[str]:
    name = "table*" if _characters(table) > ONE_COLUMN else "table"
    return [
        f"\\begin{{{name}}}[htbp]  % needs \\usepackage{{booktabs}}",
        f"  \\centering{_size(table)}",
        f"  \\caption{{{_caption(table)}}}",
        f"  \\label{{{label}}}",
        r"  \smallskip",
        f"  \\begin{{tabular}}{{{_alignment(table)}}}",
        *_head(table),
        *map(_row, table.rows),
        r"    \bottomrule",
        r"  \end{tabular}",
        *_notes(table),
        f"\\end{{{name}}}",
    ]


def _notes(table: Table) -> list[str]:
    lines = [f"    {for_latex(note)}" for note in table.notes if note]
    opening = [r"  \par\smallskip", r"  \begin{minipage}{\linewidth}\footnotesize"]
    return [*opening, *lines, r"  \end{minipage}"] if lines else []


def _long_table(table: Table, label: str) -> list[str]:
    return [
        r"% needs \usepackage{booktabs,longtable}; in a paper of two columns it takes whole pages",
        r"\ifdim\columnwidth<\textwidth \onecolumn \let\aftertable\twocolumn",
        r"\else \let\aftertable\relax \fi",
        f"\\begingroup{_size(table)}",
        f"  \\begin{{longtable}}{{{_alignment(table)}}}",
        f"    \\caption{{{_caption(table)}}}\\label{{{label}}} \\\\",
        *_head(table),
        r"    \endfirsthead",
        r"    \caption[]{Continued.} \\",
        *_head(table),
        r"    \endhead",
        r"    \bottomrule",
        r"    \endfoot",
        *map(_row, table.rows),
        r"  \end{longtable}",
        r"  \footnotesize\noindent",
        *(f"    {for_latex(note)}" for note in table.notes if note),
        r"\par\endgroup\aftertable",
    ]


def _caption(table: Table) -> str:
    return for_latex(table.title) + ("" if table.title.endswith(("?", ".")) else ".")


def _head(table: Table) -> list[str]:
    """In a wide table, a heading of several words takes two lines."""
    cells = [for_latex(name) for name in table.columns]
    if _characters(table) > FULL_WIDTH:
        cells = [
            f"\\shortstack[{'r' if right else 'l'}]{{{_ROW_END.join(map(for_latex, halves))}}}"
            for halves, right in zip(map(_halves, table.columns), table.numeric, strict=True)
        ]
    return [r"    \toprule", f"    {' & '.join(cells)} \\\\", r"    \midrule"]


_ROW_END = r" \\ "


def _halves(heading: str) -> list[str]:
    breaks = [match.end() for match in re.finditer(r"[ -](?=.)", heading)]
    if not breaks:
        return [heading]
    middle = min(breaks, key=lambda at: abs(2 * at - len(heading)))
    return [heading[:middle].rstrip(), heading[middle:]]


def _row(cells: Sequence[str]) -> str:
    return f"    {' & '.join(map(for_latex, cells))} \\\\"


def _widths(table: Table) -> list[int]:
    return [max(map(len, column)) for column in zip(table.columns, *table.rows, strict=True)]


def _characters(table: Table) -> int:
    return sum(width + 3 for width in _widths(table))


def _size(table: Table) -> str:
    is_wide = _characters(table) > FULL_WIDTH
    return r"\footnotesize" + (r"\setlength{\tabcolsep}{3pt}" if is_wide else "")


def _alignment(table: Table) -> str:
    sides = (
        "r" if right else "l" if width <= LONG_TEXT else r"p{0.25\linewidth}"
        for right, width in zip(table.numeric, _widths(table), strict=True)
    )
    return f"@{{}}{''.join(sides)}@{{}}"

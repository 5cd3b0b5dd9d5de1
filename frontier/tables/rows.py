"""From rows of text to columns: the header, and the rows that are blank, ragged or no data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from operator import itemgetter

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import clean_label, listing
from frontier.tables.checks import too_many_groups
from frontier.tables.columns import Column, name_key, positions_of
from frontier.tables.options import TableOptions, as_list
from frontier.tables.tidy import Block, Body

Row = list[str]
Chunk = tuple[np.ndarray, list[Row]]  # the line on which each row starts, and the rows

HEAD = 200  # lines in which the header is sought
CHUNK = 512  # rows; few enough to stay in the processor's cache

_FEW_VALUES = 1_000
_MANY_VALUES = 100_000


@dataclass(frozen=True)
class TextRows:
    header: Row
    chunks: Iterable[Chunk]  # every row under the header, even blank ones
    unit: str  # what the chunks' numbers count
    separator: str | None = None
    byte_order_mark: str = ""
    body: Body | None = None  # the text that the chunks come from; they get what it has left


def no_header_advice() -> str:
    return f"If the file has no header, name its columns with {option('columns')}."


def header_score(row: Row, names: Sequence[str]) -> tuple[int, bool, int]:
    """How much a row looks like the header: first of all, how many of `names` it has."""
    keys = {name_key(cell) for cell in row} - {""}
    return sum(name_key(name) in keys for name in names), len(keys) > 1, len(row)


def refuse_earlier_header(above: list[Row], header: Row, unit: str) -> None:
    """The best header may be that of a second table, and then the first must not be skipped."""
    for at, row in enumerate(above):
        has_rows = any(len(below) == len(row) and not is_blank(below) for below in above[at + 1 :])
        if has_rows and _is_header(map(_key, row), set(map(name_key, header)) - {""}):
            raise _second_header(header, row, f"{unit} {len(above) + 1}")


def _is_header(cells: Iterable[str], names: set[str]) -> bool:
    return len(names.intersection(cells)) > max(1, len(names) / 2)


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def collect(table: TextRows, options: TableOptions, notices: list[str]) -> dict[str, Column]:
    """Keep the columns that the options name."""
    header, unit = table.header, table.unit
    positions = {name: positions_of(name, header) for name in options.names}
    coders = {name: _Coder() for name in positions}
    is_reduced = as_list(options.only_group) or isinstance(options.bins, Mapping)
    capped = [] if is_reduced else as_list(options.group)
    all_lines = []
    probe = positions[options.names[0]][0]
    for lines, block in _tidy_blocks(table, positions):
        all_lines.append(lines)
        for name, (position, *_) in positions.items():
            if name in capped and len(block[position][0]) > _MANY_VALUES // 10:
                raise too_many_groups([name], f"more than {_MANY_VALUES // 10:,}")
            coders[name].add_coded(*block[position])
    for lines, rows in _data_rows(table, probe, len(header) if all_lines else 0, notices):
        all_lines.append(lines)
        for name, (position, *repeats) in positions.items():
            cells = list(map(itemgetter(position), rows))
            for repeat in repeats:
                _require_equal(name, cells, list(map(itemgetter(repeat), rows)), lines, unit)
            coders[name].add(cells)
            if name in capped and coders[name].has_many:
                raise too_many_groups([name], f"more than {_MANY_VALUES:,}")
    if not all_lines:
        raise InputError("The table has no rows of data. Check that it is the right file.")
    lines = np.concatenate(all_lines)
    return {
        name: Column(name, *coders.pop(name).finish(), lines=lines, unit=unit) for name in positions
    }


def _tidy_blocks(
    table: TextRows, positions: dict[str, list[int]]
) -> Iterable[tuple[np.ndarray, Block]]:
    """The first rows, for as long as none can be blank or a header, and repeated columns agree."""
    header, wanted = table.header, [at for own in positions.values() for at in own]
    names = set(map(name_key, header)) - {""}
    spellings = {cell for cell in header if cell.strip()}

    def is_data(block: Block) -> bool:
        copies = ((block[first], block[at]) for first, *rest in positions.values() for at in rest)
        return (
            not _may_hold_a_header(block, names, spellings)
            and any(all(map(str.strip, values)) for values, _ in block.values())
            and all(a[0] == b[0] and np.array_equal(a[1], b[1]) for a, b in copies)
        )

    read = list(dict.fromkeys(wanted))
    if len(read) == 1 and len(header) > 1:  # a header may have another name in that one column
        read.append((read[0] + 1) % len(header))
    return table.body.blocks(len(header), read, is_data) if table.body else ()


def _may_hold_a_header(block: Block, names: set[str], spellings: set[str]) -> bool:
    """A label may be a column's name too. Then it is frequent, and alone in its row."""
    flags = []
    for values, codes in block.values():
        if len(values) > _FEW_VALUES and spellings.isdisjoint(values):
            continue
        is_name = np.array([_key(value) in names for value in values])
        if is_name.any():
            if np.bincount(codes)[is_name].min() < max(2, len(codes) / 1000):
                return True
            flags.append(is_name[codes])
    return bool(np.any(sum(flags) > 1))


class _Coder:
    """Turns a column's cells into codes, so that only its distinct values stay in memory."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._values: list[np.ndarray] = []  # those with earlier codes
        self._codes: list[np.ndarray] = []
        self._seldom_repeats = False

    @property
    def has_many(self) -> bool:
        return len(self._code_of) > _MANY_VALUES

    def add(self, cells: list[str]) -> None:
        # A dict of millions of distinct numbers would take gigabytes, and even a large one is slow.
        if self.has_many or self._seldom_repeats:
            self._seldom_repeats |= len(self._codes) * CHUNK < 2 * _MANY_VALUES
            self._pack()
        self._codes.append(np.fromiter(map(self._code_of.__getitem__, cells), np.int32, len(cells)))

    def add_coded(self, values: list[str], codes: np.ndarray) -> None:
        if len(self._code_of) <= _MANY_VALUES and len(values) < 0.9 * len(codes):
            own = np.fromiter(map(self._code_of.__getitem__, values), np.int32, len(values))
            self._codes.append(own[codes])
            return
        self._pack()
        first = sum(map(len, self._values))
        self._codes.append(codes + first)
        self._values.append(np.array(values, dtype=np.dtypes.StringDType()))
        self._code_of = defaultdict(count(first + len(values)).__next__)

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        """The values and the codes."""
        self._pack()
        return np.concatenate(self._values), np.concatenate(self._codes)

    def _pack(self) -> None:
        self._values.append(np.array(list(self._code_of), dtype=np.dtypes.StringDType()))
        self._code_of.clear()


def _data_rows(table: TextRows, probe: int, width: int, notices: list[str]) -> Iterator[Chunk]:
    """Drop blank rows and repeats of the header. Refuse other headers, and ragged rows.

    `width` is that of the rows read so far, or 0.
    """
    header, unit = table.header, table.unit
    keys = [name_key(cell) for cell in header]
    names = set(keys) - {""}
    spellings = {cell for cell in header if cell.strip()}
    named = max(at for at, key in enumerate(keys) if key) + 1
    repeats: list[int] = []
    last_line, last_row = 0, header
    for lines, rows in table.chunks:
        # A first look at three columns spares most chunks the row-by-row checks.
        if (
            not 0 < width <= len(header)
            or set(map(len, rows)) != {width}
            or not all(spellings.isdisjoint(map(itemgetter(at), rows)) for at in (0, named - 1))
            or any(not key or key in names for key in map(_key, set(map(itemgetter(probe), rows))))
        ):
            keep = []
            for at, row in enumerate(rows):
                if is_blank(row):
                    continue
                cells = list(map(_key, row))
                if cells[:named] == keys[:named] and is_blank(row[named:]):
                    repeats.append(lines[at])
                    continue
                if _is_header(cells, names):
                    raise _second_header(row, header, f"{unit} {lines[at]}")
                # Rows may end in empty cells that the header lacks, provided that they all do.
                fits = len(row) >= named and is_blank(row[len(header) :])
                width = width or (len(row) if fits else len(header))
                if not fits or len(row) != width:
                    raise _ragged(row, width if fits else len(header), f"{unit} {lines[at]}")
                keep.append(at)
            lines, rows = lines[keep], [rows[at] for at in keep]
        if rows:
            last_line, last_row = lines[-1], rows[-1]
            yield lines, rows
    if named > 2 and is_blank(last_row[1:]):
        raise InputError(
            f"The last row, {unit} {last_line}, holds only {last_row[0][:60]!r}. If it is a note, "
            "remove it; if it is a record, move it higher."
        )
    if repeats:
        notices.append(
            f"Rows that repeat the header are skipped: {len(repeats):,}, from {unit} {repeats[0]}."
        )


@lru_cache(maxsize=4096)
def _key(cell: str) -> str:
    # Where files were joined, a byte-order mark keeps a header's first quotes from being parsed.
    return name_key(cell[1:].strip('"') if cell.startswith("\ufeff") else cell)


def _second_header(row: Row, header: Row, where: str) -> InputError:
    return InputError(
        f"The record on {where} is another header, {listing(row)}, where the first has "
        f"{listing(header)}. If tables were joined, give them the same columns in the same order."
    )


def _ragged(row: Row, width: int, where: str) -> InputError:
    return InputError(
        f"The record on {where}, which starts {row[0][:40]!r}, has {len(row)} cell(s) where the "
        f"table has {width}. Quote values that contain the separator, fill in short rows, and "
        f"remove notes. If the separator is wrong, name it with {option('separator')}."
    )


def _require_equal(name: str, cells: Row, others: Row, lines: np.ndarray, unit: str) -> None:
    if cells == others:
        return
    for line, cell, other in zip(lines, cells, others, strict=True):
        if clean_label(cell) != clean_label(other):
            raise InputError(
                f"Two columns are named {name!r}, and they differ on {unit} {line}: {cell!r} and "
                f"{other!r}. Rename or remove one."
            )

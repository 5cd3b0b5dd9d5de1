"""From rows of text to columns: the header, and the rows that are blank, ragged or no data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from operator import itemgetter

import numpy as np

from frontier.data.checks import too_many_groups
from frontier.data.columns import Column, name_key, positions_of
from frontier.data.labels import clean_label
from frontier.data.options import TableOptions, as_list
from frontier.errors import InputError, option

Row = list[str]
Chunk = tuple[np.ndarray, list[Row]]  # the line on which each row starts, and the rows

_MANY_VALUES = 100_000


def header_score(row: Row, names: Sequence[str]) -> tuple[int, bool, int]:
    """How much a row looks like the header: first of all, how many of `names` it has."""
    keys = {name_key(cell) for cell in row} - {""}
    return sum(name_key(name) in keys for name in names), len(keys) > 1, len(row)


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def collect(
    chunks: Iterable[Chunk], header: Row, options: TableOptions, unit: str, notices: list[str]
) -> dict[str, Column]:
    """Keep the requested columns of the rows under `header`."""
    positions = {name: positions_of(name, header) for name in options.names}
    coders = {name: _Coder() for name in positions}
    capped = [] if as_list(options.only_group) else as_list(options.group)
    all_lines = []
    probe = positions[options.names[0]][0]
    for lines, rows in _data_rows(chunks, header, probe, unit, notices):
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


class _Coder:
    """Turns a column's cells into codes, so that only its distinct values stay in memory."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._values: list[np.ndarray] = []  # those with earlier codes
        self._codes: list[np.ndarray] = []

    @property
    def has_many(self) -> bool:
        return len(self._code_of) > _MANY_VALUES

    def add(self, cells: list[str]) -> None:
        if self.has_many:  # a dict of millions of distinct numbers would take gigabytes
            self._pack()
        self._codes.append(np.fromiter(map(self._code_of.__getitem__, cells), np.int32, len(cells)))

    def finish(self) -> tuple[np.ndarray, np.ndarray]:
        """The values and the codes."""
        self._pack()
        return np.concatenate(self._values), np.concatenate(self._codes)

    def _pack(self) -> None:
        self._values.append(np.array(list(self._code_of), dtype=np.dtypes.StringDType()))
        self._code_of.clear()


def _data_rows(
    chunks: Iterable[Chunk], header: Row, probe: int, unit: str, notices: list[str]
) -> Iterator[Chunk]:
    """Drop blank rows and repeats of the header, and refuse rows of another width."""
    keys = [name_key(cell) for cell in header]
    named = max(at for at, key in enumerate(keys) if key) + 1
    width = 0
    repeats: list[int] = []
    last_line, last_row = 0, header
    for lines, rows in chunks:
        # A first look at one column spares most chunks the row-by-row checks.
        suspects = {"", keys[probe]}
        if (
            not 0 < width <= len(header)
            or set(map(len, rows)) != {width}
            or any(name_key(cell) in suspects for cell in set(map(itemgetter(probe), rows)))
        ):
            keep = []
            for at, row in enumerate(rows):
                if is_blank(row):
                    continue
                if len(row) >= named and all(map(_has_key, row, keys)):
                    repeats.append(lines[at])
                    continue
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


def _has_key(cell: str, key: str) -> bool:
    return name_key(cell) == key


def _ragged(row: Row, width: int, where: str) -> InputError:
    return InputError(
        f"The row on {where}, which starts {row[0][:40]!r}, has {len(row)} cell(s) where the "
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

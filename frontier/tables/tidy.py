"""Long runs of tidy lines, which Arrow reads several times as fast as the csv module.

Arrow knows no row's line and forgives a misplaced quote. So it is given only lines that are each
plainly one row. Whatever needs a message is left to the csv module.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

import numpy as np

BLOCK = 2**21  # characters at a time
SHORTEST = 2**18  # characters; fewer are read before Arrow would be imported

Cells = tuple[list[str], np.ndarray]  # a column's distinct values, and each row's place among them
Block = dict[int, Cells]  # by the column's position


@dataclass
class Body:
    """What is left of a file under its header."""

    text: IO[str]
    pending: str  # read from `text`, and not yet parsed
    line: int  # how many lines come before
    separator: str

    def blocks(
        self, width: int, positions: list[int], is_data: Callable[[Block], bool]
    ) -> Iterator[tuple[np.ndarray, Block]]:
        """Each row's line, and those columns, for as long as the lines are tidy."""
        while self.separator.isascii() and self.separator != " ":
            self.pending += self.text.read(BLOCK)
            # The last line stays: it may be unfinished, or a note.
            end = self.pending.rfind("\n", 0, len(self.pending.rstrip())) + 1
            if end < SHORTEST:
                return
            block = _parsed(self.pending[:end].encode(), self.separator, width, positions)
            if block is None or not is_data(block):
                return
            rows, self.pending = len(block[positions[0]][1]), self.pending[end:]
            self.line += rows
            yield np.arange(self.line - rows, self.line) + 1, block

    def lines(self) -> Iterator[str]:
        return chain(io.StringIO(self.pending + self.text.readline(), newline=""), self.text)


def _parsed(data: bytes, separator: str, width: int, positions: list[int]) -> Block | None:
    """None unless each line is one row of this width."""
    import pyarrow as pa
    from pyarrow import csv

    characters = np.frombuffer(data, np.uint8)
    if b'"' in data and not _quotes_enclose_cells(characters, separator):
        return None
    if b"\r" in data and (characters[np.flatnonzero(characters == ord("\r")) + 1] != 10).any():
        return None  # it ends a line by itself, even within quotes
    names = [str(at) for at in range(width)]
    types = {names[at]: pa.dictionary(pa.int32(), pa.string()) for at in positions}
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=types, include_columns=list(types), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != np.count_nonzero(characters == ord("\n")):
        return None
    return {at: _cells(table[names[at]].chunk(0)) for at in positions}


def _quotes_enclose_cells(characters: np.ndarray, separator: str) -> bool:
    """Whether each quote opens at a cell's start and closes at its end, or is doubled."""
    quotes = np.flatnonzero(characters == ord('"'))
    is_edge = np.isin(np.arange(256), list(f'{separator}\r\n"'.encode()))
    # The text ends in a line break, which also stands for what precedes its start.
    beside = characters[np.r_[quotes[::2] - 1, quotes[1::2] + 1]]
    return len(quotes) % 2 == 0 and bool(is_edge[beside].all())


def _cells(column: Any) -> Cells:
    indices = column.indices  # its own to_numpy would import pandas
    codes = np.frombuffer(indices.buffers()[1], np.int32, len(indices), 4 * indices.offset)
    return column.dictionary.to_pylist(), codes

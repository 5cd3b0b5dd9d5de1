"""Sums of rows by cell, which are quick where the rows of a cell lie together."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Cells:
    """The cell of each run of rows. A cell may have any number of runs."""

    starts: np.ndarray
    lengths: np.ndarray
    of_run: np.ndarray  # flat
    shape: tuple[int, ...]

    @classmethod
    def of(cls, flat: np.ndarray, *shape: int) -> "Cells":
        starts = run_starts(flat)
        return cls(starts, np.diff(starts, append=len(flat)), flat[starts], shape)

    def sum(self, values: np.ndarray | None) -> np.ndarray:
        """None counts the rows."""
        by_run = self.lengths if values is None else np.add.reduceat(values, self.starts)
        return np.bincount(self.of_run, by_run, math.prod(self.shape)).reshape(self.shape)

    def max(self, values: np.ndarray) -> np.ndarray:
        """0 for an empty cell."""
        largest = np.zeros(math.prod(self.shape))
        np.maximum.at(largest, self.of_run, np.maximum.reduceat(values, self.starts))
        return largest.reshape(self.shape)

    def for_rows(self, table: np.ndarray) -> np.ndarray:
        """Each row's entry in a table by cell."""
        return np.repeat(table.ravel()[self.of_run], self.lengths)


def run_starts(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def divided(sums: np.ndarray, totals: np.ndarray, otherwise: float = np.nan) -> np.ndarray:
    return np.where(totals > 0, sums / np.where(totals > 0, totals, 1), otherwise)

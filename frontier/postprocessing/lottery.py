"""What a policy gives each row: a few answers, and the chance of each.

Rows lie along the last axis. An answer is a number, or for several classes a column of forecasts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Lottery:
    """An answer in each of a task's cells. Within a cell, no answer changes a decision."""

    answers: np.ndarray  # broadcasts to ([classes,] cells, rows)
    chances: np.ndarray  # (cells, rows)

    def tickets(self) -> "Tickets":
        row, cell = np.nonzero(self.chances.T)
        answers = np.broadcast_to(self.answers, self.answers.shape[:-2] + self.chances.shape)
        return Tickets(row, answers[..., cell, row], self.chances[cell, row])


@dataclass(frozen=True, eq=False)
class Tickets:
    """The answers that have a chance, in the order of their rows."""

    row: np.ndarray
    answers: np.ndarray  # ([classes,] tickets)
    chances: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Tickets"]) -> "Tickets":
        starts = np.cumsum([0, *(part.row[-1] + 1 for part in parts[:-1])])
        return cls(
            np.concatenate([part.row + start for part, start in zip(parts, starts, strict=True)]),
            np.concatenate([part.answers for part in parts], axis=-1),
            np.concatenate([part.chances for part in parts]),
        )

    def expected(self, values: np.ndarray) -> np.ndarray:
        """From a value for each ticket, each row's mean."""
        if values.ndim > 1:
            return np.array([self.expected(one) for one in values])
        return np.bincount(self.row, values * self.chances)

    def drawn(self, uniforms: np.ndarray) -> np.ndarray:
        starts = np.searchsorted(self.row, np.arange(len(uniforms) + 1))
        before = np.r_[0, self.chances.cumsum()]
        ticket = np.searchsorted(before, before[starts[:-1]] + uniforms, side="right") - 1
        return self.answers[..., ticket.clip(starts[:-1], starts[1:] - 1)]


def mixed(parts: Iterable[tuple[float, Lottery]]) -> Lottery:
    """A mixture, with the answers in each cell averaged.

    That keeps every mean and every decision's chance, and can only lower a convex loss.
    """
    rest = iter(parts)
    share, first = next(rest)
    answers, chances = first.answers, share * first.chances
    for share, other in rest:
        cells = max(len(chances), len(other.chances))
        added = _padded(share * other.chances, cells)
        chances = _padded(chances, cells) + added
        if other.answers is not answers:
            own, new = _padded(answers, cells), _padded(other.answers, cells)
            answers = own + (new - own) * (added / np.where(chances > 0, chances, 1))
    return Lottery(answers, chances)


def _padded(table: np.ndarray, cells: int) -> np.ndarray:
    """Among fixed answers, the estimator's own has one more cell to itself."""
    missing = cells - table.shape[-2]
    return np.pad(table, [(0, missing), (0, 0)]) if missing else table

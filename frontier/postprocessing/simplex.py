"""Forecasts of several classes. A forecast's cell is the class that it puts first.

To put a class first at the least cost, pool it with those ahead of it until the pool leads.
Answers are laid out as (classes, cells, rows).
"""

import numpy as np

from frontier.base.errors import SolverError
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.tasks import CLEAR, SUREST, Task, one_hot

MOST_STEPS = 200


class Simplex(Task):
    """Under the log loss, or the squared error. `limited` lists the classes that are compared."""

    heat = 4e-3

    def __init__(self, classes: int, limited: np.ndarray, *, is_log: bool, decides: bool) -> None:
        self.limited, self.moving, self.is_log = limited, len(limited), is_log
        self.steps = np.eye(classes)[limited if decides else limited[:0]]

    @property
    def width(self) -> int:
        return self.steps.shape[1] ** 2

    def answers(self, f: np.ndarray, c: np.ndarray) -> np.ndarray:
        prices = np.zeros_like(f)
        prices[self.limited] = c
        answers = _least_log(f.clip(SUREST), prices) if self.is_log else _nearest(f - prices)
        answers[np.diag_indices(len(f))] += CLEAR
        return answers / answers.sum(axis=0)

    def moved(self, answers: np.ndarray) -> np.ndarray:
        return answers[self.limited]

    def losses(self, f: np.ndarray, answers: np.ndarray) -> np.ndarray:
        if self.is_log:
            return -(f[:, None] * np.log(answers)).sum(axis=0)
        return ((answers - f[:, None]) ** 2).sum(axis=0) / 2

    def own(self, f: np.ndarray) -> Lottery:
        return Lottery(f[:, None].repeat(len(f), axis=1), one_hot(f.argmax(axis=0), self))

    def slopes(self, f: np.ndarray, lottery: Lottery) -> np.ndarray:
        """In each row's likeliest cell. A pool's classes move together."""
        answer = lottery.answers[:, lottery.chances.argmax(axis=0), np.arange(f.shape[1])]
        pool = answer > answer.max(axis=0) - 2 * CLEAR
        gives = answer**2 / _pooled(f.clip(SUREST), pool) if self.is_log else 1.0 * (answer > 0)
        ways = np.where(pool[:, None], pool / pool.sum(axis=0), np.eye(len(f))[..., None])
        away = ways - (gives[:, None] * ways).sum(axis=0) / gives.sum(axis=0)
        return np.sqrt(gives)[:, None] * away[:, self.limited]


def _nearest(free: np.ndarray) -> np.ndarray:
    """The projection on each cell."""
    counts = np.arange(1, len(free) + 1)[:, None, None]
    ahead = np.sort(free, axis=0)[::-1].cumsum(axis=0)[:-1, None]
    first = np.maximum(free, ((ahead + free) / counts[1:]).max(axis=0))
    pooled = np.minimum(free[:, None], first)
    pooled[np.diag_indices(len(free))] = first
    excess = np.sort(pooled, axis=0)[::-1].cumsum(axis=0) - 1
    return (pooled - (excess / counts).max(axis=0)).clip(0)


def _least_log(f: np.ndarray, c: np.ndarray) -> np.ndarray:
    """In each cell, the least of Σ c·a − f·log a. A pool is its classes with f and c averaged."""
    classes, rows = f.shape
    cell, row = np.divmod(np.arange(classes * rows), rows)
    answers, pool = _tilted(f, c)[:, row], np.arange(classes)[:, None] == cell
    at = np.flatnonzero(answers.argmax(axis=0) != cell)
    joining = answers[:, at].argmax(axis=0)
    for turn in range(3 * classes):
        if not len(at):
            break
        pool[joining, at] ^= True
        members, own_f, own_c = pool[:, at], f[:, row[at]], c[:, row[at]]
        answers[:, at] = found = _tilted(_pooled(own_f, members), _pooled(own_c, members))
        # A class ahead of the pool joins it. One that would fall behind if it were free leaves,
        # but not in the last turns, so that the pool leads in the end.
        lead, pulls = answers[cell[at], at], own_f / found - own_c
        pulls = np.where(members, pulls - _pooled(pulls, members), 0)
        pulls[cell[at], np.arange(len(at))] = 0
        is_behind = found.max(axis=0) > lead
        is_open = is_behind | ((pulls.min(axis=0) < -1e-9) & (turn < 2 * classes - 1))
        joining = np.where(is_behind, found.argmax(axis=0), pulls.argmin(axis=0))[is_open]
        at = at[is_open]
    return answers.reshape(classes, classes, rows)


def _tilted(f: np.ndarray, c: np.ndarray) -> np.ndarray:
    """a = f / (ν + c), with the ν at which it sums to 1.

    One over the sum is concave in ν, so Newton's steps rise to that from any start below it.
    """
    c = c - c.min(axis=0)
    nu, at = (f - c).max(axis=0), np.arange(f.shape[1])
    own_f, own_c = f, c
    for _ in range(MOST_STEPS):
        spans = nu[at] + own_c
        shares = own_f / spans
        total = shares.sum(axis=0)
        nu[at] += total * (total - 1) / (shares / spans).sum(axis=0)
        if not (is_open := total > 1 + 1e-7).any():
            return f / (nu + c)
        if is_open.mean() < 0.5:
            at, own_f, own_c = at[is_open], own_f[:, is_open], own_c[:, is_open]
    raise SolverError("The forecasts of several classes could not be made to sum to 1.")


def _pooled(values: np.ndarray, pool: np.ndarray) -> np.ndarray:
    return np.where(pool, (values * pool).sum(axis=0) / pool.sum(axis=0), values)

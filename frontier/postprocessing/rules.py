"""Rules give any row a lottery from its chances alone. A policy is a mixture of rules."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from frontier.postprocessing.chances import Chances
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.tasks import Task

Rule = Callable[[Chances], Lottery]
Policy = tuple[tuple[float, Rule], ...]

NEGLIGIBLE = 1e-7  # a cell with less than this times the best one's chance gets none
BATCH = 2**16  # numbers at a time, so that the work stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Own:
    """The estimator, as it is."""

    task: Task

    def __call__(self, chances: Chances) -> Lottery:
        return self.task.own(chances.own)


@dataclass(frozen=True, eq=False)
class Constant:
    """One answer for everyone, which has no gap."""

    answers: np.ndarray
    cell: np.ndarray  # (cells, 1), with a single 1

    def __call__(self, chances: Chances) -> Lottery:
        return Lottery(self.answers, self.cell.repeat(len(chances), axis=1))


@dataclass(frozen=True, eq=False)
class Priced:
    """Each row takes the answer with the least loss + Σ price·φ·feature, by a cold softmax."""

    task: Task
    prices: np.ndarray  # (features, means), each over its mean's share of the rows
    heat: float

    def __call__(self, chances: Chances) -> Lottery:
        return self.played(chances)[0]

    def played(self, chances: Chances) -> tuple[Lottery, np.ndarray, np.ndarray]:
        """The lottery, the loss in each cell, and each row's smoothed least cost."""
        task = self.task
        on_moving, on_steps = self.prices[: task.moving], self.prices[task.moving :]
        c = on_moving @ chances.joint
        answers = task.answers(chances.target, c)
        losses = task.losses(chances.target, answers)
        costs = (task.steps.T @ on_steps) @ chances.joint
        costs += losses
        for price, feature in zip(c, task.moved(answers), strict=True):
            costs += price * feature
        least = costs.min(axis=0)
        costs -= least
        costs /= -self.heat
        masses = np.exp(np.maximum(costs, -30, out=costs), out=costs)
        masses -= NEGLIGIBLE
        total = np.maximum(masses, 0, out=masses).sum(axis=0)
        masses /= total
        return Lottery(answers, masses), losses, least - self.heat * np.log(total)


def batches(rows: int, width: int) -> Iterator[slice]:
    size = max(BATCH // width, 256)
    return (slice(start, start + size) for start in range(0, rows, size))

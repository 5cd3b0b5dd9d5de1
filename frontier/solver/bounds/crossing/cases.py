"""The cases that the crossing bound must cover: orders of the groups, and cells of crossings.

A cell is a simplex, with a row for each vertex and a column for each rank that the Player may use.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from frontier.game.criteria import WEIGHTED_CALIBRATION
from frontier.game.game import Game

MOST_SUMS = 2**15  # of the groups' weights


@dataclass(frozen=True)
class Edge:
    """A cut through a cell, this many eighths of the way from one vertex to another."""

    start: int
    end: int
    eighths: int


Side = Literal["low", "high"]
Split = Side | Edge
SIDES: tuple[Side, Side] = ("low", "high")


@dataclass(frozen=True, eq=False)
class Problem:
    """All that the bound knows of a game."""

    laws: np.ndarray  # Q^s(x), as (contexts, groups); every context has some mass
    weights: np.ndarray  # of the groups' errors
    is_worst: bool  # whether the objective is the largest error, and not the weighted sum
    rho: float  # half the largest gap between actions
    unused: int  # ranks at each end whose moves the Player does without

    @property
    def groups(self) -> int:
        return self.laws.shape[1]

    @cached_property
    def ranks(self) -> np.ndarray:
        return np.arange(self.unused, self.groups - self.unused)

    @cached_property
    def masses(self) -> np.ndarray:
        """Each context's mean mass over the groups."""
        return self.laws.mean(axis=1)

    @cached_property
    def ratios(self) -> np.ndarray:
        """Q^s(x) over the context's mean mass, as (groups, contexts)."""
        return np.ascontiguousarray(self.laws.T / self.masses)

    @cached_property
    def constant_cost(self) -> float:
        return constant_cost(self.weights, self.is_worst, self.rho)


def error_weights(game: Game) -> np.ndarray:
    """Of the groups' errors in the objective."""
    is_weighted = game.rules.names[0] == WEIGHTED_CALIBRATION
    return game.distribution.shares if is_weighted else np.ones(game.groups)


def constant_cost(weights: np.ndarray, is_worst: bool, rho: float) -> float:
    """What one forecast for everyone guarantees: ½, or the weighted median of the crossings."""
    if is_worst:
        return 0.5
    total, sums = float(weights.sum()), np.zeros(1)
    for weight in weights:
        sums = np.union1d(sums, sums + weight)
        if len(sums) > MOST_SUMS:
            return total / 2
    return min(total / 2, float(np.minimum(sums, total - sums).max() + rho * weights.max()))


class Order(NamedTuple):
    """The groups by rising crossing. Those of `low`, and those of `high`, are in any order."""

    low: tuple[int, ...]
    placed: tuple[int, ...]
    high: tuple[int, ...]

    def placing(self, side: Side, group: int) -> "Order":
        """With this group as the innermost of its side."""
        low, high = (tuple(s for s in part if s != group) for part in (self.low, self.high))
        return Order(low, (group, *self.placed) if side == "low" else (*self.placed, group), high)


class Case(NamedTuple):
    order: Order
    cell: np.ndarray

    def moves(self, problem: Problem) -> slice:
        """The cell's columns that have a move: the placed ranks, and the next on each side."""
        below = len(self.order.low) - problem.unused
        return slice(max(below - 1, 0), min(below + len(self.order.placed) + 1, self.cell.shape[1]))

    def open_sides(self, problem: Problem) -> list[Side]:
        """The sides where placing a group would tell the Player more."""
        return [side for side in SIDES if len(getattr(self.order, side)) > max(problem.unused, 1)]

    def parts(self, split: Split) -> list["Case"]:
        order, cell = self
        if isinstance(split, str):
            return [Case(order.placing(split, group), cell) for group in getattr(order, split)]
        halves = [cell.copy(), cell.copy()]
        cut = cell[split.start] + split.eighths / 8 * (cell[split.end] - cell[split.start])
        halves[0][split.start] = halves[1][split.end] = cut
        return [Case(order, half) for half in halves]


def roots(problem: Problem) -> list[Case]:
    """Each choice of the lower and the upper half of the groups, or else its mirror image."""
    groups, columns = range(problem.groups), len(problem.ranks)
    cell = np.triu(np.ones((columns + 1, columns)))
    return [
        Case(Order(low, tuple(s for s in groups if s not in low + high), high), cell)
        for low in combinations(groups, len(groups) // 2)
        for high in combinations([s for s in groups if s not in low], len(groups) // 2)
        if low < high
    ]

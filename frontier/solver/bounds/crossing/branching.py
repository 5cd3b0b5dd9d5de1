"""Reads a case's duals: how best to split it, and where in it Nature does well."""

from typing import NamedTuple

import numpy as np

from frontier.solver.bounds.crossing.cases import SIDES, Case, Edge, Order, Problem, Split
from frontier.solver.bounds.crossing.charges import roles
from frontier.solver.bounds.crossing.program import Duals

ORDER_BIAS = 1.5  # fixed duals underrate an order's split, which also gives the Player a new move


class Witness(NamedTuple):
    """One order, with crossings and prices. No splitting takes the bound below its line."""

    order: Order
    crossings: np.ndarray  # (columns,)
    weights: np.ndarray  # (groups,): on their errors
    parity: np.ndarray  # (groups,): on their mean forecasts; they sum to zero
    intercept: float

    def heights(self, levels: np.ndarray) -> np.ndarray:
        return self.intercept - np.abs(self.parity).sum() / 2 * levels


class Lagrangian:
    """A case's LP with its duals held fixed, so that each context takes its cheapest move."""

    def __init__(self, problem: Problem, case: Case, duals: Duals) -> None:
        self._problem, self._case, self._duals = problem, case, duals
        self._crossings = (duals.chances @ case.cell).clip(0, 1)
        self._weights, self._parity = duals.weights.sum(axis=0), duals.parity.sum(axis=0)
        self._at_point = np.outer(self._crossings, self._parity)

    def _least_cost(self, case: Case, prices: np.ndarray) -> float:
        """Each move is charged its mean over the orders that the case leaves open."""
        problem, c = self._problem, self._crossings[:, None]
        _, _, below, owning = roles(problem, case.order)
        own = np.minimum(np.minimum(c, 1 - c), problem.rho)
        charges = below * c + owning * own + (1 - below - owning) * (1 - c)
        costs = (charges * self._weights + prices)[case.moves(problem)]
        return float((costs @ problem.ratios).min(axis=0) @ problem.masses)

    def witness(self) -> Witness:
        """The duals' mean crossings, in an order that is completed greedily."""
        case = self._case
        for side in SIDES:
            while side in case.open_sides(self._problem):
                case = max(case.parts(side), key=lambda c: self._least_cost(c, self._at_point))
        intercept = self._least_cost(case, self._at_point)
        return Witness(case.order, self._crossings, self._weights, self._parity, intercept)

    def best_split(self, delta: float, value: float) -> Split:
        """The one that seems to lower the LP's `value` most."""
        problem, case, duals = self._problem, self._case, self._duals
        by_vertex, paid = case.cell.T @ duals.parity, delta * np.abs(duals.parity).sum() / 2
        in_cell = value if problem.is_worst else self._least_cost(case, by_vertex) - paid
        at_point = self._least_cost(case, self._at_point) - delta * np.abs(self._parity).sum() / 2
        gains: dict[Split, float] = {self._edge(): in_cell - at_point}
        for side in case.open_sides(problem):
            falls = [value + paid - self._least_cost(part, by_vertex) for part in case.parts(side)]
            gains[side] = ORDER_BIAS * max(min(falls), sum(falls) / len(falls) / 4) + 1e-7
        return max(gains, key=gains.__getitem__)

    def _edge(self) -> Edge:
        """A long edge whose ends are priced differently, cut nearer to the end that counts more."""
        duals, cell = self._duals, self._case.cell[:, self._case.moves(self._problem)]

        def discord(prices: np.ndarray) -> np.ndarray:
            crossed = duals.chances[:, None, None] * prices
            return np.abs(crossed - crossed.swapaxes(0, 1)).sum(axis=2)

        use = duals.use + 0.1 / len(duals.use)
        steps = cell[:, None] - cell
        lengths = np.abs(steps) @ use
        # Shifting every crossing alike changes no parity gap.
        bends = np.abs(steps - (steps @ use / use.sum())[..., None]) @ use + 0.02 * lengths
        slight = 0.01 * np.outer(duals.chances, duals.chances) + 1e-9
        worth = (discord(duals.parity) + slight) * bends**2 + discord(duals.weights) * lengths**2
        start, end = divmod(int(worth.argmax()), len(cell))
        near, far = duals.chances[[start, end]] + 1e-9
        return Edge(start, end, min(max(round(8 * far / (near + far)), 1), 7))

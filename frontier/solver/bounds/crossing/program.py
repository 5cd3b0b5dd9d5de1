"""The LP that finds a case's policy at one level δ.

    min t  subject to, at each vertex v of the cell,   cost_v ≤ t,   cost_v + price·(gap_v − δ) ≤ t

A gap above δ is paid for, and not forbidden, because the Player can repair it by mixing in the
constant forecast. `price` is what that costs. The policy enters only through `plays`.

Columns: plays (moves × groups); t; the highest and lowest mean forecast at each vertex that has a
gap; and two for each move. Where the move's own group is known, those are the parts of that
group's plays that are charged c and 1 − c in place of ρ. Otherwise they are the least and the most
weighted plays of any group that it might be.
"""

from typing import NamedTuple

import numpy as np

from frontier.solver.bounds.crossing.cases import Case, Problem
from frontier.solver.bounds.crossing.charges import roles


class Duals(NamedTuple):
    """Nature's side of the LP, for each of the cell's vertices."""

    chances: np.ndarray  # (vertices,), a law
    weights: np.ndarray  # (vertices, groups): on the groups' errors, times the vertex's chance
    parity: np.ndarray  # (vertices, groups): on the groups' mean forecasts, likewise
    use: np.ndarray  # (moves,): how often the Player makes each


class Program:
    """min t subject to matrix·z ≤ limits."""

    def __init__(self, problem: Problem, case: Case, delta: float, aim: float) -> None:
        price = max(problem.constant_cost - aim, 0.0) / delta
        self._problem, self._corners = problem, len(case.cell)
        moves, groups = case.moves(problem), problem.groups
        distinct = {row.tobytes(): index for index, row in enumerate(case.cell[:, moves])}
        self._vertices = np.array(list(distinct.values()))
        cell = case.cell[self._vertices, moves]
        self._uneven = np.flatnonzero(cell[:, -1] > cell[:, 0])
        self._is_above, self._may_own, *_ = (role[moves] for role in roles(problem, case.order))
        self._is_known = self._may_own.sum(axis=1) == 1
        self.moves, self.t = cell.shape[1], cell.shape[1] * groups
        self._extras = self.t + 1 + 2 * len(self._uneven)
        self._width = self._extras + 2 * self.moves

        costs = self._costs(cell)
        highest = self.t + 1 + 2 * np.arange(len(self._uneven))
        penalised = costs[self._uneven]
        penalised[np.arange(len(highest)), :, highest] = price
        penalised[np.arange(len(highest)), :, highest + 1] = -price
        extras, extra_limits = self._ties()
        parts = [costs, penalised, self._means(cell[self._uneven], highest), extras]
        self.matrix = np.vstack([part.reshape(-1, self._width) for part in parts])
        self._ends = np.cumsum([part.size // self._width for part in parts])
        self.limits = np.zeros(len(self.matrix))
        self.limits[self._ends[0] : self._ends[1]] = price * delta
        self.limits[self._ends[2] :] = extra_limits

    def _costs(self, cell: np.ndarray) -> np.ndarray:
        """cost − t, as (vertices, groups or 1, columns): one row for each group, or their sum."""
        problem, is_known, may_own = self._problem, self._is_known, self._may_own
        groups, rho, crossings = problem.groups, problem.rho, cell[:, :, None]
        charges = np.where(self._is_above, 1 - crossings, crossings)
        owns = may_own & is_known[:, None]
        excess = rho - np.where(may_own, charges, 0).max(axis=2)  # for an unknown own group
        if problem.is_worst:
            charges = np.where(may_own, np.maximum(charges, rho), charges)
        charges = np.where(owns, rho, charges) * problem.weights
        leaning = np.stack([cell - rho, 1 - cell - rho], axis=2)

        rows = np.zeros((len(cell), groups if problem.is_worst else 1, self._width))
        if problem.is_worst:
            plays = np.eye(groups)[:, None] * charges[:, None]
            extras = (owns * problem.weights).T[:, :, None] * leaning[:, None]
        else:
            plays = charges
            unknown = np.stack([np.minimum(excess, 0), np.maximum(excess, 0)], axis=2)
            extras = np.where(
                is_known[:, None], leaning * (owns @ problem.weights)[:, None], unknown
            )
        rows[:, :, : self.t] = plays.reshape(*rows.shape[:2], -1)
        rows[:, :, self.t] = -1
        rows[:, :, self._extras :] = extras.reshape(*rows.shape[:2], -1)
        return rows

    def _means(self, cell: np.ndarray, highest: np.ndarray) -> np.ndarray:
        """mean − highest and lowest − mean, as (vertices, 2, groups, columns)."""
        groups, vertices = self._problem.groups, np.arange(len(cell))
        rows = np.zeros((len(cell), 2, groups, self._width))
        means = np.eye(groups)[:, None] * (cell - cell[:, :1])[:, None, :, None]
        rows[:, 0, :, : self.t] = means.reshape(len(cell), groups, self.t)
        rows[:, 1] = -rows[:, 0]
        rows[vertices, 0, :, highest], rows[vertices, 1, :, highest + 1] = -1, 1
        return rows

    def _ties(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that tie each move's two columns to its plays, and their limits."""
        groups, weights = self._problem.groups, self._problem.weights
        entries: list[tuple[dict[int, float], float]] = []
        for move, may_own in enumerate(self._may_own):
            one, two = self._extras + 2 * move, self._extras + 2 * move + 1
            holders = np.flatnonzero(may_own).tolist()
            entries.append(({one: -1}, 0))
            if len(holders) == 1:
                entries += [({two: -1}, 0), ({one: 1, two: 1, move * groups + holders[0]: -1}, 0)]
                continue
            entries.append(({two: 1}, weights.max()))
            for s in holders:
                plays = move * groups + s
                entries += [({one: 1, plays: -weights[s]}, 0), ({two: -1, plays: weights[s]}, 0)]
        rows = np.zeros((len(entries), self._width))
        for row, (coefficients, _) in zip(rows, entries, strict=True):
            for column, coefficient in coefficients.items():
                row[column] = coefficient
        return rows, np.array([limit for _, limit in entries])

    def leans(self, columns: np.ndarray) -> np.ndarray:
        """How each move should charge its own group, from the LP's solution."""
        own = (columns[: self.t].reshape(self.moves, -1) * self._may_own).sum(axis=1)
        at_c, at_rest = columns[self._extras : self._width].reshape(-1, 2).T
        return np.clip((at_rest - at_c) / np.maximum(own, 1e-12), -1, 1) * self._is_known

    def duals(self, columns: np.ndarray, rows: np.ndarray) -> Duals:
        problem, uneven = self._problem, self._vertices[self._uneven]
        plain, penalised, means = np.split(rows, self._ends)[:3]
        errors = np.zeros((self._corners, problem.groups if problem.is_worst else 1))
        errors[self._vertices] = plain.reshape(-1, errors.shape[1])
        errors[uneven] += penalised.reshape(-1, errors.shape[1])
        errors /= errors.sum()
        parity = np.zeros((self._corners, problem.groups))
        parity[uneven] = np.subtract(*means.reshape(-1, 2, problem.groups).swapaxes(0, 1))
        parity -= parity.mean(axis=1, keepdims=True)
        use = columns[: self.t].reshape(self.moves, -1).mean(axis=1)
        return Duals(errors.sum(axis=1), errors * problem.weights, parity, use)

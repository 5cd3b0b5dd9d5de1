"""The least group-calibration within a gap δ, on cells of the rows' chances.

Calibration has a price for each group and action, too many to fit row by row. So a small tree cuts
the chances into cells, and an LP finds each cell's chance p of each action a:

    min  Σ_{s,a} |Σ_c p_ca·(a·Q(c | s) − Q(c, Y = 1 | s))|
    subject to  0 ≤ Σ_{c,a} a·p_ca·Q(c | mean j) − floor_part(j) ≤ δ.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from frontier.base.errors import SolverError
from frontier.postprocessing.chances import Chances
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.truth import Truth
from frontier.solver.highs import LinearProgram

SHARPNESS = 1e-6  # the loss's weight: many policies are equally calibrated, and it picks among them


@dataclass(frozen=True, eq=False)
class CellPolicy:
    tree: DecisionTreeRegressor
    leaves: np.ndarray
    of_cells: Lottery

    def __call__(self, chances: Chances) -> Lottery:
        cell = np.searchsorted(self.leaves, self.tree.apply(_places(chances)))
        return Lottery(self.of_cells.actions[cell], self.of_cells.chances[cell])


class Cells:
    """Finds the policy for any δ, on rows whose truth is known."""

    def __init__(self, chances: Chances, truth: Truth, most: int) -> None:
        assert truth.goal.actions is not None
        self._truth, self._actions = truth, truth.goal.actions
        places = _places(chances)
        self._tree = DecisionTreeRegressor(max_leaf_nodes=most, min_samples_leaf=5, random_state=0)
        self._tree.fit(places, places, sample_weight=truth.weights * len(places))
        self._leaves, self.cell = np.unique(self._tree.apply(places), return_inverse=True)

    def policy(self, delta: float) -> CellPolicy:
        truth, actions, cells = self._truth, self._actions, len(self._leaves)
        rows = np.arange(len(self.cell))
        in_cell = sparse.csr_array((np.ones(len(rows)), (rows, self.cell)))
        given_group = sparse.csr_array((truth.weights, (truth.group, rows)))
        residuals = sparse.kron(given_group @ in_cell, sparse.diags_array(actions)) - sparse.kron(
            (given_group * truth.outcome) @ in_cell, sparse.eye_array(len(actions))
        )
        means = sparse.kron(truth.averaging @ in_cell, actions[None])
        one_action = sparse.kron(sparse.eye_array(cells), np.ones((1, len(actions))))
        signs, parts = sparse.eye_array(residuals.shape[0]), len(truth.sizes)
        floors = np.repeat(np.eye(parts), truth.groups, axis=0)
        losses = np.outer(in_cell.sum(axis=0), actions**2)
        losses -= 2 * np.outer(truth.outcome @ in_cell, actions)

        # The columns are p, each residual's positive and negative part, and the floors.
        cost = np.r_[SHARPNESS * losses.ravel() / len(rows), np.ones(2 * signs.shape[0])]
        fixed = np.r_[np.zeros(signs.shape[0]), np.ones(cells)]
        program = LinearProgram()
        program.load(
            cost=np.r_[cost, np.zeros(parts)],
            matrix=sparse.block_array(
                [
                    [residuals, -signs, signs, None],
                    [one_action, None, None, None],
                    [means, None, None, -floors],
                ]
            ),
            row_low=np.r_[fixed, np.zeros(len(floors))],
            row_high=np.r_[fixed, np.full(len(floors), delta)],
            column_low=np.r_[np.zeros(len(cost)), np.full(parts, -np.inf)],
        )
        if (solution := program.solve()) is None:
            raise SolverError("HiGHS found no policy on the cells, though a constant is one.")
        table = solution.columns[: losses.size].reshape(losses.shape).clip(0)
        played = np.argsort(table == 0, axis=1, kind="stable")[:, : (table > 0).sum(axis=1).max()]
        chances = np.take_along_axis(table, played, axis=1)
        of_cells = Lottery(actions[played], chances / chances.sum(axis=1, keepdims=True))
        return CellPolicy(self._tree, self._leaves, of_cells)


def _places(chances: Chances) -> np.ndarray:
    return np.column_stack([chances.outcome, chances.group / 2])  # two of those move together

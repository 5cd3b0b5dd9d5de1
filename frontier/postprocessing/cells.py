"""The least group-calibration within a gap δ, on cells of the rows' chances.

Calibration has a price for each group and action, too many to fit row by row. So a small tree cuts
the chances into cells, and an LP finds each cell's chance p of each action a:

    min  Σ_{s,a} |Σ_c p_ca·(a·Q(c | s) − Q(c, Y = 1 | s))|
    subject to  0 ≤ Σ_{c,a} ψ(a)·p_ca·Q(c | mean j) − floor ≤ δ, for each limited feature ψ.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from frontier.base.errors import InputError, SolverError, option, whole_number
from frontier.game.criteria import GROUP_CALIBRATION
from frontier.population.learning import ROWS_PER_CELL
from frontier.postprocessing.chances import Chances
from frontier.postprocessing.goal import DISTRIBUTIONS
from frontier.postprocessing.lottery import Lottery
from frontier.postprocessing.rules import Policy
from frontier.postprocessing.truth import Truth
from frontier.solver.highs import LinearProgram

SHARPNESS = 1e-6  # the loss's weight: many policies are equally calibrated, and it picks among them
MOST_CELLS = 1_000
MOST_RESIDUALS = 2_500  # groups × actions


@dataclass(frozen=True, eq=False)
class CellRule:
    tree: DecisionTreeRegressor
    leaves: np.ndarray
    actions: np.ndarray  # (actions, 1)
    table: sparse.csr_array  # (cells, actions)

    def __call__(self, chances: Chances) -> Lottery:
        cell = np.searchsorted(self.leaves, self.tree.apply(_places(chances)))
        return Lottery(self.actions, self.table[cell].toarray().T)


class Cells:
    """Finds the policies with the least group-calibration, on rows whose truth is known."""

    def __init__(self, chances: Chances, truth: Truth, most: int) -> None:
        assert truth.goal.actions is not None
        self._actions, places = truth.goal.actions[:, None], _places(chances)
        shares = truth.weights / np.bincount(truth.group, truth.weights)[truth.group]
        self._tree = DecisionTreeRegressor(max_leaf_nodes=most, min_samples_leaf=5, random_state=0)
        self._tree.fit(places, places, sample_weight=shares * len(places))
        self._leaves, cell = np.unique(self._tree.apply(places), return_inverse=True)
        self._build(truth, cell, shares)
        self.unlimited = self._policy(1.0)

    def policies(self, levels: Sequence[float], widest: float) -> list[Policy]:
        return [self._policy(level) for level in levels]

    def _build(self, truth: Truth, cell: np.ndarray, shares: np.ndarray) -> None:
        actions, cells, rows = self._actions[:, 0], len(self._leaves), np.arange(len(cell))
        in_cell = sparse.csr_array((np.ones(len(rows)), (rows, cell)))
        given_group = sparse.csr_array((shares, (truth.group, rows)))
        residuals = sparse.kron(given_group @ in_cell, sparse.diags_array(actions)) - sparse.kron(
            (given_group * truth.outcome) @ in_cell, sparse.eye_array(len(actions))
        )
        in_mean = sparse.csr_array(
            (truth.weights, (truth.slot, cell)), shape=(truth.masses.size + 1, cells)
        )
        given_mean = in_mean[:-1] / truth.masses.reshape(-1, 1)
        features = [actions, actions >= truth.goal.cut][: 1 + truth.goal.limits_decisions]
        if truth.goal.subject_to == DISTRIBUTIONS:
            features = list(np.tri(len(actions)))
        means = sparse.vstack([sparse.kron(given_mean, 1.0 * one[None]) for one in features])
        one_action = sparse.kron(sparse.eye_array(cells), np.ones((1, len(actions))))
        signs, sets = sparse.eye_array(residuals.shape[0]), means.shape[0] // truth.groups
        floors = np.repeat(np.eye(sets), truth.groups, axis=0)
        weights = truth.weights / truth.weights.sum()
        losses = np.outer(weights @ in_cell, actions**2)
        losses -= 2 * np.outer((weights * truth.outcome) @ in_cell, actions)

        # The columns are p, each residual's positive and negative part, and the floors.
        self._cost = np.r_[SHARPNESS * losses.ravel(), np.ones(2 * signs.shape[0]), np.zeros(sets)]
        self._column_low = np.r_[np.zeros(len(self._cost) - sets), np.full(sets, -np.inf)]
        self._fixed, self._means = np.r_[np.zeros(signs.shape[0]), np.ones(cells)], len(floors)
        self._matrix = sparse.block_array(
            [
                [residuals, -signs, signs, None],
                [one_action, None, None, None],
                [means, None, None, -floors],
            ]
        )

    def _policy(self, delta: float) -> Policy:
        program = LinearProgram()
        program.load(
            cost=self._cost,
            matrix=self._matrix,
            row_low=np.r_[self._fixed, np.zeros(self._means)],
            row_high=np.r_[self._fixed, np.full(self._means, delta)],
            column_low=self._column_low,
        )
        if (solution := program.solve()) is None:
            raise SolverError("HiGHS found no policy on the cells, though a constant is one.")
        table = solution.columns[: len(self._leaves) * len(self._actions)].clip(0)
        table = table.reshape(len(self._leaves), -1)
        table = sparse.csr_array(table / table.sum(axis=1, keepdims=True))
        return ((1.0, CellRule(self._tree, self._leaves, self._actions, table)),)


def checked_cells(cells: object, truth: Truth) -> int | None:
    """How many cells the goal needs in each stratum. A loss needs none."""
    if truth.goal.minimize != GROUP_CALIBRATION or truth.goal.actions is None:
        return None
    if truth.groups * len(truth.goal.actions) > MOST_RESIDUALS:
        raise InputError(
            f"Group-calibration for {truth.groups} groups and {len(truth.goal.actions):,} actions "
            f"is past the limit of {MOST_RESIDUALS:,} pairs of them. Ask for at most "
            f"{option('actions', MOST_RESIDUALS // truth.groups)}."
        )
    rows = len(truth.group) // (int(truth.stratum.max()) + 1)
    if cells is None:  # more cells forecast more finely, and let the LP fit more of the noise
        return max(2 * truth.groups, round(rows ** (1 / 3)))
    count = whole_number(cells, "The number of cells", 2, MOST_CELLS)
    if rows < ROWS_PER_CELL * count:
        raise InputError(
            f"{rows:,} rows are too few for {count:,} cells, which need {ROWS_PER_CELL} each. Ask "
            f"for fewer, or leave {option('cells')} out."
        )
    return count


def _places(chances: Chances) -> np.ndarray:
    return np.vstack([chances.target, chances.group / 2]).T  # two of those move together

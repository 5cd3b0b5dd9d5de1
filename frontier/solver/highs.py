"""A HiGHS model whose every status is checked."""

from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse

from frontier.errors import SolverError

_Status = highspy.HighsModelStatus
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}
_PRIMAL, _DUAL = 4, 1


class OutOfTimeError(Exception):
    """The deadline passed in the middle of an LP."""


class Solution(NamedTuple):
    value: float
    columns: np.ndarray
    duals: np.ndarray
    pivots: int


class LinearProgram:
    """min cost·x subject to row_low ≤ matrix·x ≤ row_high and x ≥ column_low."""

    def __init__(self) -> None:
        self._highs = highspy.Highs()
        for option, value in _OPTIONS.items():
            _checked(self._highs.setOptionValue(option, value))

    def load(
        self,
        cost: np.ndarray,
        matrix: sparse.sparray | np.ndarray,
        row_low: np.ndarray,
        row_high: np.ndarray,
        column_low: np.ndarray,
    ) -> None:
        columns, nothing = sparse.csc_array(matrix), np.empty(0, dtype=np.int32)
        entries = (columns.nnz, columns.indptr[:-1], columns.indices, columns.data)
        column_high = np.full(len(cost), np.inf)
        _checked(self._highs.clearModel())
        _checked(self._highs.addRows(len(row_low), row_low, row_high, 0, nothing, nothing, nothing))
        _checked(self._highs.addCols(len(cost), cost, column_low, column_high, *entries))

    def bound_rows(self, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        _checked(self._highs.changeRowsBounds(len(rows), rows.astype(np.int32), low, high))

    def change_column(self, column: int, *, cost: float, low: float, high: float) -> None:
        _checked(self._highs.changeColCost(column, cost))
        _checked(self._highs.changeColBounds(column, low, high))

    def solve(self, seconds: float = np.inf) -> Solution | None:
        """The optimum, or None if there is no feasible point. It starts from the last basis."""
        highs = self._highs
        _checked(highs.setOptionValue("time_limit", highs.getRunTime() + seconds))
        for strategy in (_DUAL, _PRIMAL):
            _checked(highs.setOptionValue("simplex_strategy", strategy))
            highs.run()
            status = highs.getModelStatus()
            if status == _Status.kInfeasible:
                return None
            if status == _Status.kTimeLimit:
                raise OutOfTimeError
            if status == _Status.kOptimal:
                found, pivots = highs.getSolution(), highs.getInfo().simplex_iteration_count
                columns, duals = np.array(found.col_value), np.array(found.row_dual)
                return Solution(highs.getObjectiveValue(), columns, duals, pivots)
            highs.clearSolver()  # the basis has stalled: start the other simplex afresh
        raise SolverError(f"HiGHS ended with: {highs.modelStatusToString(status)}.")


def _checked(status: highspy.HighsStatus) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError("HiGHS refused a model. Its coefficients may be too large.")

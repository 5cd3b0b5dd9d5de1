"""A HiGHS model whose every status is checked."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy import sparse

from frontier.base.errors import SolverError

_Status = highspy.HighsModelStatus
_OPTIONS = {
    "output_flag": False,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}
_DUAL = {"solver": "simplex", "simplex_strategy": 1, "presolve": "off"}
_PRIMAL = _DUAL | {"simplex_strategy": 4}
_INTERIOR = _DUAL | {"solver": "ipm"}
# At these tolerances the bare simplex sometimes ends undecided, mostly on infeasible LPs.
_SECOND_OPINIONS = (_DUAL | {"presolve": "on"}, _INTERIOR, _PRIMAL)
_MANY_ROWS = 350  # from a cold start, interior points win above about this many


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
        self._set(_OPTIONS)

    def _set(self, options: Mapping[str, Any]) -> None:
        for option, value in options.items():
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
        _checked(self._highs.addRows(len(row_low), row_low, row_high, 0, nothing, nothing, []))
        _checked(self._highs.addCols(len(cost), cost, column_low, column_high, *entries))

    def bound_rows(self, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        for row, least, most in zip(rows.tolist(), low.tolist(), high.tolist(), strict=True):
            _checked(self._highs.changeRowBounds(row, least, most))

    def bound_columns(self, first: int, low: np.ndarray, high: np.ndarray) -> None:
        columns = np.arange(first, first + len(low), dtype=np.int32)
        _checked(self._highs.changeColsBounds(len(low), columns, low, high))

    def add_rows(self, rows: np.ndarray, high: np.ndarray) -> None:
        """Add rows·x ≤ high, for a dense array of rows."""
        _checked(self._highs.addRows(len(rows), np.full(len(rows), -np.inf), high, *_dense(rows)))

    def add_columns(self, columns: np.ndarray) -> None:
        """Add variables of at least 0 and no cost, with a dense row of `columns` for each."""
        zeros, high = np.zeros(len(columns)), np.full(len(columns), np.inf)
        _checked(self._highs.addCols(len(columns), zeros, zeros, high, *_dense(columns)))

    def change_column(self, column: int, *, cost: float, low: float, high: float) -> None:
        _checked(self._highs.changeColCost(column, cost))
        _checked(self._highs.changeColBounds(column, low, high))

    def change_costs(self, first: int, costs: np.ndarray) -> None:
        columns = np.arange(first, first + len(costs), dtype=np.int32)
        _checked(self._highs.changeColsCost(len(costs), columns, costs))

    def forget_basis(self) -> None:
        _checked(self._highs.clearSolver())

    def solve(self, seconds: float = np.inf, *, primal: bool = False) -> Solution | None:
        """The optimum, or None if there is no feasible point. It starts from the last basis."""
        highs = self._highs
        self._set({"time_limit": highs.getRunTime() + seconds})
        first = _PRIMAL if primal else _DUAL
        if (
            highs.getNumRow() > _MANY_ROWS
            and highs.getNumCol() > 3_000
            and not highs.getBasis().valid
        ):
            first = _INTERIOR
        for method in (first, *_SECOND_OPINIONS):
            self._set(method)
            highs.run()
            status = highs.getModelStatus()
            if status == _Status.kInfeasible:
                return None
            if status == _Status.kTimeLimit:
                raise OutOfTimeError
            if status == _Status.kOptimal:
                found, info = highs.getSolution(), highs.getInfo()
                pivots = info.simplex_iteration_count + 100 * info.ipm_iteration_count
                columns, duals = np.array(found.col_value), np.array(found.row_dual)
                return Solution(highs.getObjectiveValue(), columns, duals, pivots)
            highs.clearSolver()
        raise SolverError(f"HiGHS ended with: {highs.modelStatusToString(status)}.")

    def solve_unscaled(self, seconds: float) -> Solution | None:
        """A second opinion, from a cold start, or None if HiGHS has none."""
        model, scaling = self._highs.getLp(), self._highs.getOptions().simplex_scale_strategy
        self._set({"simplex_scale_strategy": 0})
        _checked(self._highs.passModel(model))
        try:
            return self.solve(seconds)
        except SolverError:
            return None
        finally:
            self._set({"simplex_scale_strategy": scaling})


def _dense(lines: np.ndarray) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    places = np.arange(lines.size, dtype=np.int32)
    return lines.size, places[:: lines.shape[1]].copy(), places % lines.shape[1], lines.ravel()


def _checked(status: highspy.HighsStatus) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError("HiGHS refused a model. Its coefficients may be too large.")

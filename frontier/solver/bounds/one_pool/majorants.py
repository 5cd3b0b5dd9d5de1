"""The best convex majorant in one cell, by an LP that grows by corners and by directions.

    min t  subject to  B ≤ t at the corners,  B ≤ 0 at the rays,
                       λ + α₁ + β₁ + (1 − a)·ω = 1 − a,   λ + α₂ + β₂ + a·ω = a,

where B is linear in the variables. Its columns are t, α₁, α₂, β₁, β₂, ω and then the λ_j. The
weight ω is that of pooling everyone, which saves on the narrowing.
"""

from dataclasses import dataclass

import numpy as np

from frontier.base.errors import SolverError
from frontier.solver.bounds.one_pool.certificates import Majorant
from frontier.solver.bounds.one_pool.corners import Corners, Path
from frontier.solver.highs import LinearProgram

DIGITS = 7  # of a stored weight
MARGIN = 5e-6  # rays are kept this far below 0, which rounding to those digits cannot undo
LONGEST = 500  # a direction's largest entry
TILT = 1e-7  # taken from each entry of a direction, so that no sign hangs on a rounding error
FIXED = 5  # variables before the λ_j, without t
NEW_ROWS, SHORTLIST, MOST_ROUNDS = 12, 2_000, 100

PLAIN = Majorant([0.0, 0.0], [], [])  # everyone is pooled; it holds at every ray


@dataclass(frozen=True, eq=False)
class Cell:
    path: Path
    bound: float
    majorant: Majorant
    rows: np.ndarray  # the corners and rays that held the LP up
    duals: np.ndarray
    work: int = 0


@dataclass(frozen=True)
class Aim:
    delta: float
    place: float  # a
    target: float  # a bound this low is good enough
    precision: float  # to which the LP is solved otherwise


def fit(corners: Corners, path: Path, aim: Aim, hint: Cell | None = None) -> Cell:
    """`hint` is a cell that holds this one, at any level. Its LP is where this one starts."""
    return _Fit(corners, path, aim).run(hint)


class _Fit:
    def __init__(self, corners: Corners, path: Path, aim: Aim) -> None:
        self._corners, self._path, self._aim = corners, path, aim
        self._members = members = corners.inside(path)
        self._rays = int(np.searchsorted(members, corners.rays))
        self._features = corners.features.take(members, axis=0)
        self._fees = aim.delta * corners.fees[members]
        self._work = 300 + len(corners.fees) // 500 + len(members) // 20

        self._directions: list[list[int]] = []
        self._columns = np.eye(4 + corners.groups)[[0, 0, 1, 2, -1]]  # each variable's coefficients
        self._columns[-1, 1:3] = covers = np.array([1 - aim.place, aim.place])
        self._rows = np.empty(0, dtype=int)
        self._program = LinearProgram()
        matrix = np.column_stack([[0, 0], np.eye(2), np.eye(2), covers])
        self._program.load(np.eye(6)[0], matrix, covers, covers, np.zeros(6))

    def run(self, hint: Cell | None) -> Cell:
        aim, members = self._aim, self._members
        self._add_directions(hint.majorant.directions if hint else [])
        best = hint.majorant if hint else PLAIN
        bound, values = self._judge(best, np.arange(len(best.lambdas)))
        known = np.flatnonzero(np.isin(members, hint.rows, kind="table")) if hint else self._rows
        if bound <= aim.target:
            return Cell(self._path, bound, best, members[known], 0.0 * known, self._work)
        if len(self._directions) < 2:
            self._add_directions(self._first_directions())
        shortlist = _highest(values, SHORTLIST)
        features, fees = self._features[shortlist], self._fees[shortlist]
        new = np.unique(np.concatenate([np.arange(self._rays), known, _highest(values, NEW_ROWS)]))

        for rounds_left in reversed(range(MOST_ROUNDS)):
            self._add_rows(new)
            if (solution := self._program.solve()) is None:
                raise SolverError("HiGHS found no majorant, though pooling everyone is one.")
            self._work += 330 + 12 * solution.pivots
            level, variables, duals = solution.value, solution.columns[1:], -solution.duals[2:]
            is_richer = level > aim.target - aim.precision and self._price(solution.duals)
            enough = aim.target if is_richer else max(aim.target, level + aim.precision)
            values = features @ (variables @ self._columns[: len(variables)]) - fees
            if values.max() <= enough or not rounds_left:
                used = np.flatnonzero(variables[FIXED:].round(DIGITS) > 0)
                majorant = self._rounded(variables, used)
                top, values = self._judge(majorant, used)
                if top < bound:
                    best, bound = majorant, top
                if bound <= enough + MARGIN or not rounds_left:
                    break
                shortlist = _highest(values, SHORTLIST)
                features, fees = self._features[shortlist], self._fees[shortlist]
                values = values[shortlist]
            worst = _highest(values, NEW_ROWS)
            new = shortlist[worst[values[worst] > level + MARGIN]]
        held = duals > 1e-9
        return Cell(self._path, bound, best, members[self._rows[held]], duals[held], self._work)

    def _first_directions(self) -> list[list[int]]:
        """Those near the signs that the cell gives to μ − σ."""
        groups = self._corners.groups
        signs = np.array([sign for _, sign in self._path[:groups]], dtype=float)
        centred = signs - signs.mean()
        return [_whole(vector) for vector in (signs, centred, *(centred + np.diag(signs)))]

    def _coefficients(self, directions: list[list[int]]) -> np.ndarray:
        laws = self._corners.laws
        self._work += 20 + len(directions) * laws.size // 500
        signs = np.where((np.array(directions) - TILT) @ laws.T > 0, 0.5, -0.5)
        return np.hstack(
            [
                np.tile([1, 0.5, 0.5], (len(directions), 1)),
                signs @ laws,
                np.zeros((len(directions), 1)),
            ]
        )

    def _add_directions(
        self, directions: list[list[int]], columns: np.ndarray | None = None
    ) -> None:
        if directions:
            columns = self._coefficients(directions) if columns is None else columns
            self._directions += directions
            self._columns = np.vstack([self._columns, columns])
            entries = columns @ self._features[self._rows].T
            self._program.add_columns(np.hstack([np.ones((len(columns), 2)), entries]))

    def _add_rows(self, rows: np.ndarray) -> None:
        if len(rows):
            is_corner = rows >= self._rays
            entries = np.column_stack([-1.0 * is_corner, self._features[rows] @ self._columns.T])
            self._program.add_rows(entries, self._fees[rows] - MARGIN * ~is_corner)
            self._rows = np.concatenate([self._rows, rows])

    def _price(self, duals: np.ndarray) -> bool:
        """Add the direction that lowers the LP fastest, if it is worth adding."""
        mean = -duals[2:] @ self._features[self._rows]
        directions = [_whole(-mean[3:-1])]
        columns = self._coefficients(directions)
        if is_useful := bool(columns[0] @ mean - duals[:2].sum() < -self._aim.precision):
            self._add_directions(directions, columns)
        return is_useful

    def _rounded(self, variables: np.ndarray, used: np.ndarray) -> Majorant:
        weights = np.maximum(variables, 0).round(DIGITS) + 0.0
        directions = [self._directions[j] for j in used]
        return Majorant(weights[:2].tolist(), weights[FIXED + used].tolist(), directions)

    def _judge(self, majorant: Majorant, used: np.ndarray) -> tuple[float, np.ndarray]:
        """The bound that a majorant proves, and its value at each corner and ray."""
        place, alphas = self._aim.place, np.array(majorant.alphas)
        betas = np.maximum(np.array([1 - place, place]) - alphas - sum(majorant.lambdas), 0)
        coefficients = np.concatenate([alphas, betas]) @ self._columns[:4]
        coefficients[-1] = min(betas[1] / place, betas[0] / (1 - place) if place < 1 else 1.0)
        coefficients += np.array(majorant.lambdas) @ self._columns[FIXED + used]
        values = self._features @ coefficients - self._fees
        self._work += 60 + len(values) // 60
        is_bounded = (values[: self._rays] < -MARGIN / 100).all()
        return (max(float(values.max()), 0.0) if is_bounded else np.inf), values


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    if len(values) <= count:
        return np.arange(len(values))
    return np.argpartition(values, -count)[-count:]


def _whole(vector: np.ndarray) -> list[int]:
    return (vector * LONGEST / max(np.abs(vector).max(), 1e-12)).round().astype(int).tolist()

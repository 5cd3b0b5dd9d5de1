"""The response LP when the contexts of a block share one p, solved by HiGHS."""

import numpy as np
from scipy import sparse

from frontier.base.errors import SolverError
from frontier.game.game import Game
from frontier.solver.blocks import block_masses, totals
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Policy
from frontier.solver.frame import Frame, squared_errors
from frontier.solver.highs import LinearProgram, OutOfTimeError, Solution

DOUBTFUL = 1e-6  # an excess this small may be the rounding error of a warm start
TIE_BREAK = 1e-4  # the weight of squared error; if it costs any objective, its reply is dropped
ROUGH = 3e-10  # a solution that misses its equations by more than this is solved again
# Building an LP, and HiGHS's first steps, cannot be stopped. Their seconds on a slow machine:
PER_ROW, PER_ENTRY = 6e-6, 2.5e-7
OVERRUN = 0.35  # the seconds past a deadline that they may take


class BlockLP:
    """Column b·N + a, after the frame's, is the chance that block b plays action a.

    It keeps its basis from one level to the next, until `blocks` is set anew.
    """

    def __init__(
        self, game: Game, frame: Frame, outcome_masses: np.ndarray, blocks: np.ndarray
    ) -> None:
        self.blocks, self.work = blocks, 0
        self._game, self._frame, self._masses = game, frame, outcome_masses
        self._program = LinearProgram()
        self._loaded: np.ndarray | None = None

    def solve(
        self, levels: np.ndarray, deadline: Deadline, excess_only: bool
    ) -> tuple[Solution, bool]:
        """The optimum, or else the least excess; and whether it is the former."""
        if deadline.passed or self._set_up_seconds() > deadline.remaining + OVERRUN:
            raise OutOfTimeError
        if self._loaded is not self.blocks:
            self._load()
        program, owner = self._program, self._frame.owner
        rows = self._frame.equalities + np.arange(len(owner))
        program.bound_rows(rows, np.full(len(rows), -np.inf), np.r_[0.0, levels][owner])

        def solve(*, feasible: bool) -> Solution | None:
            reach = 0 if feasible else np.inf
            program.change_column(0, cost=feasible, low=0, high=np.inf)
            program.change_column(1, cost=not feasible, low=-reach, high=reach)
            if solution := self._solution(deadline):
                self.work += (solution.pivots + 20) * (len(solution.columns) + 2_000)
                self.work += self._masses.size * self._game.actions // 20
            return solution

        if not excess_only and (solution := solve(feasible=True)):
            return solution, True
        excess = solve(feasible=False)
        if excess is None:
            raise SolverError("HiGHS found no solution to an LP that always has one.")
        if not excess_only and excess.value < DOUBTFUL:
            program.forget_basis()
            if solution := solve(feasible=True):
                return solution, True
        return excess, False

    def policy(self, solution: Solution) -> Policy:
        chances = solution.columns[self._frame.matrix.shape[1] :].reshape(-1, self._game.actions)
        chances = np.where(chances > 1e-14, chances, 0.0)
        chances /= chances.sum(axis=1, keepdims=True)
        return Policy(self.blocks.astype(np.int32), sparse.csr_array(chances))

    def most_accurate(self, value: float, deadline: Deadline) -> Policy | None:
        """Among the last solve's optimal policies, which have this value, the most accurate."""
        program, first = self._program, self._frame.matrix.shape[1]
        costs = (totals(self.blocks, self._masses).sum(axis=1) @ squared_errors(self._game)).ravel()
        program.change_costs(first, TIE_BREAK * costs)
        try:
            solution = program.solve(deadline.remaining, primal=True)
        except (OutOfTimeError, SolverError):
            solution = None
        program.change_costs(first, np.zeros_like(costs))
        if solution and solution.columns[0] <= value + 1e-11 and self._miss(solution) <= ROUGH:
            return self.policy(solution)
        return None

    def _set_up_seconds(self) -> float:
        payoffs = self._game.payoffs
        pieces = min((int(self.blocks.max()) + 1) * payoffs.shape[0], self._game.contexts)
        entries = pieces * payoffs.terms.weights[0].size // payoffs.shape[2]
        return PER_ROW * payoffs.size + PER_ENTRY * entries

    def _load(self) -> None:
        game, frame = self._game, self._frame
        masses = block_masses(game, self.blocks, self._masses)
        count, inequalities = masses.shape[0], len(frame.owner)
        payoffs = sparse.kron(masses, sparse.eye_array(game.actions), format="csr") @ frame.played
        columns = payoffs.shape[0]
        sum_to_one = sparse.csr_array(
            (np.ones(columns), np.arange(columns) // game.actions, np.arange(columns + 1))
        )
        plays = sparse.hstack([payoffs, sparse.csr_array((columns, inequalities)), sum_to_one])
        matrix = frame.matrix.copy()
        matrix.resize(plays.shape[1], matrix.shape[1])
        self._matrix = sparse.hstack([matrix, plays.T], format="csc")
        self._fixed = fixed = np.zeros(frame.equalities)
        fixed[: game.payoffs.size] = -(masses.sum(axis=0) @ frame.baseline)
        self._differences = frame.differences(self._matrix.shape[0])
        self._program.load(
            np.zeros(matrix.shape[1] + columns),
            self._matrix if self._differences is None else self._differences @ self._matrix,
            np.concatenate([fixed, np.full(inequalities, -np.inf), np.ones(count)]),
            np.concatenate([fixed, np.zeros(inequalities), np.ones(count)]),
            np.concatenate([frame.column_low, np.zeros(columns)]),
        )
        self._loaded = self.blocks

    def _solution(self, deadline: Deadline) -> Solution | None:
        """Tiny masses can mislead HiGHS's scaling, so that it calls a rough solution optimal."""

        def error(solution: Solution) -> float:
            gain = (solution.duals @ self._matrix)[2:].max()  # these columns have no cost
            return max(self._miss(solution), gain / max(10.0, np.abs(solution.duals).max()))

        def restored(solution: Solution | None) -> Solution | None:
            if solution is None or self._differences is None:
                return solution
            return solution._replace(duals=solution.duals @ self._differences)

        first = restored(self._program.solve(deadline.remaining))
        if first is None or error(first) <= ROUGH:
            return first
        second = restored(self._program.solve_unscaled(deadline.remaining))
        return min(first, second or first, key=error)

    def _miss(self, solution: Solution) -> float:
        reached = (self._matrix @ solution.columns)[: len(self._fixed)]
        return float(np.abs(reached - self._fixed).max())

"""The floor: the response LP's value if chances could be negative.

It is a small LP, since the contexts then merge. With many contexts it is often the true value,
and then every action is as good as any other, which prices alone cannot show.
"""

import numpy as np
from scipy import sparse

from frontier.solver.highs import LinearProgram
from frontier.solver.interior.program import BreakdownError, Program


class Floor:
    def __init__(self, program: Program) -> None:
        everywhere = np.ones(program.actions) / program.actions
        self._mean = program.mean(np.outer(program.totals, everywhere))
        shifts = sparse.eye_array(program.actions - 1, program.actions, k=1)
        shifts -= sparse.eye_array(program.actions - 1, program.actions)
        present = sparse.eye_array(len(program.totals), format="csr")[program.totals > 0]
        moves = sparse.csc_array((sparse.kron(present, shifts, format="csr") @ program.played).T)
        moves.resize(program.size, moves.shape[1])
        self._program, unset = LinearProgram(), np.zeros(program.size)
        self._program.load(
            np.r_[program.cost, np.zeros(moves.shape[1])],
            sparse.hstack([program.frame, moves], format="csc"),
            unset,
            unset,
            np.r_[np.zeros(len(program.cost)), np.full(moves.shape[1], -np.inf)],
        )

    def at(self, target: np.ndarray, seconds: float) -> tuple[float, np.ndarray]:
        """The value and the prices."""
        self._program.bound_rows(np.arange(len(target)), target - self._mean, target - self._mean)
        solution = self._program.solve(seconds)
        if solution is None:
            raise BreakdownError
        return solution.value, -solution.duals

"""An interior-point method for several of the cases' LPs at once.

    min t  subject to  matrix·z ≤ limits,   z = (plays, t, …),   plays = Σ_x p(·|x) ⊗ Q^·(x)

Each context's law p(·|x) is eliminated from Newton's equations, so a step solves one system of
the size of z, however many the contexts. On the central path, p(j|x) = μ/(price of j at x − ν_x).
The prices over μ are therefore a `Rule`'s scores, which is why a certificate can be small.

No bound rests on its accuracy: whatever scores it ends with, their policy is evaluated afresh.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from frontier.solver.bounds.crossing.cases import Problem
from frontier.solver.bounds.crossing.program import Program

MOST_STEPS = 40
ROW_WEIGHT = 0.1  # of a row in the barrier, where a context has its mass
TO_BOUNDARY = 0.95
LIGHT = 0.02  # a context of less mass shortens a step less, and is put back inside afterwards
ROUGH = 0.1  # a value far from its aim is found only to this share of the distance


class Solution(NamedTuple):
    scores: np.ndarray  # (moves, groups)
    columns: np.ndarray
    duals: np.ndarray
    accuracy: float
    steps: int


@dataclass
class _Iterates:
    """The LPs that are still being solved. Each array has a row for each."""

    places: np.ndarray  # among the LPs given
    aims: np.ndarray
    matrix: np.ndarray
    limits: np.ndarray
    columns: np.ndarray
    slacks: np.ndarray
    duals: np.ndarray
    chances: np.ndarray  # p, as (LPs, moves, contexts)
    reduced: np.ndarray  # their reduced costs, for a unit of mass
    target: np.ndarray  # the μ that the last step aimed at
    length: np.ndarray  # of the last step
    is_centring: np.ndarray  # whether the target is as low as it need be

    def only(self, kept: np.ndarray) -> "_Iterates":
        return _Iterates(**{name: array[kept] for name, array in vars(self).items()})

    def excess(self) -> np.ndarray:
        """By how much each row, with its slack, misses its limit."""
        return (self.matrix @ self.columns[..., None])[..., 0] + self.slacks - self.limits

    def prices(self) -> np.ndarray:
        return (self.duals[:, None] @ self.matrix)[:, 0]


class InteriorPoints:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        one, other = np.triu_indices(problem.groups)
        self._products = (problem.ratios[one] * problem.ratios[other] * problem.masses).T.copy()
        self._heft = np.minimum(problem.masses / LIGHT, 1)

    def solve(
        self, programs: Sequence[Program], aims: np.ndarray, accuracy: float
    ) -> list[Solution]:
        """The programs have equally many moves. Near its aim, each is solved to `accuracy`."""
        now, masses = self._start(programs, aims), self._problem.masses
        moves, t = programs[0].moves, programs[0].t
        barrier = moves + ROW_WEIGHT * now.limits.shape[1]
        found, is_stuck = {}, False
        for step in range(MOST_STEPS + 1):
            products, values = now.chances * now.reduced, now.columns[:, t]
            mu = (products.sum(axis=1) @ masses + (now.duals * now.slacks).sum(axis=1)) / barrier
            distance = np.maximum(now.aims - values, values - 2 * mu * barrier - now.aims)
            enough = np.maximum(accuracy, ROUGH * distance) / moves  # as a μ
            now.is_centring &= now.target < 1.5 * enough
            wanted = mu * np.maximum((1 - now.length) ** 2, 0.1)

            is_done = np.full(len(mu), is_stuck or step == MOST_STEPS)
            if now.is_centring.any():
                off_centre = now.chances * np.abs(products / now.target[:, None, None] - 1)
                error = np.maximum(off_centre.sum(axis=1) @ masses, abs(now.excess()).max(axis=1))
                is_done |= now.is_centring & (error < moves * now.target)
            if is_done.any():
                scores = now.prices()[:, :t] / now.target[:, None]
                for row in np.flatnonzero(is_done):
                    parts = scores[row].reshape(moves, -1), now.columns[row], now.duals[row]
                    found[now.places[row]] = Solution(*parts, moves * now.target[row], step)
                if is_done.all():
                    break
                now, wanted, enough = now.only(~is_done), wanted[~is_done], enough[~is_done]
            now.target = np.where(now.is_centring, now.target, np.maximum(wanted, enough))
            now.is_centring |= wanted <= enough
            try:
                self._step(now)
            except np.linalg.LinAlgError:
                is_stuck = True
        return [found[place] for place in range(len(programs))]

    def _start(self, programs: Sequence[Program], aims: np.ndarray) -> _Iterates:
        count, moves, t, mu = len(programs), programs[0].moves, programs[0].t, 0.1
        rows, width = np.max([program.matrix.shape for program in programs], axis=0)
        matrix, limits = np.zeros((count, rows, width)), np.ones((count, rows))
        for index, program in enumerate(programs):
            own_rows, own_width = program.matrix.shape
            matrix[index, :own_rows, :own_width] = program.matrix
            limits[index, :own_rows] = program.limits
        columns = np.zeros((count, width))
        columns[:, :t], columns[:, t] = 1 / moves, aims + 0.3
        slacks = np.maximum(limits - (matrix @ columns[..., None])[..., 0], 0.2)
        duals = mu * ROW_WEIGHT / slacks
        prices = (duals[:, None] @ matrix[:, :, :t]).reshape(count, moves, -1)
        reduced = prices @ self._problem.ratios
        reduced += mu * moves - reduced.min(axis=1, keepdims=True)
        return _Iterates(
            places=np.arange(count),
            aims=aims,
            matrix=matrix,
            limits=limits,
            columns=columns,
            slacks=slacks,
            duals=duals,
            chances=np.full_like(reduced, 1 / moves),
            reduced=reduced,
            target=np.full(count, mu),
            length=np.full(count, 0.7),
            is_centring=np.zeros(count, dtype=bool),
        )

    def _step(self, now: _Iterates) -> None:
        """One damped Newton step towards p·r = μ and slack·dual = μ·ROW_WEIGHT."""
        problem, p, r = self._problem, now.chances, now.reduced
        count, moves, _ = p.shape
        t = moves * problem.groups

        # With d = p/r, the contexts' equations give Δplays = drift − response·Δprices.
        d, pull = p / r, now.target[:, None, None] / r - p
        total = d.sum(axis=1, keepdims=True)
        share, lift = d / total, pull.sum(axis=1, keepdims=True) / total
        drift = ((pull - d * lift) @ problem.laws).reshape(count, t, 1)
        one, other, spread, layout = _pattern(moves, problem.groups)
        by_pair = (d[:, one] * share[:, other]) @ self._products
        response = (spread @ by_pair).reshape(count, -1)[:, layout]

        # The rows' equations give Δduals = push + stiffness·(matrix·Δz).
        excess, stiffness = now.excess(), now.duals / now.slacks
        push = ROW_WEIGHT * now.target[:, None] / now.slacks - now.duals + stiffness * excess
        unbalanced = now.prices()
        unbalanced[:, :t] = 0
        unbalanced[:, t] += 1
        transposed = now.matrix.swapaxes(1, 2)
        system = transposed @ (now.matrix * stiffness[..., None])
        right = -transposed @ push[..., None] - unbalanced[..., None]
        system[:, :t], right[:, :t] = response @ system[:, :t], response @ right[:, :t] + drift
        diagonal = np.arange(system.shape[1])
        system[:, diagonal, diagonal] += np.where(diagonal < t, 1, 1e-12)  # padding has no entries
        change = np.linalg.solve(system, right)

        moved = (now.matrix @ change)[..., 0]
        slacks, duals = -excess - moved, push + stiffness * moved
        dr = (duals[:, None] @ now.matrix[:, :, :t]).reshape(count, moves, -1) @ problem.ratios
        dr += lift - (share * dr).sum(axis=1, keepdims=True)
        dp = pull - d * dr

        in_contexts = (np.minimum(dp / p, dr / r).min(axis=1) * self._heft).min(axis=1)
        in_rows = np.minimum(slacks / now.slacks, duals / now.duals).min(axis=1)
        now.length = TO_BOUNDARY / np.maximum(-np.minimum(in_contexts, in_rows), TO_BOUNDARY)
        if not (now.length > 0).all():
            raise np.linalg.LinAlgError
        length = now.length[:, None]
        now.columns += length * change[..., 0]
        now.slacks += length * slacks
        now.duals += length * duals
        p = np.maximum(p + length[..., None] * dp, (1 - TO_BOUNDARY) * p)
        now.chances = p / p.sum(axis=1, keepdims=True)
        now.columns[:, :t] = (now.chances @ problem.laws).reshape(count, t)
        now.reduced = r + length[..., None] * dr
        now.reduced += ((1 - TO_BOUNDARY) * r - now.reduced).max(axis=1, keepdims=True).clip(0)


@cache
def _pattern(moves: int, groups: int) -> tuple[np.ndarray, ...]:
    """Σ_{j<k} (e_j − e_k)(e_j − e_k)ᵀ ⊗ B_jk needs only the upper triangles of the symmetric B.

    These are j and k; the first factors, as (moves², pairs); and each entry's place in the product.
    """
    one, other = np.triu_indices(moves, 1)
    differences = np.eye(moves)[one] - np.eye(moves)[other]
    spread = (differences[:, :, None] * differences[:, None]).reshape(len(one), moves**2).T
    rows, columns = np.triu_indices(groups)
    triangle = np.empty((groups, groups), dtype=int)
    triangle[rows, columns] = triangle[columns, rows] = np.arange(len(rows))
    blocks = len(rows) * np.arange(moves**2).reshape(moves, 1, moves, 1)
    return one, other, spread, (blocks + triangle[:, None]).reshape(moves * groups, -1)

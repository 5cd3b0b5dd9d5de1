"""The global solver: SCIP maximises the height of a line over λ and q together.

    max  Σ_b t_b − Σ_k price_k·level_k   subject to  t_b ≤ ⟨λ, m_b(a, q)⟩ for all blocks b and a,

with λ = (u, price₁·w₁, …). SCIP's dual bound is an upper bound on the frontier, to SCIP's
tolerances, even when time runs out.
"""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from pyscipopt import Model, quicksum
from scipy import sparse

from frontier.base.errors import SolverError
from frontier.game.game import Game
from frontier.solver.blocks import by_kind, totals
from frontier.solver.coarsening import Coarsening
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Direction, Guarantee, Response
from frontier.solver.highs import OutOfTimeError

MOST_TIES = 5_000  # past this many fine cells, a Nature is relaxed to an aware one
SCIP_THREADS = 48
MARGIN_TOLERANCE = 1e-6

_STOPPED = {"timelimit", "userinterrupt", "memlimit"}
_SOLVED = {"optimal", "gaplimit", "infeasible", "primallimit"}
_UNBOUNDED = {"unbounded", "inforunbd"}  # the coarse Player cannot keep the constraints


@dataclass(frozen=True)
class Scip(Response, kind="scip"):
    summary = "SCIP's global search finds no worse Nature (to its tolerances)"
    blocks: int  # the size of the coarse game
    actions: int


@dataclass(frozen=True)
class Finding:
    guarantee: Guarantee | None
    directions: list[Direction]  # of SCIP's best point, to climb from
    finished: bool


def depends_on_outcomes(game: Game) -> np.ndarray:
    """For each constraint, whether its price multiplies q."""
    rows = np.arange(game.table.shape[0]).reshape(game.payoffs.shape)
    first = np.broadcast_to(rows[:, :, :1], rows.shape)
    moved = abs(game.table - game.table[first.ravel()]).sum(axis=0) > 0
    return np.array([moved[part].any() for part in game.payoffs.slices[1:]], dtype=bool)


class Bilinear:
    """The program of one coarse game at one row of levels. Each is solved once."""

    def __init__(self, game: Game, coarse: Coarsening, levels: np.ndarray) -> None:
        self._game, self._coarse, self._levels = game, coarse, levels
        self._model = Model()
        self._model.hideOutput()
        self._model.setParam("misc/catchctrlc", False)

    def solve(
        self,
        caps: np.ndarray,
        known: Sequence[Guarantee],
        *,
        floor: float,
        enough: float,
        gap: float,
        deadline: Deadline,
    ) -> Finding:
        """Bound the frontier. The caps on the prices must be proved to lose nothing.

        Values under `floor` are of no interest, and one above `enough` ends the run.
        """
        self._build(1.0, caps, known, 0.0, deadline)
        self._model.setObjlimit(floor)
        self._model.setParam("limits/absgap", gap)
        if enough < math.inf:
            self._model.setParam("limits/primal", enough)
        bound, finished = self._run(deadline)
        return self._finding(np.r_[max(bound, floor), self._levels], finished)

    def solve_margin(
        self, epsilon: float, known: Sequence[Guarantee], *, gap: float, deadline: Deadline
    ) -> Finding:
        """Bound the margin B by which the target (ε, levels) is missed, which needs no caps.

        The objective's weight and the prices that multiply q sum to 1. The target widened by B
        is then approachable, and no more than that follows.
        """
        model, moving = self._model, depends_on_outcomes(self._game)
        weight = model.addVar(ub=1.0)
        self._build(weight, np.where(moving, 1.0, math.inf), known, epsilon, deadline)
        model.addCons(weight + quicksum(self._prices[k] for k in np.flatnonzero(moving)) == 1)
        model.setParam("limits/absgap", gap)
        model.setParam("limits/gap", 0.5)  # the sign matters most
        margin, finished = self._run(deadline)
        if margin == -math.inf:
            raise SolverError("SCIP found no solution to a program that always has one.")
        margin += MARGIN_TOLERANCE
        widened = np.r_[epsilon + margin, self._levels + np.where(moving, margin, 0.0)]
        return self._finding(np.maximum(widened, 0.0), finished)

    def _build(
        self,
        weight: Any,
        caps: np.ndarray,
        known: Sequence[Guarantee],
        epsilon: float,
        deadline: Deadline,
    ) -> None:
        game, model, coarse = self._game, self._model, self._coarse
        self._weight = weight
        self._prices = [model.addVar(ub=_finite(cap)) for cap in caps]
        self._direction = [
            variable
            for criterion, (multiplier, cap) in enumerate(
                [(weight, 1.0), *zip(self._prices, caps, strict=True)]
            )
            for variable in self._polytope(criterion, multiplier, cap)
        ]
        pieces, owners, kinds = by_kind(game, coarse.blocks)
        masses, chances = totals(pieces, game.masses), self._nature(pieces)
        rows = np.arange(game.table.shape[0]).reshape(game.payoffs.shape)
        costs = {
            row: _combination(game.table, row, self._direction)
            for row in rows[..., coarse.actions].ravel().tolist()
        }

        def cost(piece: np.intp, s: np.intp, a: int) -> Any:
            first, *others = (costs[row] for row in rows[kinds[piece], s, :, a])
            changes = (
                q * _pruned(c - first) for q, c in zip(chances[piece][s], others, strict=True)
            )
            return masses[piece, s] * (first + quicksum(changes))

        least = [model.addVar(lb=None) for _ in range(owners.max() + 1)]
        for block, t in enumerate(least):
            cells = [
                (p, s) for p in np.flatnonzero(owners == block) for s in np.flatnonzero(masses[p])
            ]
            for a in coarse.actions:
                if deadline.passed:
                    raise OutOfTimeError
                model.addCons(t <= quicksum(cost(piece, s, a) for piece, s in cells))
        total = quicksum(least)
        for guarantee in known:  # no line rises above a response
            objective, *constraints = guarantee.bounds.tolist()
            if np.isfinite(guarantee.bounds).all():
                model.addCons(total <= weight * objective + _dot(constraints, self._prices))
        model.setObjective(total - weight * epsilon - _dot(self._levels, self._prices), "maximize")

    def _polytope(self, criterion: int, multiplier: Any, cap: float) -> list[Any]:
        """Variables for multiplier·w, with w in a measure's polytope: the dual of its epigraph."""
        model, part = self._model, self._game.payoffs.slices[criterion]
        length = part.stop - part.start
        span, size, free = self._game.payoffs.measures[criterion].epigraph(length)
        point = [model.addVar(lb=_finite(-cap), ub=_finite(cap)) for _ in range(length)]
        duals = [model.addVar() for _ in range(size.shape[0])]
        model.addCons(quicksum(duals) == multiplier)
        span, size = sparse.csr_array(span.T), sparse.csr_array(size.T)
        for row in range(span.shape[0]):
            slack = _combination(size, row, duals) - _combination(span, row, point)
            model.addCons(slack == 0 if row < free else slack >= 0)
        return point

    def _nature(self, pieces: np.ndarray) -> list[list[list[Any]]]:
        """The mean chance of each outcome but the first, for each piece and group."""
        game, model, alike = self._game, self._model, self._coarse.alike
        masses, fine_masses = totals(pieces, game.masses), totals(alike, game.masses)

        def chances(low: float = 0.0, high: float = 1.0) -> list[Any]:
            variables = [model.addVar(lb=low, ub=high) for _ in range(game.nature.outcomes - 1)]
            if len(variables) > 1:
                model.addCons(quicksum(variables) <= 1)
            return variables

        nature = game.nature
        if nature.cells_are_atoms or len(fine_masses) * nature.cells > MOST_TIES:
            ends = nature.limits if nature.cells_are_atoms else np.array([0.0, 1.0])
            limits = totals(pieces, game.masses[..., None] * ends)
            limits /= np.maximum(masses, 1e-300)[..., None]
            return [[chances(*cell) for cell in piece] for piece in limits]

        def tied(members: np.ndarray) -> list[list[Any]]:
            """Nature keeps its fine strategy in each cell, which the groups' means follow."""
            fine = [chances() for _ in range(len(members) * nature.cells)]
            if len(fine) == 1:
                return fine * game.atoms
            means = [chances() for _ in range(game.atoms)]
            for mean, weights, row in zip(
                means, fine_masses[members].T, nature.signal, strict=True
            ):
                for y, variable in enumerate(mean if weights.any() else []):
                    shares = np.outer(weights / weights.sum(), row).ravel()
                    model.addCons(variable == _dot(shares, [q[y] for q in fine]))
            return means

        return [tied(np.unique(alike[pieces == piece])) for piece in range(len(masses))]

    def _run(self, deadline: Deadline) -> tuple[float, bool]:
        """SCIP's dual bound, and whether it ended by itself."""
        model = self._model
        model.setParam("limits/time", min(deadline.remaining, 1e9))
        running = _scip_threads(os.getpid()).submit(model.optimizeNogil)
        try:
            while not (running.running() or running.done() or deadline.passed):
                with deadline.paused():  # every thread is busy with another call's game
                    wait([running], timeout=0.001)
            while not running.done() and not deadline.passed:
                wait([running], timeout=0.1)
        finally:
            running.cancel()  # if it still waits behind another thread's call
            while not running.done():
                with suppress(Exception):  # SCIP refuses in some stages, with a bare Exception
                    model.interruptSolve()
                wait([running], timeout=0.05)
        if running.cancelled():
            raise OutOfTimeError
        if error := running.exception():
            raise SolverError(f"SCIP failed: {error}") from error
        status = model.getStatus()
        if status in _UNBOUNDED:
            return math.inf, True
        if status not in _STOPPED | _SOLVED:
            raise SolverError(f"SCIP ended with status {status!r}.")
        if status == "infeasible":  # nothing beats the floor
            return -math.inf, True
        bound = model.getDualbound()
        return math.inf if model.isInfinity(abs(bound)) else bound, status in _SOLVED

    def _finding(self, bounds: np.ndarray, finished: bool) -> Finding:
        game, model, coarse = self._game, self._model, self._coarse
        directions = []
        if model.getNSols():
            best: Any = model.getBestSol()
            vector = np.array([best[variable] for variable in self._direction])
            weight = self._weight if isinstance(self._weight, float) else best[self._weight]
            if weight > 1e-6:
                directions.append(Direction.near(game, vector / weight))
            if weight < 1:
                vector[game.payoffs.slices[0]] = 0
                directions.append(Direction.near(game, vector))
        response = Scip(int(coarse.blocks.max() + 1), len(coarse.actions))
        proved = Guarantee(response, bounds) if np.isfinite(bounds).all() else None
        return Finding(proved, directions, finished)


@cache
def _scip_threads(process: int) -> ThreadPoolExecutor:
    """SCIP runs aside, so that the caller hears Ctrl-C, and always in the same few threads, because
    it crashes once 64 different ones have called it. A forked process needs its own."""
    return ThreadPoolExecutor(SCIP_THREADS)


def _finite(bound: float) -> float | None:
    return float(bound) if math.isfinite(bound) else None


def _dot(coefficients: Any, variables: Sequence[Any]) -> Any:
    return quicksum(float(c) * v for c, v in zip(coefficients, variables, strict=True))


def _combination(matrix: sparse.csr_array, row: int, variables: Sequence[Any]) -> Any:
    entries = slice(*matrix.indptr[row : row + 2])
    return _dot(matrix.data[entries], [variables[column] for column in matrix.indices[entries]])


def _pruned(linear: Any) -> Any:
    """Without its zero terms, so that an uncapped price never multiplies q."""
    return quicksum(c * term[0] for term, c in linear.terms.items() if c and len(term))

"""The response LP: the Player's best strategy against a fixed strategy q of Nature's.

    min over p of  objective(v)   subject to  constraint_k(v) ≤ level_k,
    where v = Σ_x Σ_a p(a|x)·m_x(a, q).

It is solved by partition refinement. The contexts of a block share one p, which gives an upper
bound. The LP's duals λ then price every context's actions, which gives a lower bound, and the
blocks split by cheapest action until the two meet.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from frontier.errors import SolverError
from frontier.game.game import Game
from frontier.game.sweeps import cheapest_actions
from frontier.solver.blocks import block_masses, merge_pure, split, totals
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import HIGHEST_PRICE, Direction, Line, Policy
from frontier.solver.highs import LinearProgram, OutOfTimeError, Solution

MEET = 2e-9
DOUBTFUL = 1e-6  # an excess this small may be the rounding error of a warm start
TIE_BREAK = 1e-4  # the weight of squared error; if it costs any objective, its reply is dropped
ROOMY = 40_000  # columns
WHOLE = 2_000  # with at most this many contexts × actions, every context starts as a block


@dataclass(frozen=True)
class Reply:
    """`value` is the objective of `policy`, and `line` bounds the LP from below."""

    value: float
    policy: Policy | None  # None when the levels are out of reach, or time ran out first
    line: Line | None  # None only when time ran out


class Frame:
    """The part of the LP that is the same for every q: the measures, written as epigraphs.

    Rows:     v − span·z = 0 for each coordinate; the sums that regret spreads; then
              size·z ≤ t for the objective, and size·z − excess ≤ level for each constraint.
    Columns:  t, the excess, the sums, and the z's. The blocks add their own.
    """

    def __init__(self, game: Game) -> None:
        payoffs = game.payoffs
        pairs = zip(payoffs.measures, payoffs.slices, strict=True)
        epigraphs = [measure.epigraph(part.stop - part.start) for measure, part in pairs]
        played, spread, baseline = payoffs.factors
        sums = spread.shape[0]
        scale = sparse.diags_array(game.scale)
        self.played = sparse.csr_array(
            played @ sparse.diags_array(np.r_[game.scale, np.ones(sums)])
        )
        self.baseline = baseline @ scale
        owner = np.repeat(np.arange(len(epigraphs)), [e.size.shape[0] for e in epigraphs])
        slack = sparse.coo_array(-1.0 * np.stack([owner == 0, owner > 0], axis=1))
        self.matrix = sparse.block_array(
            [
                [None, (spread @ scale).T, -sparse.block_diag([e.span for e in epigraphs])],
                [None, -sparse.eye_array(sums), None],
                [slack, None, sparse.block_diag([e.size for e in epigraphs])],
            ],
            format="csc",
        )
        free = [np.arange(e.span.shape[1]) < e.free for e in epigraphs]
        self.column_low = np.where(np.concatenate([[False] * 2, [True] * sums, *free]), -np.inf, 0)
        self.equalities = payoffs.size + sums
        self.owner = owner  # the criterion of each inequality


class ResponseLP:
    """The LP of one q. It keeps its partition and its basis from one level to the next."""

    def __init__(self, game: Game, frame: Frame, strategy: np.ndarray, whole: int = WHOLE) -> None:
        self.strategy = strategy
        self.work = 0  # pivots times the LP's size: a measure of effort that no clock affects
        self._game, self._frame = game, frame
        self._masses = game.outcome_masses(strategy)
        self._program = LinearProgram()
        self._load(np.arange(game.contexts) * (game.contexts * game.actions <= whole))

    def solve(
        self,
        levels: np.ndarray,
        deadline: Deadline,
        known: Line | None = None,
        *,
        excess_only: bool = False,
    ) -> Reply:
        """`known` is a line of this same q; meeting it saves the last refinements.

        With `excess_only`, the objective is ignored and the largest excess of a constraint over
        its level is minimised instead, as it also is while the blocks cannot meet the levels.
        """
        game, reply, previous = self._game, Reply(math.inf, None, known), math.inf
        blocks_solved = 0
        while True:
            try:
                solution, feasible = self._solve_blocks(levels, deadline, excess_only)
            except OutOfTimeError:
                return reply
            best = reply.line
            if feasible:
                reply = Reply(max(solution.value, 0.0), self._policy(solution), best)
                if best and reply.value - best.bound(levels) <= MEET:
                    return reply
            vector = -solution.duals[: game.payoffs.size]
            vector[game.payoffs.slices[0]] *= feasible
            direction = Direction.near(game, vector)
            cheapest, intercept = cheapest_actions(game, direction.vector(game), self._masses)
            line = Line.through(game, direction, self.strategy, intercept)
            if excess_only or best is None or line.bound(levels) > best.bound(levels):
                reply = Reply(reply.value, reply.policy, line)
            gap = solution.value - line.height(levels)
            if gap <= MEET or (line.bound(levels) == math.inf and not excess_only):
                return reply
            blocks = split(self._blocks, cheapest, game.actions)
            if blocks.max() == self._blocks.max():  # so the duals are optimal for the whole LP
                if gap > 1e-6 and np.abs(vector).max() < HIGHEST_PRICE:
                    raise SolverError("The response LP's duals do not match its value.")
                return reply
            # Merging keeps the LP small but forgets cuts, so a slow descent does without it.
            is_slow = reply.value > (previous + max(line.height(levels), 0.0)) / 2
            is_large = (blocks.max() + 1) * game.actions > ROOMY
            if reply.policy and reply.value < previous - MEET and (is_large or not is_slow):
                blocks = split(merge_pure(reply.policy), cheapest, game.actions)
            previous = min(previous, reply.value)
            # A refinement that has cost twice the whole LP is tailing off, so solve that.
            blocks_solved += blocks.max() + 1
            if blocks_solved > 2 * game.contexts:
                blocks = np.arange(game.contexts)
            self._load(blocks)

    def most_accurate(self, reply: Reply, deadline: Deadline) -> Policy | None:
        """Among the last solve's optimal replies, the one of least squared error.

        These LPs are very degenerate, and an arbitrary optimum makes forecasts nobody would use.
        """
        rules, program, first = self._game.rules, self._program, self._frame.matrix.shape[1]
        if reply.policy is None or not rules.is_forecasting or deadline.passed:
            return reply.policy
        errors = (rules.forecasts - np.array(rules.outcomes, dtype=float)[:, None]) ** 2
        costs = (totals(self._blocks, self._masses).sum(axis=1) @ errors).ravel()
        program.change_costs(first, TIE_BREAK * costs)
        try:
            solution = program.solve(deadline.remaining, primal=True)
        except OutOfTimeError:
            solution = None
        program.change_costs(first, np.zeros_like(costs))
        is_optimal = solution is not None and solution.columns[0] <= reply.value + 1e-11
        return self._policy(solution) if solution and is_optimal else reply.policy

    def _load(self, blocks: np.ndarray) -> None:
        """Column b·N + a, after the frame's, is the chance that block b plays action a."""
        game, frame = self._game, self._frame
        self._blocks = blocks
        masses = block_masses(game, blocks, self._masses)
        count, inequalities = masses.shape[0], len(frame.owner)
        payoffs = sparse.kron(masses, sparse.eye_array(game.actions), format="csr") @ frame.played
        columns = payoffs.shape[0]
        sum_to_one = sparse.csr_array(
            (np.ones(columns), np.arange(columns) // game.actions, np.arange(columns + 1))
        )
        plays = sparse.hstack([payoffs, sparse.csr_array((columns, inequalities)), sum_to_one])
        matrix = frame.matrix.copy()
        matrix.resize(plays.shape[1], matrix.shape[1])
        fixed = np.zeros(frame.equalities)
        fixed[: game.payoffs.size] = -(masses.sum(axis=0) @ frame.baseline)
        self._program.load(
            np.zeros(matrix.shape[1] + columns),
            sparse.hstack([matrix, plays.T], format="csc"),
            np.concatenate([fixed, np.full(inequalities, -np.inf), np.ones(count)]),
            np.concatenate([fixed, np.zeros(inequalities), np.ones(count)]),
            np.concatenate([frame.column_low, np.zeros(columns)]),
        )

    def _solve_blocks(
        self, levels: np.ndarray, deadline: Deadline, excess_only: bool
    ) -> tuple[Solution, bool]:
        """The block LP, or else the least excess; and whether it is the former."""
        program, owner = self._program, self._frame.owner
        rows = self._frame.equalities + np.arange(len(owner))
        program.bound_rows(rows, np.full(len(rows), -np.inf), np.r_[0.0, levels][owner])

        def solve(*, feasible: bool) -> Solution | None:
            reach = 0 if feasible else np.inf
            program.change_column(0, cost=feasible, low=0, high=np.inf)
            program.change_column(1, cost=not feasible, low=-reach, high=reach)
            if solution := program.solve(deadline.remaining):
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

    def _policy(self, solution: Solution) -> Policy:
        chances = solution.columns[self._frame.matrix.shape[1] :].reshape(-1, self._game.actions)
        chances = np.where(chances > 1e-14, chances, 0.0)
        chances /= chances.sum(axis=1, keepdims=True)
        return Policy(self._blocks.astype(np.int32), sparse.csr_array(chances))

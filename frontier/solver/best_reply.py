"""The response LP: the Player's best strategy against a fixed strategy q of Nature's.

    min over p of  objective(v)   subject to  constraint_k(v) ≤ level_k,
    where v = Σ_x Σ_a p(a|x)·m_x(a, q).

It is solved by partition refinement. The contexts of a block share one p, which gives an upper
bound. The LP's duals λ then price every context's actions, which gives a lower bound, and the
blocks split by cheapest action until the two meet.

Calibration within many groups needs more blocks than HiGHS can solve quickly. Then `interior`
proposes a policy and λ. If their two bounds do not meet, the refinement goes on from that policy.
"""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from frontier.base.threads import one_thread
from frontier.game.game import Game
from frontier.game.sweeps import cheapest_actions
from frontier.solver.block_lp import BlockLP
from frontier.solver.blocks import split, violations, with_constant
from frontier.solver.budget import USUAL, Budget
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import SLACK, Direction, Line, Policy
from frontier.solver.frame import Frame
from frontier.solver.highs import OutOfTimeError, Solution
from frontier.solver.refinement import MEET, Refinement

if TYPE_CHECKING:
    from frontier.solver.interior.method import InteriorPoints

NEARLY = 5e-8  # what rounding and the tie-break can leave of the gap in a large LP
LARGE = 300  # rows; HiGHS would take minutes over that remainder
FEW_CONTEXTS = 100
MOST_ROWS = 4_000  # of the interior-point method's dense systems
# A worst strategy often leaves so many replies tied that a few blocks hold one, and those ties are
# what slows the interior-point method most.
ENOUGH_FOR_EXTREMES = 40


@dataclass(frozen=True)
class Reply:
    """`value` is the objective of `policy`, and `line` bounds the LP from below."""

    value: float
    policy: Policy | None  # None when the levels are out of reach, or time ran out first
    line: Line | None  # None only when time ran out
    timed_out: bool = False  # the deadline passed, or the next LP was too large to build by then

    def is_optimal(self, levels: np.ndarray, within: float = MEET) -> bool:
        return self.line is not None and not self.value - self.line.bound(levels) > within

    def raised(self, line: Line, levels: np.ndarray) -> "Reply":
        """With this line, if it is the higher one."""
        is_higher = self.line is None or line.bound(levels) > self.line.bound(levels)
        return replace(self, line=line) if is_higher else self


def suits_interior_points(game: Game, frame: Frame) -> bool:
    is_covered = game.payoffs.shape[0] == 1 and frame.equalities == game.payoffs.size  # no regret
    is_worth_it = game.contexts > FEW_CONTEXTS and frame.own_rows.shape[1] >= 2
    return is_covered and is_worth_it and frame.matrix.shape[0] <= MOST_ROWS


def most_blocks(game: Game, frame: Frame, budget: Budget) -> float:
    """The most blocks that are left to HiGHS."""
    if not suits_interior_points(game, frame):
        return math.inf
    actions, own = frame.own_rows.shape
    most = budget.simplex / own**2 * max(actions / 70, 1) ** (2 if own == 2 else 0)
    return most if game.nature.is_fixed else max(most, ENOUGH_FOR_EXTREMES)


def is_large(game: Game, frame: Frame) -> bool:
    """Whether the interior-point method applies, and can take seconds for each level."""
    return suits_interior_points(game, frame) and frame.matrix.shape[0] > LARGE


class ResponseLP:
    """The LP of one q. It keeps its partition, basis and prices from one level to the next."""

    def __init__(
        self, game: Game, frame: Frame, strategy: np.ndarray, budget: Budget = USUAL
    ) -> None:
        self.strategy = strategy
        self._game, self._frame, self._budget = game, frame, budget
        self._masses = game.outcome_masses(strategy)
        blocks = np.arange(game.contexts) * (game.contexts * game.actions <= budget.whole)
        self._block_lp = BlockLP(game, frame, self._masses, blocks)
        self._interior: InteriorPoints | None = None
        self._proposed: Policy | None = None  # the last policy taken from `_interior`
        self._reply = Reply(math.inf, None, None)  # the best so far, at the level in hand

    @property
    def work(self) -> int:
        """Pivots times the LP's size, and the like: a measure of effort that no clock affects."""
        return self._block_lp.work + (self._interior.work if self._interior else 0)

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
        self._reply = Reply(math.inf, None, known)
        try:
            self._refine(levels, deadline, excess_only)
        except OutOfTimeError:
            return replace(self._reply, timed_out=True)
        return self._reply

    def most_accurate(self, reply: Reply, deadline: Deadline) -> Policy | None:
        """Among the last solve's optimal replies, the one of least squared error.

        These LPs are very degenerate, and an arbitrary optimum makes forecasts nobody would use.
        """
        is_settled = reply.policy is None or reply.policy is self._proposed
        if is_settled or reply.timed_out or deadline.passed or not self._game.rules.is_forecasting:
            return reply.policy
        return self._block_lp.most_accurate(reply.value, deadline) or reply.policy

    def _refine(self, levels: np.ndarray, deadline: Deadline, excess_only: bool) -> None:
        """Each round solves the blocks, prices the contexts and splits, until a step settles it."""
        refinement, may_propose = Refinement(self._game), True
        while True:
            solution, feasible = self._block_lp.solve(levels, deadline, excess_only)
            if feasible and self._lower_the_value(solution, levels):
                return
            line, cheapest = self._priced(self._duals(solution, feasible))
            if self._raise_the_line(line, solution, levels, excess_only):
                return
            bounds = line.height(levels), self._reply.value
            blocks = refinement.after(self._block_lp.blocks, cheapest, self._reply.policy, bounds)
            if blocks is None:
                return
            if feasible and may_propose and self._outgrows_highs(blocks):
                may_propose, start = False, self._propose(levels, deadline)
                if self._reply.is_optimal(levels, NEARLY if self._is_large else MEET):
                    return
                if start:
                    blocks = split(start.blocks, cheapest, self._game.actions)
            self._block_lp.blocks = blocks

    def _lower_the_value(self, solution: Solution, levels: np.ndarray) -> bool:
        """Take the blocks' policy, and say whether it is optimal."""
        value, policy = max(solution.value, 0.0), self._block_lp.policy(solution)
        self._reply = replace(self._reply, value=value, policy=policy)
        return self._reply.is_optimal(levels)

    def _duals(self, solution: Solution, feasible: bool) -> np.ndarray:
        """λ. An LP of least excess puts no price on the objective."""
        vector = -solution.duals[: self._game.payoffs.size]
        vector[self._game.payoffs.slices[0]] *= feasible
        return vector

    def _raise_the_line(
        self, line: Line, solution: Solution, levels: np.ndarray, excess_only: bool
    ) -> bool:
        """Take the line, and say whether it meets the solution or proves the levels infeasible."""
        reply = replace(self._reply, line=line) if excess_only else self._reply
        self._reply = reply.raised(line, levels)
        is_infeasible = line.bound(levels) == math.inf and not excess_only
        return is_infeasible or solution.value - line.height(levels) <= MEET

    def _outgrows_highs(self, blocks: np.ndarray) -> bool:
        return bool(blocks.max() >= most_blocks(self._game, self._frame, self._budget))

    @property
    def _is_large(self) -> bool:
        return is_large(self._game, self._frame)

    def _propose(self, levels: np.ndarray, deadline: Deadline) -> Policy | None:
        """Check the interior-point method's answers until one is optimal; give its last policy."""
        from frontier.solver.interior.method import InteriorPoints

        policy, within = None, NEARLY / 5 if self._is_large else MEET
        with one_thread(), np.errstate(all="ignore"):  # an overflow only fails the check
            self._interior = self._interior or InteriorPoints(
                self._game, self._frame, self._masses, self._budget.interior_steps
            )
            for policy, vector in self._interior.answers(levels, deadline):
                if policy:
                    self._consider(policy, levels)
                if not self._reply.is_optimal(levels):
                    self._reply = self._reply.raised(self._priced(vector)[0], levels)
                if self._reply.is_optimal(levels, within):
                    break
        return policy

    def _consider(self, policy: Policy, levels: np.ndarray) -> None:
        """Take the policy if it keeps the levels and is better."""
        found = violations(self._game, policy, self._masses)
        is_over = found[1:] > levels + SLACK / 2
        if is_over.any() and (found[1:] < levels + NEARLY).all():
            # That is rounding error, and a trace of a constant shrinks any gap between groups.
            policy = with_constant(policy, (1 - levels / found[1:])[is_over].max())
            found = violations(self._game, policy, self._masses)
        if found[0] <= self._reply.value + MEET and (found[1:] <= levels + SLACK / 2).all():
            self._reply, self._proposed = Reply(float(found[0]), policy, self._reply.line), policy

    def _priced(self, vector: np.ndarray) -> tuple[Line, np.ndarray]:
        """The line of the direction next to `vector`, and each context's cheapest action."""
        direction = Direction.near(self._game, vector)
        cheapest, total = cheapest_actions(self._game, direction.vector(self._game), self._masses)
        return Line.through(self._game, direction, self.strategy, total), cheapest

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

from frontier.game.game import Game
from frontier.game.sweeps import cheapest_actions
from frontier.solver.block_lp import BlockLP
from frontier.solver.blocks import merge_pure, split, violations, with_constant
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import SLACK, Direction, Line, Policy
from frontier.solver.frame import Frame
from frontier.solver.highs import OutOfTimeError

if TYPE_CHECKING:
    from frontier.solver.interior.method import InteriorPoints

MEET = 2e-9
NEARLY = 5e-8  # what rounding and the tie-break can leave of the gap in a large LP
LARGE = 300  # rows; HiGHS would take minutes over that remainder
ROOMY = 40_000  # columns
WHOLE = 2_000  # with at most this many contexts × actions, every context starts as a block
FEW_CONTEXTS = 100
MOST_ROWS = 4_000  # of the interior-point method's dense systems
HARD = 300  # blocks × (an action's own rows)², past which the interior-point method is quicker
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


def most_blocks(game: Game, frame: Frame) -> float:
    """The most blocks that are left to HiGHS, where the interior-point method applies."""
    (actions, own), rows = frame.own_rows.shape, frame.matrix.shape[0]
    is_covered = game.payoffs.shape[0] == 1 and frame.equalities == game.payoffs.size  # no regret
    if not is_covered or own < 2 or rows > MOST_ROWS or game.contexts <= FEW_CONTEXTS:
        return math.inf
    most = HARD / own**2 * max(actions / 21, 1) ** (2 if own == 2 else 0)
    return most if game.nature.is_fixed else max(most, ENOUGH_FOR_EXTREMES)


def is_large(game: Game, frame: Frame) -> bool:
    """Whether the interior-point method applies, and can take seconds for each level."""
    return most_blocks(game, frame) < math.inf and frame.matrix.shape[0] > LARGE


class ResponseLP:
    """The LP of one q. It keeps its partition, basis and prices from one level to the next."""

    def __init__(self, game: Game, frame: Frame, strategy: np.ndarray, whole: int = WHOLE) -> None:
        self.strategy = strategy
        self._game, self._frame = game, frame
        self._masses = game.outcome_masses(strategy)
        blocks = np.arange(game.contexts) * (game.contexts * game.actions <= whole)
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
        game, block_lp, previous, blocks_solved = self._game, self._block_lp, math.inf, 0
        may_propose = True
        while True:
            solution, feasible = block_lp.solve(levels, deadline, excess_only)
            if feasible:
                value, policy = max(solution.value, 0.0), block_lp.policy(solution)
                self._reply = replace(self._reply, value=value, policy=policy)
                if self._reply.is_optimal(levels):
                    return
            vector = -solution.duals[: game.payoffs.size]
            vector[game.payoffs.slices[0]] *= feasible
            line, cheapest = self._priced(vector)
            reply = replace(self._reply, line=line) if excess_only else self._reply
            self._reply = reply = reply.raised(line, levels)
            gap = solution.value - line.height(levels)
            if gap <= MEET or (line.bound(levels) == math.inf and not excess_only):
                return
            blocks = split(block_lp.blocks, cheapest, game.actions)
            if blocks.max() == block_lp.blocks.max():  # so the duals are optimal for the whole LP
                return
            # Merging keeps the LP small but forgets cuts, so a slow descent does without it.
            is_slow = reply.value > (previous + max(line.height(levels), 0.0)) / 2
            is_crowded = (blocks.max() + 1) * game.actions > ROOMY
            if reply.policy and reply.value < previous - MEET and (is_crowded or not is_slow):
                blocks = split(merge_pure(reply.policy), cheapest, game.actions)
            previous = min(previous, reply.value)
            # A refinement that has cost twice the whole LP is tailing off, so solve that.
            blocks_solved += blocks.max() + 1
            if blocks_solved > 2 * game.contexts:
                blocks = np.arange(game.contexts)
            if feasible and may_propose and blocks.max() >= most_blocks(game, self._frame):
                may_propose, start = False, self._propose(levels, deadline)
                if self._reply.is_optimal(levels, NEARLY if is_large(game, self._frame) else MEET):
                    return
                if start:
                    blocks = split(start.blocks, cheapest, game.actions)
            block_lp.blocks = blocks

    def _propose(self, levels: np.ndarray, deadline: Deadline) -> Policy | None:
        """Check the interior-point method's answers until one is optimal; give its last policy."""
        from frontier.solver.interior.method import InteriorPoints
        from frontier.solver.interior.threads import one_thread

        policy, within = None, NEARLY / 5 if is_large(self._game, self._frame) else MEET
        with one_thread(), np.errstate(all="ignore"):  # an overflow only fails the check
            self._interior = self._interior or InteriorPoints(self._game, self._frame, self._masses)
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

"""Brackets the frontier at each level, working from cheap evidence to dear."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from frontier import progress
from frontier.errors import SolverError
from frontier.game.criteria import PARITY
from frontier.game.game import Game
from frontier.printing import NOISE
from frontier.solver.deadline import Deadline
from frontier.solver.envelope import best_mixtures, policy_guarantee
from frontier.solver.evidence import Guarantee, Line, Mixture, Policy
from frontier.solver.responses import ceilings, named_guarantees
from frontier.solver.search import Search

EXACT = 1e-6
DEFAULT_GAP, DEFAULT_SECONDS = 1e-3, 60.0
CLIMBING_WORK = 2 * 10**8  # a few seconds; counted in pivots, so that results repeat exactly
MOST_STARTS = 12
CONTRADICTION = 1e-5


@dataclass(frozen=True)
class Goal:
    """When a level is settled: its interval is within `gap`, or it lies to one side of `epsilon`.

    Unless `tighten` is set, the global solver runs only where no response gives a bound; and
    with `tighten=False`, never.
    """

    gap: float = EXACT
    epsilon: float | None = None
    tighten: bool | None = None


@dataclass(frozen=True)
class Bracket:
    lower: float
    upper: float
    line: Line
    policy: Policy | None  # the Player's best reply to the line's strategy
    mixture: Mixture
    timed_out: bool


class Bracketing:
    """The evidence so far, for one game at several levels."""

    def __init__(
        self, game: Game, levels: Sequence[np.ndarray], goal: Goal, deadline: Deadline
    ) -> None:
        self.game, self.goal, self.deadline = game, goal, deadline
        self.search = Search(game, deadline)
        for row in levels:
            self.search.add_level(row)
        names = game.rules.names[1:]
        parity = {
            min((x for n, x in zip(names, row, strict=True) if n == PARITY), default=1.0)
            for row in levels
        }
        self.guarantees: list[Guarantee] = []
        self.mixtures: list[Mixture] = []
        self.promise(named_guarantees(game, sorted(map(float, parity))))
        self.cut_short: set[int] = set()
        self.hurried: set[int] = set()  # time ran out before even the fast bounds were found
        # A reply is (the strategy answered, the policy).
        self._replies: dict[int, tuple[np.ndarray, Policy | None]] = {}

    def promise(self, guarantees: Sequence[Guarantee]) -> None:
        self.guarantees += guarantees
        self.mixtures = best_mixtures(self.guarantees, self.search.levels)

    def width(self, index: int) -> float:
        lower = self.search.lower(index)
        return 0.0 if lower == math.inf else self.mixtures[index].upper - lower

    def is_open(self, index: int) -> bool:
        epsilon = self.goal.epsilon
        lower, upper = self.search.lower(index), self.mixtures[index].upper
        undecided = epsilon is None or lower <= epsilon + NOISE < upper
        return undecided and self.width(index) > self.goal.gap

    def open_levels(self) -> list[int]:
        return [index for index in range(len(self.mixtures)) if self.is_open(index)]

    def reply_at(self, index: int, line: Line) -> Policy | None:
        """The Player's best reply to a line's strategy. Its duals may raise the lower bound."""
        search = self.search
        if index not in self._replies or self._replies[index][0] is not line.strategy:
            reply = search.final_reply(index, line)
            self._replies[index] = line.strategy, reply.policy
            if reply.line and reply.line.bound(search.levels[index]) > search.lower(index):
                search.lines[index] = reply.line
            if search.deadline.passed:
                self.cut_short.add(index)
            elif reply.value > self.mixtures[index].upper + CONTRADICTION:
                raise SolverError(
                    f"The best reply to a strategy has value {reply.value}, above the upper bound "
                    f"{self.mixtures[index].upper}. Please report this game."
                )
        return self._replies[index][1]

    def promise_replies(self, lines: dict[int, Line]) -> None:
        """Add what each best reply guarantees when it is played whatever Nature does."""
        policies = [self.reply_at(index, line) for index, line in lines.items()]
        self.promise([policy_guarantee(self.game, policy) for policy in policies if policy])

    def climb(self, work: float) -> None:
        """Climb at each open level in turn, from one new start after another."""
        search, limit = self.search, self.search.work + work
        starts = {index: search.starts(index) for index in _spread_out(self.open_levels())}
        for _ in range(MOST_STARTS):
            for index, lines in starts.items():
                if search.work > limit or self.deadline.passed:
                    return
                if self.is_open(index):
                    start = next(lines)
                    if self.mixtures[index].upper == math.inf and len(search.levels[index]):
                        search.climb(index, start, excess_only=True)
                    search.climb(index, start)

    def brackets(self) -> list[Bracket]:
        search, found = self.search, []
        if self.deadline.passed:
            self.cut_short.update(range(len(self.mixtures)))
            search.deadline = Deadline(1.0)  # a moment for the Player's replies
        for index, mixture in enumerate(self.mixtures):
            infeasible = search.lower(index) == math.inf
            policy = None if infeasible else self.reply_at(index, search.lines[index])
            lower = max(search.lower(index), 0.0)
            if lower > mixture.upper + CONTRADICTION:
                raise SolverError(
                    f"The lower bound {lower} exceeds the upper bound {mixture.upper}. "
                    "Please report this game."
                )
            lacking = self.is_open(index) or not (policy or infeasible)
            stopped = (index in self.cut_short and lacking) or (
                index in self.hurried and self.width(index) > EXACT
            )
            upper = max(float(mixture.upper), lower)
            found.append(Bracket(lower, upper, search.lines[index], policy, mixture, bool(stopped)))
        return found


def bracket(
    games: Sequence[Game], levels: Sequence[np.ndarray], goal: Goal, deadline: Deadline
) -> list[list[Bracket]]:
    """Bound each game's ε* at each row of levels, which should be distinct and in order.

    Every game gets its fast bounds before SCIP takes the time that is left.
    """
    found, waiting = {}, []
    # A Nature with no choice is quick, so it goes first and leaves its time to the others.
    for done, game in enumerate(sorted(games, key=lambda game: not game.nature.is_fixed)):
        share = deadline if game.nature.is_fixed else deadline.share(len(games) - done)
        state = _fast_bounds(game, levels, goal.epsilon, share)
        state.goal = goal
        if state.open_levels() and not game.nature.is_fixed:
            waiting.append(state)
        else:
            found[game] = state.brackets()
    for done, state in enumerate(waiting):
        state.deadline = state.search.deadline = deadline.share(len(waiting) - done)
        _tighten_if_asked(state)
        found[state.game] = state.brackets()
    return [found[game] for game in games]


def bracket_at(game: Game, delta: float | None, goal: Goal, deadline: Deadline) -> Bracket:
    return bracket([game], [game.rules.levels(delta)], goal, deadline)[0][0]


def _fast_bounds(
    game: Game, levels: Sequence[np.ndarray], epsilon: float | None, deadline: Deadline
) -> Bracketing:
    """These aim at exact values whatever the gap, so that asking for one never widens a result."""
    state = Bracketing(game, levels, Goal(), deadline)
    with progress.task(f"Solving for the {game.rules.nature} Nature", 3) as advance:
        if game.rules.nature == "observed":
            state.search.sow_at_floor()
            state.promise_replies(dict(enumerate(state.search.lines)))
        advance(1)
        if not game.nature.is_fixed:
            state.search.sow(lambda: not state.open_levels())
            advance(1)
            state.goal = Goal(epsilon=epsilon)
            state.climb(CLIMBING_WORK)
    if deadline.passed:
        state.hurried.update(state.open_levels())
    return state


def _tighten_if_asked(state: Bracketing) -> None:
    game, goal = state.game, state.goal
    ceiling = ceilings(game)[0]
    unbounded = any(
        state.mixtures[index].upper >= ceiling or game.rules.custom or game.rules.reward
        for index in state.open_levels()
    )
    uniform = sparse.csr_array(np.full((1, game.actions), 1 / game.actions))
    if unbounded:
        state.promise([policy_guarantee(game, Policy(np.zeros(game.contexts, np.int32), uniform))])
    state.promise_replies({index: state.search.lines[index] for index in state.open_levels()})
    if goal.tighten is None and unbounded:
        state.goal = Goal(DEFAULT_GAP, goal.epsilon)
        state.deadline.enforce_allowance()
    elif not goal.tighten:
        return
    from frontier.solver.tightening import tighten  # SCIP is slow to import

    try:
        tighten(state)
    except KeyboardInterrupt:
        state.deadline.interrupt()


def _spread_out(indices: list[int]) -> Iterator[int]:
    """The ends first, then the middles: a line found at one level often serves its neighbours."""
    inner = range(1, len(indices) - 1)
    order = sorted(inner, key=lambda position: -(position & -position))
    yield from dict.fromkeys(indices[:1] + indices[-1:] + [indices[position] for position in order])


def last_binding_level(game: Game, deadline: Deadline) -> float:
    """The level past which the search finds the main constraint to cost nothing.

    The frontier is convex, so Newton's method on its lines reaches that level from below.
    """
    state = Bracketing(game, [], Goal(), deadline)
    search = state.search

    def settle(delta: float) -> int:
        index = search.add_level(game.rules.levels(delta))
        state.promise([])
        if index == 0 and not game.nature.is_fixed:
            search.sow(lambda: False)
        starts = search.starts(index)
        for _ in range(1 if game.nature.is_fixed else MOST_STARTS // 2):
            search.climb(index, next(starts))
        return index

    free = settle(4 * game.groups * float(abs(game.table).sum(axis=1).max()) + 1)
    delta = 0.0
    for _ in range(20):
        index = settle(delta)
        line, levels = search.lines[index], search.levels[index]
        if search.lower(index) <= search.lower(free) + EXACT or not line.direction.prices[0]:
            break
        target = search.lower(free) if line.weighs_objective else 0.0
        delta += (line.height(levels) - target) / line.direction.prices[0]
    return delta

"""The evidence so far, for one game at several levels. The methods add to it in turn."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.base.errors import SolverError, notify
from frontier.base.tolerances import EXACT, NOISE
from frontier.game.criteria import PARITY
from frontier.game.game import Game
from frontier.solver.deadline import Deadline
from frontier.solver.envelope import best_mixtures
from frontier.solver.evidence import Guarantee, Line, Mixture, Policy
from frontier.solver.search import Search

DEFAULT_GAP, DEFAULT_SECONDS = 1e-3, 60.0
CONTRADICTION = 1e-5
LARGE = 10**6  # contexts × actions
GRACE = 0.25  # seconds past the time limit, for the Player's replies


@dataclass(frozen=True)
class Goal:
    """When a level is settled: its interval is within `gap`, or it lies to one side of `epsilon`.

    Unless `tighten` is set, the global solver runs only where no response gives a bound. With
    `tighten=False` it never runs, since only Nature's strategy is wanted.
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


def _usual_gap(game: Game) -> float:
    """Two groups and a signal leave a grid step open, which in a large game is dear to search."""
    is_partial = 0 < game.nature.awareness < 1 and game.groups == 2
    is_large = game.contexts * game.actions > LARGE
    return EXACT + 2 * game.rules.rounding * (is_partial and is_large)


class Bracketing:
    """A method raises a lower bound through `search`, and lowers an upper one through `add`.

    `asked` is the caller's goal, and `goal` the one that now decides which levels are open. The
    first methods aim at exact values whatever the gap, so that asking for one widens no result.
    """

    def __init__(
        self, game: Game, levels: Sequence[np.ndarray], asked: Goal, deadline: Deadline
    ) -> None:
        self.game, self.asked, self.goal = game, asked, Goal(_usual_gap(game), asked.epsilon)
        self.search = Search(game, deadline)
        for row in levels:
            self.search.add_level(row)
        self.guarantees: list[Guarantee] = []
        self.mixtures = [Mixture()] * len(levels)
        self.lacks_formula = False  # no response's formula bounds some open level
        self.unsearched: set[int] = set()  # time ran out before even the first methods ended
        self.unfinished: dict[str, Any] = {}  # by a method's name, work that it may take up again
        self._cut_short: set[int] = set()
        # A reply is (the strategy answered, the policy).
        self._replies: dict[int, tuple[np.ndarray, Policy | None]] = {}

    @property
    def deadline(self) -> Deadline:
        return self.search.deadline

    @property
    def parity_levels(self) -> list[float]:
        """The distinct levels of parity, in order; 1 where it is no constraint."""
        is_parity = np.array([name == PARITY for name in self.game.rules.names[1:]], dtype=bool)
        rows = (row[is_parity].tolist() for row in self.search.levels)
        return sorted({min(row, default=1.0) for row in rows})

    def add(self, guarantees: Iterable[Guarantee]) -> None:
        if new := list(guarantees):
            self.guarantees += new
            self.mixtures = best_mixtures(self.guarantees, self.search.levels)

    def upper(self, index: int) -> float:
        return self.mixtures[index].upper

    def width(self, index: int) -> float:
        lower = self.search.lower(index)
        return 0.0 if lower == math.inf else self.upper(index) - lower

    def is_open(self, index: int) -> bool:
        epsilon = self.goal.epsilon
        undecided = epsilon is None or (
            self.search.lower(index) <= epsilon + NOISE < self.upper(index)
        )
        return undecided and self.width(index) > self.goal.gap

    def open_levels(self) -> list[int]:
        return [index for index in range(len(self.mixtures)) if self.is_open(index)]

    def replies_at(self, indices: list[int]) -> list[Policy | None]:
        """The replies to these levels' lines. In a large game, each lane takes a run of them.

        A level starts from its neighbour's solution. Those whose bound is 0 are mostly quick, so
        the runs share the others evenly.
        """
        lines, lanes = list(self.search.lines), self.search.lanes if len(indices) > 2 else 1
        binding = sum(self.search.lower(index) > 0 for index in indices) or len(indices)
        ends = [-(-lane * binding // lanes) for lane in range(lanes)] + [len(indices)]

        def answer(lane: int) -> None:
            for index in indices[ends[lane] : ends[lane + 1]]:
                self._reply_at(index, lines[index], lane)

        if lanes == 1:
            answer(0)
        else:
            with ThreadPoolExecutor(lanes) as pool:
                try:
                    list(pool.map(answer, range(lanes)))
                except BaseException:
                    self.deadline.interrupt()  # or the other lane would go on to its end
                    raise
        return [self._replies[index][1] for index in indices]

    def _reply_at(self, index: int, line: Line, lane: int = 0) -> Policy | None:
        """The Player's best reply to a line's strategy. Its duals may raise the lower bound."""
        search = self.search
        if index not in self._replies or self._replies[index][0] is not line.strategy:
            reply = search.final_reply(index, line, lane)
            self._replies[index] = line.strategy, reply.policy
            if reply.line and reply.line is not line:
                own = search.for_all_forecasts(reply.line)
                if own.bound(search.levels[index]) > search.lower(index):
                    search.lines[index] = own
            if reply.timed_out or self.deadline.passed:
                self._cut_short.add(index)
            elif (
                reply.line
                and not self.game.rules.is_continuous  # or the reply pays for keeping to the grid
                and reply.value > self.upper(index) + CONTRADICTION
            ):
                raise SolverError(
                    f"The best reply to a strategy has value {reply.value}, above the upper bound "
                    f"{self.upper(index)}. Please report this game."
                )
        return self._replies[index][1]

    def brackets(self) -> list[Bracket]:
        search, found = self.search, []
        if self.deadline.passed:
            self._cut_short.update(range(len(self.mixtures)))
            search.deadline = Deadline(GRACE)
        for index, mixture in enumerate(self.mixtures):
            infeasible = search.lower(index) == math.inf
            policy = None if infeasible else self._reply_at(index, search.lines[index])
            lower = max(search.lower(index), 0.0)
            if lower > mixture.upper + CONTRADICTION:
                raise SolverError(
                    f"The lower bound {lower} exceeds the upper bound {mixture.upper}. "
                    "Please report this game."
                )
            lacking = self.is_open(index) or not (policy or infeasible)
            stopped = (index in self._cut_short and lacking) or (
                index in self.unsearched and self.width(index) > EXACT
            )
            upper = max(float(mixture.upper), lower)
            found.append(Bracket(lower, upper, search.lines[index], policy, mixture, bool(stopped)))
        if search.failures:
            notify(
                f"{len(search.failures)} of the search's LPs failed ({search.failures[0]}) The "
                "intervals hold, but may be wider for it, and a point may lack its policy."
            )
        return found

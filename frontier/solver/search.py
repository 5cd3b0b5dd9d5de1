"""Lower bounds: the search for Nature's worst strategy.

It alternates the response LP (q → λ) with the stage game (λ → q), and the value never falls.
Every line that it meets is offered to every level.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from frontier.base.errors import SolverError
from frontier.game.game import Game
from frontier.game.sweeps import cheapest_actions
from frontier.solver import seeds
from frontier.solver.best_reply import Frame, Reply, ResponseLP, is_large
from frontier.solver.continuum import saving
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Direction, Line

RISE = 1e-7  # a climb ends when a step gains less
MOST_STEPS = 25
LANES = 2  # it is fixed, so that the number of cores never changes a result
MOST_SHARED = 10**7  # contexts × atoms, since each lane holds its own copy


class Search:
    """`lines[i]` is the highest line found at `levels[i]`."""

    def __init__(self, game: Game, deadline: Deadline) -> None:
        self.game, self.deadline = game, deadline
        self.levels: list[np.ndarray] = []
        self.lines: list[Line] = []
        self.work = 0
        self.failures: list[SolverError] = []  # each cost its step's gain, and no bound rests on it
        self._frame = Frame(game)
        self._rng = np.random.default_rng(0)
        self._strategies = seeds.strategies(game, self._rng)
        # A seed's strategy is large, so only what ranks it is kept.
        self._seeds: dict[str, list[tuple[Direction, float]]] = defaultdict(list)
        self._programs: dict[int, ResponseLP] = {}  # the last one of each lane
        middle = game.nature.strategy(
            np.full((game.contexts, game.nature.cells, game.nature.outcomes), 0.5)
        )
        self.floor = Line(Direction.near(game, np.zeros(game.payoffs.size)), middle, 0.0)

    def add_level(self, levels: np.ndarray) -> int:
        self.levels.append(levels)
        self.lines.append(max([self.floor, *self.lines], key=lambda line: line.bound(levels)))
        return len(self.levels) - 1

    def lower(self, index: int) -> float:
        return self.lines[index].bound(self.levels[index])

    def offer(self, line: Line) -> None:
        if self._raised_by(line):
            line = self.for_all_forecasts(line)
            for index in self._raised_by(line):
                self.lines[index] = line

    def for_all_forecasts(self, line: Line) -> Line:
        """A line of the grid, lowered to hold for every action that the rules allow."""
        game = self.game
        if not game.rules.is_continuous:
            return line
        saved = saving(game, line.direction.vector(game), game.outcome_masses(line.strategy))
        return replace(line, intercept=line.intercept - saved)

    def _raised_by(self, line: Line) -> list[int]:
        heights = enumerate(map(line.bound, self.levels))
        return [index for index, height in heights if height > self.lower(index) + 1e-10]

    def draw_seed_lines(self, is_done: Callable[[], bool]) -> None:
        """Draw the seed directions' lines, until `is_done()`."""
        for family, direction in seeds.directions(self.game, self._rng):
            if is_done() or self.deadline.passed:
                return
            line = Line.of(self.game, direction, self.deadline)
            self._seeds[family].append((direction, line.intercept))
            self.offer(line)

    def draw_lines_at_floor(self) -> None:
        """Draw lines at the floor's strategy. They spare the LP a search for degenerate duals."""
        game, strategy = self.game, self.floor.strategy
        masses = game.outcome_masses(strategy)
        for direction in seeds.against(game, strategy):
            if self.deadline.passed:
                return
            _, intercept = cheapest_actions(game, direction.vector(game), masses)
            self.offer(Line.through(game, direction, strategy, intercept))

    @property
    def lanes(self) -> int:
        """How many threads are worth their own response LP."""
        is_worth_it = self.game.masses.size <= MOST_SHARED and not self.deadline.passed
        return LANES if is_worth_it and is_large(self.game, self._frame) else 1

    def reply(self, index: int, line: Line, *, excess_only: bool = False, lane: int = 0) -> Reply:
        """The response LP at the line's strategy."""
        if self.deadline.passed:
            return Reply(math.inf, None, None)
        program = self._programs.get(lane)
        if program is None or program.strategy is not line.strategy:
            program = self._programs[lane] = ResponseLP(self.game, self._frame, line.strategy)
        before = program.work
        try:
            reply = program.solve(self.levels[index], self.deadline, line, excess_only=excess_only)
        except SolverError as failure:
            if self.game.nature.is_fixed:  # this LP is then the whole answer, and not a step
                raise
            self.failures.append(failure)
            del self._programs[lane]
            reply = Reply(math.inf, None, None)
        self.work += program.work - before
        return reply

    def final_reply(self, index: int, line: Line, lane: int) -> Reply:
        """The reply that users see."""
        reply = self.reply(index, line, lane=lane)
        if reply.policy is None:
            return reply
        return replace(reply, policy=self._programs[lane].most_accurate(reply, self.deadline))

    def starts(self, index: int) -> Iterator[Line]:
        """Endless places to climb from: the best line, then each family's seeds, best first."""
        levels = self.levels[index]
        ranked = [
            sorted(family, key=lambda seed: seed[0].prices @ levels - seed[1])
            for family in self._seeds.values()
        ]
        yield self.lines[index]
        ranks = zip_longest(*ranked)
        while True:
            yield Line(self.floor.direction, next(self._strategies), 0.0)
            for seed in filter(None, next(ranks, ())):
                yield Line.of(self.game, seed[0], self.deadline)

    def climb(self, index: int, line: Line, *, excess_only: bool = False) -> None:
        """Climb from a line; with `excess_only`, towards a q that leaves no feasible reply."""
        levels, height = self.levels[index], -math.inf
        for _ in range(MOST_STEPS):
            if self.deadline.passed or self.lower(index) == math.inf:
                return
            answered = self.reply(index, line, excess_only=excess_only).line or line
            self.offer(answered)
            line = Line.of(self.game, answered.direction, self.deadline)
            self.offer(line)
            if line.height(levels) < max(height, answered.height(levels)) + RISE:
                return
            height = line.height(levels)

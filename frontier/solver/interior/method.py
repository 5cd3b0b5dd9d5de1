"""The steps of the method, in order."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import numpy as np
from scipy import sparse

from frontier.base.errors import SolverError
from frontier.game.game import Game
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Policy
from frontier.solver.frame import Frame
from frontier.solver.interior import columns
from frontier.solver.interior.annealing import LEANING, Annealing, Point, hot_start
from frontier.solver.interior.finishing import (
    Candidate,
    Iterate,
    candidates,
    first_iterate,
    thinned,
)
from frontier.solver.interior.floor import Floor
from frontier.solver.interior.program import BreakdownError, Program

TIED = 5e-3  # prices still below the floor at this temperature suggest that it is the optimum
AGAIN = 0.03  # and again at this share of it, where the blocks are better chosen
UNDECIDED = 10  # for each row: the undecided contexts that the finish can take on
UNSETTLED = 0.12  # or this share of them, since single precision cannot cool many much further
COLD = 6e-4  # a program that the finish can take on whole is cooled no further
FINISHES = 2  # rounding error can spoil one; the next starts warmer, and still beats HiGHS
WARM = 0.02  # a new level starts from the last one's prices at about this temperature
CLOSE = 1e-9  # how near a candidate must seem to the optimum, to be worth the caller's check
ACCURACY = 1e-6  # the weight of squared error, which breaks ties
# The tries at the floor: blocks for each row, that weight, and the gain that columns may forgo.
AT_THE_FLOOR = ((3, 1e-4, 1e-6), (10, 1e-5, CLOSE))
FEW_ACTIONS = 26  # a grid with more is thinned to about this many for the first tries there
# After a fresh finish of over LONG steps, the next levels resume it at a duality gap of MIDWAY.
LONG, MIDWAY = 36, 2e-3
JAMMED, GRACE, PACE = 1.3, 8, 0.9  # that gap may grow so much for some steps, and must then fall

Answer = tuple[Policy | None, np.ndarray]  # and a direction λ


class InteriorPoints:
    """The LP of one q. It keeps its prices from one level to the next."""

    def __init__(self, game: Game, frame: Frame, outcome_masses: np.ndarray, steps: int) -> None:
        self._contexts, self._steps = game.contexts, steps
        self._program = program = Program(game, frame, outcome_masses)
        self._annealing, self._floor = Annealing(program), Floor(program)
        self._start = hot_start(program)
        self._midway: Iterate | None = None
        self._fresh_steps = 0
        self._last: Answer | None = None  # it is still the answer at levels that do not bind

    @property
    def work(self) -> int:
        return self._program.effort.work

    def answers(self, levels: np.ndarray, deadline: Deadline) -> Iterator[Answer]:
        """Answers for the caller to check, until it has one or the method has no more."""
        program = self._program
        program.effort.deadline, target = deadline, program.target(levels)
        if self._last:
            yield self._last
        points = []
        with suppress(BreakdownError, SolverError):
            floor, prices = self._floor.at(target, deadline.remaining)
            yield None, program.direction(prices)
            yield from self._resumed(target)
            may_be_tied, next_try = True, TIED
            for point in self._cooled(target):
                points.append(point)
                may_be_tied = may_be_tied and point.bound < floor
                if may_be_tied and (point.temperature < next_try or point.is_last):
                    yield from self._at_the_floor(levels, point, floor)
                    next_try = point.temperature * AGAIN
                if self._can_finish(point):
                    break
        if len(points) > 1 and points[-1].is_last and points[-1].bound < points[-2].bound:
            points.pop()  # Newton stalled by going astray
        for point in points[::-1][:FINISHES]:
            with suppress(BreakdownError):
                costs = program.feature_costs(point.prices, LEANING * point.temperature)
                start = first_iterate(columns.likely(program, costs, ACCURACY), point)
                yield from self._finished(target, start, is_fresh=True)

    def _resumed(self, target: np.ndarray) -> Iterator[Answer]:
        if self._midway and self._fresh_steps > LONG:
            with suppress(BreakdownError):
                yield from self._finished(target, thinned(self._midway), is_fresh=False)
            self._midway = None  # the caller took none of its answers

    def _can_finish(self, point: Point) -> bool:
        """Cooling is for settling contexts. Where it cannot, it only leaves the central path."""
        contexts, room = len(self._program.masses), UNDECIDED * self._program.size
        is_settled = point.undecided < max(min(contexts / 4, room), UNSETTLED * contexts)
        return is_settled or (contexts < 1.5 * room and point.temperature < COLD)

    def _cooled(self, target: np.ndarray) -> Iterator[Point]:
        for point in self._annealing.cool(target, self._start):
            if point.temperature >= WARM and not point.is_last:
                self._start = point
            yield point

    def _at_the_floor(self, levels: np.ndarray, point: Point, floor: float) -> Iterator[Answer]:
        """Every action ties there, so that blocks of like contexts are enough to reach it."""
        program, target = self._program, self._program.target(levels)
        widest = -(-program.actions // FEW_ACTIONS)
        strides = [widest, 1] if widest > 1 else [1]
        for stride, (per_row, accuracy, tolerance) in product(strides, AT_THE_FLOOR):
            count = min(per_row * program.size // stride, len(program.masses))
            merged = program.merged(blocks := self._annealing.blocks(point, count), stride)
            costs = merged.feature_costs(point.prices, LEANING * point.temperature)
            kept = columns.drawn(merged, costs, point.temperature, accuracy)
            for found in candidates(first_iterate(kept, point), target, tolerance, self._steps):
                if found.keeps(levels) and found.violations[0] < floor + 10 * CLOSE:
                    yield self._answer(found, blocks)
                elif found.bound > floor + accuracy:  # too far for squared error to explain
                    if stride == 1:
                        return
                    break

    def _finished(self, target: np.ndarray, start: Iterate, *, is_fresh: bool) -> Iterator[Answer]:
        def visit(steps: int, iterate: Iterate) -> None:
            if is_fresh:
                self._fresh_steps = steps
            elif iterate.gap > JAMMED * start.gap * PACE ** max(steps - GRACE, 0):
                raise BreakdownError
            if iterate.gap > MIDWAY and 2 * len(iterate.kept.free) > len(self._program.masses):
                self._midway = iterate

        found = None
        for found in candidates(start, target, CLOSE / 10, self._steps, visit):
            if found.violations[0] < found.bound + 10 * CLOSE:
                yield self._answer(found)
        if found:
            yield self._answer(found)

    def _answer(self, found: Candidate, blocks: np.ndarray | None = None) -> Answer:
        """The contexts that always play the same action share a row of the policy."""
        program, labels = self._program, found.actions.copy()
        labels[found.mixed] = program.actions + np.arange(len(found.mixed))
        labels = labels if blocks is None else labels[blocks]
        everyone = np.full(self._contexts, labels[0])  # those of no mass may play anything
        everyone[program.contexts] = labels
        is_used = np.bincount(everyone) > 0
        rows = sparse.vstack([sparse.eye_array(program.actions), found.chances], format="csr")
        numbers = (np.cumsum(is_used) - 1).astype(np.int32)
        policy = Policy(numbers[everyone], sparse.csr_array(rows[np.flatnonzero(is_used)]))
        self._last = policy, program.direction(found.prices)
        return self._last

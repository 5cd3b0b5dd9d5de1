"""The one-pool bounds as methods of the solver: where they apply, and how long they work."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from frontier.base import progress
from frontier.base.errors import SolverError
from frontier.base.threads import one_thread
from frontier.base.tolerances import EXACT
from frontier.game.criteria import GROUP_CALIBRATION, PARITIES, PARITY, WEIGHTED_CALIBRATION
from frontier.solver.bounds.one_pool import corners, labels, lower
from frontier.solver.bounds.one_pool.balanced import Balanced, balanced_patterns
from frontier.solver.bounds.one_pool.cells import Fitter, Tree
from frontier.solver.bounds.one_pool.certificates import (
    EqualMeans,
    PoolByCells,
    PoolByLabels,
    weighted_guarantee,
)
from frontier.solver.bounds.one_pool.majorants import Aim
from frontier.solver.bounds.promises import NO_GAP, narrowed
from frontier.solver.bracketing import Bracketing
from frontier.solver.climbing import spread_out
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Guarantee, Response
from frontier.solver.highs import OutOfTimeError

# Work is counted, never timed, so that results repeat exactly. A unit is about a microsecond.
WORK = 16 * 10**6
LEAST_LEVEL = 1e-4  # below it, the bound at δ = 0 serves
LEVELS_AT_ONCE = 4  # it is fixed, so that threads never change a result
WEIGHT_STEPS = 100  # cells need whole weights: this many for the largest share
SLACK_SHARE, LEAST_SLACK = 0.05, 2e-4  # what is let stand above the rounding term, of that term


def applies(state: Bracketing) -> bool:
    rules = state.game.rules
    objective, *constraints = rules.built_in_names
    fewest = {GROUP_CALIBRATION: 3, WEIGHTED_CALIBRATION: 2}.get(objective, math.inf)
    is_one_parity = len(constraints) == 1 and constraints[0] in PARITIES
    is_hidden = not state.game.nature.cells_are_atoms and rules.spans_outcomes
    return is_hidden and is_one_parity and state.game.groups >= fewest


def applies_again(state: Bracketing) -> bool:
    return bool(state.asked.tighten) and applies(state)


def prepare(state: Bracketing) -> None:
    """What the balanced patterns give, at both ends. The search then climbs from their lines."""
    state.unfinished[__name__] = OnePool(state)


def prove(state: Bracketing) -> None:
    """The default effort."""
    one_pool: OnePool = state.unfinished[__name__]
    if state.game.nature.cells == 1 and state.game.rules.names[1] == PARITY:
        lower.climb_from_outcomes(state, one_pool.balanced, one_pool.weights)
    if state.asked.tighten is not False:
        one_pool.run(WORK, SLACK_SHARE, state.deadline)


def tighten(state: Bracketing) -> None:
    """Go on towards the gap that was asked for. A tenth of the time is left for SCIP."""
    deadline = Deadline(0.9 * state.deadline.remaining, within=state.deadline)
    for share in (SLACK_SHARE, SLACK_SHARE / 4):
        state.unfinished[__name__].run(math.inf, share, deadline)


class OnePool:
    """The work on one game, which `run` takes up where it was left.

    Labels and cells bound an unaware Nature's game, and their bounds are narrowed to this one's.
    """

    def __init__(self, state: Bracketing) -> None:
        self._state, game, Q = state, state.game, state.game.distribution
        self._laws, self._rho = Q.conditionals[Q.conditionals.any(axis=1)], game.rules.rounding
        is_weighted = game.rules.names[0] == WEIGHTED_CALIBRATION
        self.weights = Q.shares if is_weighted else np.ones(game.groups)
        self._whole = np.ceil(WEIGHT_STEPS * self.weights / self.weights.max() - 1e-9).astype(int)
        self._whole = np.maximum(self._whole, 1) // np.gcd.reduce(np.maximum(self._whole, 1))
        # A bound U of theirs becomes `_unseen`·U + `_offset`.
        self._unseen = 1 - game.nature.awareness
        self._offset, _ = narrowed(game, 0.0, float(self.weights.sum()), 0.0)
        self._saving = max(game.nature.awareness / 2 - 2 * self._rho, 0.0) / (self._unseen or 1.0)
        self._labels = labels.Labels(
            self._laws, self.weights, 0.0 if game.nature.awareness else self._rho
        )
        self._swept: set[int] = set()
        self._hard: dict[int, list[int]] = {}  # the hardest labels, by level
        self._corners: corners.Corners | None = None
        self._trees: dict[float, Tree] = {}

        self.balanced = seen = self._balanced(self._laws)
        if game.nature.cells > 1:
            seen = self._balanced(game.seen_laws[game.seen_laws.any(axis=1)])
        if seen:
            error, tangent = seen.at_zero(self.weights, self._rho)
            response = EqualMeans(self.weights.tolist(), tangent)
            state.add([weighted_guarantee(game, response, self.weights, error, NO_GAP)])
            lower.draw_pattern_lines(state, seen, self.weights)

    def _balanced(self, laws: np.ndarray) -> Balanced | None:
        if (patterns := balanced_patterns(self.weights, len(laws))) is not None:
            with suppress(OutOfTimeError), one_thread():
                return Balanced(laws, patterns, self._state.deadline)
        return None

    def run(self, budget: float, slack_share: float, deadline: Deadline) -> None:
        # Under a signal, the narrowing itself leaves more open than the rounding does.
        term = max(self._rho, (1 - self._unseen) / 10) * float(self.weights.sum())
        slack = max(slack_share * term, LEAST_SLACK * self.weights.max())
        if deadline.passed or not self._unseen or self._state.game.rules.names[1] != PARITY:
            return
        # Labels are the sharper, but only cells count what the pool saves on the narrowing.
        methods = [self._by_labels] if labels.is_in_reach(self._laws) else []
        if (self._saving or not methods) and corners.is_in_reach(len(self._laws), self._whole):
            methods.insert(0, self._by_cells)
        if not methods:
            return
        with (
            one_thread(),
            ThreadPoolExecutor(os.cpu_count()) as pool,
            progress.task("Bounding by one pool", 1) as advance,
            suppress(OutOfTimeError),
        ):
            try:
                for method in methods:
                    for work in method(budget / len(methods), slack, pool, deadline):
                        advance(work / budget)
            except SolverError as failure:  # the bounds so far stand, and the caller is told
                self._state.search.failures.append(failure)

    def _delta(self, index: int) -> float:
        """The level in the unaware Nature's game."""
        return float(self._state.search.levels[index][0]) / self._unseen

    def _unnarrowed(self, error: float) -> float:
        return (error - self._offset) / self._unseen

    def _guarantee(
        self, response: Response, weights: np.ndarray, bound: float, delta: float
    ) -> Guarantee:
        error, gap = narrowed(self._state.game, bound, float(weights.sum()), delta)
        return weighted_guarantee(self._state.game, response, weights, error, {PARITY: gap})

    def _open_levels(self) -> list[int]:
        tv = self._state.game.distribution.tv
        return [i for i in self._state.open_levels() if LEAST_LEVEL <= self._delta(i) <= tv]

    def _by_labels(
        self, budget: float, slack: float, pool: Executor, deadline: Deadline
    ) -> Iterator[int]:
        """Sweep the levels, far apart ones first. One is given up if a chord does as well."""
        state, weights = self._state, self.weights

        def race(index: int) -> tuple[labels.Sweep | None, int]:
            nearest = sorted(self._hard, key=lambda other: abs(other - index))[:2]
            hard = dict.fromkeys(label for other in nearest for label in self._hard[other])
            floor = max(self._unnarrowed(state.search.lower(index)), 0.0)
            ceiling = self._unnarrowed(state.upper(index) - min(slack / 4, state.width(index) / 10))
            return self._labels.race(self._delta(index), (floor, ceiling), [*hard], share, deadline)

        waiting = [index for index in spread_out(self._open_levels()) if index not in self._swept]
        while (waiting := list(filter(state.is_open, waiting))) and budget > 0:
            batch, waiting = waiting[:LEVELS_AT_ONCE], waiting[LEVELS_AT_ONCE:]
            share, found = budget / (len(batch) + min(len(waiting), LEVELS_AT_ONCE) / 2), []
            for index, (sweep, work) in zip(batch, list(pool.map(race, batch)), strict=True):
                if work <= share and not deadline.passed:
                    self._swept.add(index)
                if sweep:
                    self._hard[index], delta = sweep.hardest(), self._delta(index)
                    replies = sweep.certificate(len(self._laws))
                    response = PoolByLabels(delta, weights.tolist(), sweep.place, replies)
                    found.append(self._guarantee(response, weights, sweep.bound, delta))
                budget -= work
                yield work
            state.add(found)
            if deadline.passed:
                return

    def _by_cells(
        self, budget: float, slack: float, pool: Executor, deadline: Deadline
    ) -> Iterator[int]:
        """Work on the widest interval that can still be narrowed."""
        state, whole = self._state, self._whole
        weights, scale = whole / whole.max(), float(self.weights.max())  # a tree's units
        offset, trees = narrowed(state.game, 0.0, float(weights.sum()), 0.0)[0], self._trees
        balanced = self.balanced and self.balanced.less(self._saving, self.weights)

        def target(delta: float) -> float:
            """No cells can prove less than the patterns' lines."""
            return ((balanced.lines(delta).max() if balanced else 0.0) + slack) / scale

        def can_narrow(index: int) -> bool:
            delta = self._delta(index)
            is_loose = state.upper(index) / scale > offset + self._unseen * target(delta) + EXACT
            return is_loose and (delta not in trees or trees[delta].can_reach_below(target(delta)))

        if not any(map(can_narrow, self._open_levels())):
            return
        self._corners = self._corners or corners.Corners(self._laws, whole, self._saving, deadline)
        fitter = Fitter(self._corners, pool, deadline)
        # The frontier is convex and often follows the patterns' lines, so their kinks serve many.
        kinks = balanced.kinks() if balanced else []
        kinks = kinks if len(kinks) <= min(len(whole), len(self._open_levels()) // 2) else []
        while fitter.work < budget and (loose := list(filter(can_narrow, self._open_levels()))):
            delta, before = self._delta(max(loose, key=state.width)), fitter.work
            around = [k for k in kinks if k >= delta][:1] + [k for k in kinks if k < delta][-1:]
            if delta not in trees:
                delta = next((k for k in around if k not in trees and k >= LEAST_LEVEL), delta)
                nearest = min(trees, key=lambda other: abs(other - delta), default=None)
                aim = Aim(delta, 0.9, target(delta), slack / scale / 5)
                trees[delta] = Tree(fitter, aim, None if nearest is None else trees[nearest])
            tree = trees[delta]
            try:
                pause = min(fitter.work + WORK / 40, budget)
                while fitter.work < pause and tree.can_reach_below(target(delta)):
                    tree.refine(fitter, target(delta))
            finally:
                response = PoolByCells(delta, whole.tolist(), tree.aim.place, tree.certificate())
                state.add([self._guarantee(response, weights, tree.bound, delta)])
            yield fitter.work - before

"""Grows one tree for all of a game's levels, and draws lower bounds from its witnesses."""

import math
import os
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from frontier.base import progress
from frontier.base.threads import one_thread
from frontier.game.criteria import GROUP_CALIBRATION, PARITY, WORST_CALIBRATION
from frontier.solver.blocks import totals
from frontier.solver.bounds.crossing import natures
from frontier.solver.bounds.crossing.cases import Problem, error_weights
from frontier.solver.bounds.crossing.certificate import Crossing, StoredTree
from frontier.solver.bounds.crossing.clusters import clustered
from frontier.solver.bounds.crossing.tree import Tree
from frontier.solver.bounds.promises import guarantee
from frontier.solver.bracketing import Bracketing
from frontier.solver.climbing import spread_out
from frontier.solver.evidence import Line

MOST_LEVELS = 64  # the others get chords
MOST_LEAVES = 30_000
MOST_MOVES = 6  # for the plain sum, whose cheap moves are those of the middle ranks
HALVINGS = 12  # more than 2¹² contexts are put in that many blocks

# These are amounts of the tree's work.
PATIENCE = 3 * 10**6  # past this, the tolerance grows as the work's square root
FIRST_PAUSE = 250_000  # the search pauses for lower bounds here, and whenever its work has tripled
LINES_WORK = 700_000  # at each pause

# The bound may stop above its floor by the largest of these.
TOLERANCE = 1e-3  # times the constant forecast's cost, if that is above 1
ROUNDING_SHARE = 1 / 8  # of ρ: a coarse grid needs very many cells for less
SLACK_SHARE = 0.1  # of the width that no splitting can remove
LEAST_TOLERANCE = 1e-4  # in place of the first two, when a gap is asked for


class CrossingSearch:
    def __init__(self, state: Bracketing) -> None:
        self._state, game = state, state.game
        laws, objective = game.distribution.conditionals, game.rules.names[0]
        self._blocks = None
        if len(laws) > 2**HALVINGS:
            self._blocks = clustered(laws, HALVINGS, state.deadline)
            laws = totals(self._blocks, laws)
        spare = max(game.groups - MOST_MOVES, 0) if objective == GROUP_CALIBRATION else 0
        problem = Problem(
            laws=laws[laws.mean(axis=1) > 0],
            weights=error_weights(game),
            is_worst=objective == WORST_CALIBRATION,
            rho=game.rules.rounding,
            unused=math.ceil(spare / 2),
        )
        count = len(state.search.levels)
        self._indices = np.linspace(0, count - 1, min(count, MOST_LEVELS)).round().astype(int)
        levels = [state.search.levels[index].min(initial=1.0) for index in self._indices]
        self._tree = Tree(problem, np.array(levels))
        self._drawn: set[bytes] = set()

    def run(self, budget: float) -> None:
        """Work until the tree has done this much in all, and add what it has then proved."""
        state, tree = self._state, self._tree
        pause, done = max(FIRST_PAUSE, 3 * tree.work), 0.0
        with (
            one_thread(),
            ThreadPoolExecutor(os.cpu_count()) as pool,
            progress.task("Bounding by crossings", 1) as advance,
        ):
            while tree.work < budget and len(tree.leaves) < MOST_LEAVES:
                floors, goals = self._aims(budget)
                if state.deadline.passed or (tree.bounds <= goals).all():
                    break
                tree.refine(floors, goals, pool, state.deadline)
                if tree.work > pause:
                    self._raise_lower_bounds(pool, climbs=budget == math.inf)
                    pause = 3 * tree.work
                share = 1 - PATIENCE / (PATIENCE + tree.work)
                advance(share - done)
                done = share
            self._raise_lower_bounds(pool, climbs=budget == math.inf)
        self._promise()

    def _aims(self, budget: float) -> tuple[np.ndarray, np.ndarray]:
        """At each level, what the bound cannot get below, and where it may stop."""
        state, tree, problem = self._state, self._tree, self._tree.problem
        lower = np.array([state.search.lower(index) for index in self._indices])
        floors = np.maximum(lower, tree.attained)
        slack = SLACK_SHARE * (floors - lower)
        wanted = np.maximum(lower + state.goal.gap, state.goal.epsilon or 0.0)
        if budget < math.inf:
            tolerance = TOLERANCE * max(problem.constant_cost, 1.0)
            tolerance = max(tolerance, ROUNDING_SHARE * problem.rho * problem.weights.max())
            tolerance *= math.sqrt(max(tree.work / PATIENCE, 1.0))
            goals = np.maximum(wanted, floors + np.maximum(slack, tolerance))
        else:
            tolerance = max(state.goal.gap / 2, LEAST_TOLERANCE)
            is_in_reach = floors + LEAST_TOLERANCE < wanted
            goals = np.where(is_in_reach, wanted, floors + np.maximum(slack, tolerance))
        is_useful = [state.is_open(index) for index in self._indices]
        is_useful &= (tree.levels > 0) & (goals < [state.upper(index) for index in self._indices])
        return floors, np.where(is_useful, goals, math.inf)

    def _raise_lower_bounds(self, pool: Executor, *, climbs: bool) -> None:
        state, tree = self._state, self._tree
        levels = [
            level
            for level, index in enumerate(self._indices)
            if tree.levels[level] > 0
            and state.is_open(index)
            and tree.bounds[level] > state.search.lower(index) + state.goal.gap
        ]
        if state.deadline.passed or not (levels and tree.witnesses):
            return
        tree.sharpen(list(spread_out(levels))[:8], pool, state.deadline)
        self._draw_lines(levels)
        for index in self._indices[list(spread_out(levels))] if climbs else []:
            state.search.climb(index, state.search.lines[index])

    def _draw_lines(self, levels: list[int]) -> None:
        """From the best witness of each level, then the second best, while the work allows."""
        state, tree, game = self._state, self._tree, self._state.game
        allowed = max(LINES_WORK // (300 + game.masses.size * game.actions // 150), 3)
        ranked = {level: tree.best_witnesses(level)[:3] for level in spread_out(levels)}
        for witnesses in zip(*ranked.values(), strict=True):
            for level, witness in zip(ranked, witnesses, strict=True):
                lower = state.search.lower(self._indices[level])
                if witness.heights(tree.levels[level]) < lower + LEAST_TOLERANCE:
                    continue
                for direction in natures.directions(game, tree.problem, witness):
                    if allowed == 0 or state.deadline.passed:
                        return
                    if (key := direction.vector(game).round(2).tobytes()) not in self._drawn:
                        self._drawn.add(key)
                        state.search.offer(Line.of(game, direction, state.deadline))
                        allowed -= 1

    def _promise(self) -> None:
        """Replace the tree's earlier guarantees, so that a result stores only the last tree."""
        state, tree, game = self._state, self._tree, self._state.game
        stored = StoredTree.of(tree, self._blocks)
        state.guarantees = [g for g in state.guarantees if not isinstance(g.response, Crossing)]
        state.add(
            guarantee(game, Crossing(delta, stored), {game.rules.names[0]: bound, PARITY: delta})
            for delta, bound in zip(tree.levels.tolist(), tree.bounds, strict=True)
        )

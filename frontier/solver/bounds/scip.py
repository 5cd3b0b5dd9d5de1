"""Narrows the intervals that the fast bounds leave open, by SCIP on ever finer games."""

import math

import numpy as np

from frontier.base import progress
from frontier.game.game import Game
from frontier.solver.bilinear import Bilinear, Finding, depends_on_outcomes
from frontier.solver.bracketing import DEFAULT_GAP, Bracketing, Goal
from frontier.solver.coarsening import Coarsening, coarsenings
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import SLACK, Line
from frontier.solver.highs import OutOfTimeError

LEAST_ROOM = 1e-6  # between a response and a level, for a cap on the price


def applies(state: Bracketing) -> bool:
    return state.lacks_formula if state.asked.tighten is None else state.asked.tighten


def tighten(state: Bracketing) -> None:
    """Work on the widest level first, until all are settled, or time or the games run out."""
    if state.asked.tighten is None:
        state.goal = Goal(DEFAULT_GAP, state.asked.epsilon)
        state.deadline.enforce_allowance()
    stages, deadline = coarsenings(state.game), state.deadline
    stage_of = dict.fromkeys(state.open_levels(), 0)
    with progress.task("Tightening with SCIP", len(stage_of)) as advance:
        while waiting := [i for i in stage_of if state.is_open(i) and stage_of[i] < len(stages)]:
            for turn, index in enumerate(sorted(waiting, key=state.width, reverse=True)):
                if deadline.passed:
                    return
                if not state.is_open(index):
                    continue
                coarse = stages[stage_of[index]]
                is_last = coarse is stages[-1]
                share = deadline.share((len(waiting) - turn) * (1 if is_last else 2))
                try:
                    finished = _attempt(state, index, coarse, share)
                except OutOfTimeError:
                    finished = False
                if finished or not is_last:
                    stage_of[index] += 1
                advance(not state.is_open(index))


def _attempt(state: Bracketing, index: int, coarse: Coarsening, deadline: Deadline) -> bool:
    """Run SCIP at one level, and say whether this coarse game has no more to give."""
    game, search, goal = state.game, state.search, state.goal
    levels, gap = search.levels[index], 0.9 * goal.gap

    def learn(finding: Finding) -> bool:
        state.add([finding.guarantee] if finding.guarantee else [])
        for direction in finding.directions:
            line = Line.of(game, direction, search.deadline)
            search.offer(line)
            search.climb(index, line)
        return finding.finished

    def margin_at(epsilon: float) -> bool:
        program = Bilinear(game, coarse, levels)
        return learn(
            program.solve_margin(epsilon, state.guarantees, gap=gap / 2, deadline=deadline)
        )

    if _price_caps(state, index) is None:
        # An objective that never binds asks only whether the levels can be kept with room to spare.
        finished = margin_at(_objective_ceiling(game) + levels.max())
        if not finished or not state.is_open(index):
            return finished
    caps, lower = _price_caps(state, index), search.lower(index)
    if caps is None:
        return margin_at(lower + gap if goal.epsilon is None else goal.epsilon)
    floor, enough = lower, math.inf
    if goal.epsilon is not None:
        floor, enough = goal.epsilon, goal.epsilon + 1e-4
    elif not coarse.is_lossless:
        enough = state.upper(index)
    program = Bilinear(game, coarse, levels)
    return learn(
        program.solve(
            caps, state.guarantees, floor=floor, enough=enough, gap=gap, deadline=deadline
        )
    )


def _price_caps(state: Bracketing, index: int) -> np.ndarray | None:
    """Caps that lose nothing, or None if a price that multiplies q has none.

    If a response keeps the objective within M, and constraint k within its level less some
    room, then the price of k at the worst q is at most (M − lower) / room.
    """
    levels, lower = state.search.levels[index], state.search.lower(index)
    caps = np.full(len(levels), math.inf)
    for guarantee in state.guarantees:
        room = levels - guarantee.bounds[1:]
        if (room >= -SLACK).all() and guarantee.bounds[0] < math.inf:
            cap = max(guarantee.bounds[0] - lower, 0.0) / np.maximum(room, LEAST_ROOM)
            caps = np.minimum(caps, np.where(room > LEAST_ROOM, cap, math.inf))
    return None if np.isinf(caps[depends_on_outcomes(state.game)]).any() else caps


def _objective_ceiling(game: Game) -> float:
    """No violation exceeds the mean of Σ|m|, as every polytope lies in the cube."""
    sizes = abs(game.table[:, game.payoffs.slices[0]]).sum(axis=1).reshape(game.payoffs.shape)
    return float((game.masses * sizes.max(axis=(2, 3))[game.kinds]).sum())

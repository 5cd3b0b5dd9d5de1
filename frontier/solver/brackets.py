"""Brackets the frontier at each level, by running the methods in their order."""

from collections.abc import Sequence

import numpy as np

from frontier.base import progress
from frontier.game.game import Game
from frontier.solver.bracketing import Bracket, Bracketing, Goal
from frontier.solver.deadline import Deadline
from frontier.solver.methods import FIRST, TIGHTENING, Method
from frontier.solver.reduction import Reduction, reductions_of


def bracket(
    games: Sequence[Game], levels: Sequence[np.ndarray], goal: Goal, deadline: Deadline
) -> list[list[Bracket]]:
    """Bound each game's ε* at each row of levels, which should be distinct and in order."""
    reductions = [reductions_of(game, levels) for game in games]
    parts = [(part.game, part.levels) for of_game in reductions for part in of_game]
    found = _bracket(parts, goal, deadline)

    def restored(of_game: list[Reduction]) -> list[Bracket]:
        placed = {i: ends for part in of_game for i, ends in part.restored(found[part.game])}
        return [placed[index] for index in range(len(levels))]

    return list(map(restored, reductions))


def _bracket(
    games: Sequence[tuple[Game, list[np.ndarray]]], goal: Goal, deadline: Deadline
) -> dict[Game, list[Bracket]]:
    found, waiting = {}, []
    # A Nature with no choice is quick, so it goes first and leaves its time to the others.
    for done, (game, levels) in enumerate(sorted(games, key=lambda g: not g[0].nature.is_fixed)):
        share = deadline if game.nature.is_fixed else deadline.share(len(games) - done)
        state = Bracketing(game, levels, goal, share)
        _run(FIRST, state, f"Solving for the {game.rules.nature.label} Nature")
        if share.passed:
            state.unsearched.update(state.open_levels())
        if goal != Goal():  # the caller set her own
            state.goal = goal
        if state.open_levels() and not game.nature.is_fixed:
            waiting.append(state)
        else:
            found[game] = state.brackets()
    for done, state in enumerate(waiting):
        state.search.deadline = deadline.share(len(waiting) - done)
        try:
            _run(TIGHTENING, state, f"Tightening the {state.game.rules.nature.label} frontier")
        except KeyboardInterrupt:
            state.deadline.interrupt()
        found[state.game] = state.brackets()
    return found


def bracket_at(game: Game, delta: float | None, goal: Goal, deadline: Deadline) -> Bracket:
    return bracket([game], [game.rules.levels(delta)], goal, deadline)[0][0]


def _run(methods: Sequence[Method], state: Bracketing, description: str) -> None:
    with progress.task(description, len(methods)) as advance:
        for method in methods:
            if method.applies(state):
                state.add(method.run(state) or ())
            advance(1)

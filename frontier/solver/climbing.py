"""Spends the search's budget on the levels that are open."""

import math
from collections.abc import Iterator

from frontier.base.tolerances import EXACT
from frontier.game.criteria import GROUP_CALIBRATION
from frontier.game.game import Game
from frontier.solver import seeds
from frontier.solver.bracketing import Bracketing
from frontier.solver.deadline import Deadline
from frontier.solver.evidence import Line
from frontier.solver.search import Search

CLIMBING_WORK = 2 * 10**8  # a few seconds; counted in pivots, so that results repeat exactly
MOST_STARTS = 12


def has_two_groups_and_a_signal(state: Bracketing) -> bool:
    game = state.game
    is_pair = game.groups == 2 and game.rules.built_in_names[0] == GROUP_CALIBRATION
    return is_pair and game.nature.cells > 1 and not game.nature.cells_are_atoms


def set_groups_apart(state: Bracketing) -> None:
    """These few lines come within a grid step of the frontier, unless the signal is lopsided."""
    for direction in seeds.apart(state.game):
        if state.deadline.passed or max(map(state.width, range(len(state.mixtures)))) <= EXACT:
            return
        state.search.offer(Line.of(state.game, direction, state.deadline))


def draw_seeds(state: Bracketing) -> None:
    """Draw the seeds' lines, until every level is exact."""
    search = state.search
    search.draw_seed_lines(
        lambda: max(map(state.width, range(len(search.levels)))) <= state.goal.gap
    )


def climb(state: Bracketing) -> None:
    """Climb at each open level in turn, from start after start."""
    search = state.search
    limit = search.work + CLIMBING_WORK
    # With two groups and a signal, a climb within one grid step costs far more than it gains.
    near = 2 * state.game.rules.rounding + EXACT if has_two_groups_and_a_signal(state) else 0.0
    levels = [index for index in state.open_levels() if state.width(index) > near]
    starts = {index: search.starts(index) for index in spread_out(levels)}
    for _ in range(MOST_STARTS):
        for index, lines in starts.items():
            if search.work > limit or state.deadline.passed:
                return
            if state.is_open(index):
                start = next(lines)
                if state.upper(index) == math.inf and len(search.levels[index]):
                    search.climb(index, start, excess_only=True)
                search.climb(index, start)


def spread_out(indices: list[int]) -> Iterator[int]:
    """The ends first, then the middles: a line found at one level often serves its neighbours."""
    inner = range(1, len(indices) - 1)
    order = sorted(inner, key=lambda position: -(position & -position))
    yield from dict.fromkeys(indices[:1] + indices[-1:] + [indices[position] for position in order])


def loose_level(game: Game) -> float:
    """A level that no way of playing exceeds."""
    return 4 * game.groups * float(abs(game.table).sum(axis=1).max()) + 1


def last_binding_level(game: Game, deadline: Deadline) -> float:
    """The level past which the search finds the main constraint to cost nothing.

    The frontier is convex, so Newton's method on its lines reaches that level from below.
    """
    search = Search(game, deadline)

    def settle(delta: float) -> int:
        index = search.add_level(game.rules.levels(delta))
        if index == 0 and not game.nature.is_fixed:
            search.draw_seed_lines(lambda: False)
        starts = search.starts(index)
        for _ in range(1 if game.nature.is_fixed else MOST_STARTS // 2):
            search.climb(index, next(starts))
        return index

    free = settle(loose_level(game))
    delta = 0.0
    for _ in range(20):
        index = settle(delta)
        line, levels = search.lines[index], search.levels[index]
        if search.lower(index) <= search.lower(free) + EXACT or not line.direction.prices[0]:
            break
        target = search.lower(free) if line.weighs_objective else 0.0
        delta += (line.height(levels) - target) / line.direction.prices[0]
    return delta

"""The stage game of one context, which serves both the solver and the learner.

    min over p in the simplex of  Σ_j max_v games[j, v]·p

Here j runs over the cells that Nature sees, and v over its extreme choices in a cell. With v₀
its best reply to the best pure action, the LP is

    min  Σ_j (games[j, v₀]·p + z_j)   subject to  (games[j, v] − games[j, v₀])·p ≤ z_j,  z ≥ 0,

so the pure action is a feasible start for a dense simplex. Nature's weights on its choices are
the reduced costs of the slacks, and of z_j for v₀.
"""

from typing import NamedTuple

import numpy as np

from frontier.base.compiled import plain
from frontier.base.errors import SolverError

PIVOT_TOLERANCE = 1e-9
COST_TOLERANCE = 1e-12


class Stage(NamedTuple):
    """A stage game, its solution, and the room to find it."""

    games: np.ndarray  # (cells, choices, actions)
    player: np.ndarray  # (actions,): the optimal p
    nature: np.ndarray  # (cells, choices): the optimal weights
    tableau: np.ndarray  # the last row is the objective, the last column the right-hand side
    # Variables are numbered: the actions, then one for each (cell, choice).
    basic: np.ndarray
    nonbasic: np.ndarray


def new_stage(cells: int, choices: int, actions: int) -> Stage:
    rows, columns = cells * (choices - 1) + 1, actions + cells
    return Stage(
        games=np.zeros((cells, choices, actions)),
        player=np.zeros(actions),
        nature=np.zeros((cells, choices)),
        tableau=np.zeros((rows + 1, columns + 1)),
        basic=np.zeros(rows, dtype=np.int64),
        nonbasic=np.zeros(columns, dtype=np.int64),
    )


@plain
def fill_stage(
    costs: np.ndarray,
    group_weights: np.ndarray,
    signal: np.ndarray,
    limits: np.ndarray,
    games: np.ndarray,
) -> None:
    """Weigh costs[s, y, a] into the games of a context where Nature has this signal and limits."""
    groups, outcomes, actions = costs.shape
    for cell in range(len(games)):
        for choice in range(outcomes):
            game = games[cell, choice]
            for a in range(actions):
                game[a] = 0.0
        for s in range(groups):
            weight = group_weights[s] * signal[s, cell]
            if weight == 0.0:
                continue
            for choice in range(outcomes):
                game = games[cell, choice]
                if outcomes == 2:
                    at_one = weight * limits[cell, choice]
                    at_zero = weight - at_one
                    if_zero, if_one = costs[s, 0], costs[s, 1]
                    for a in range(actions):
                        game[a] += at_zero * if_zero[a] + at_one * if_one[a]
                else:
                    for a in range(actions):
                        game[a] += weight * costs[s, choice, a]


@plain
def first_least(values: np.ndarray, count: int) -> int:
    # Two passes, because a bare minimum vectorises and an argmin does not.
    least = values[0]
    for index in range(count):
        least = values[index] if values[index] < least else least
    for index in range(count):
        if values[index] <= least:
            return index
    return 0


@plain
def _best_pure_action(games: np.ndarray, worst: np.ndarray, totals: np.ndarray) -> int:
    cells, choices, actions = games.shape
    for a in range(actions):
        totals[a] = 0.0
    for cell in range(cells):
        for a in range(actions):
            worst[a] = games[cell, 0, a]
        for choice in range(1, choices):
            game = games[cell, choice]
            for a in range(actions):
                worst[a] = game[a] if game[a] > worst[a] else worst[a]
        for a in range(actions):
            totals[a] += worst[a]
    return first_least(totals, actions)


@plain
def _start(stage: Stage, start: int) -> float:
    """Write the tableau at a pure action, and return the scale of the game.

    Each cell's rows are divided by the cell's own scale, so that the pivot tolerance means the
    same for a group of tiny mass as for a large one.
    """
    games, tableau = stage.games, stage.tableau
    cells, choices, actions = games.shape
    objective, simplex = tableau[-1], tableau[-2]
    last = actions + cells
    for column in range(last + 1):
        objective[column] = 0.0
        simplex[column] = 1.0 if column < actions or column == last else 0.0
    simplex[start] = 0.0
    for a in range(actions):
        stage.nonbasic[a] = a
    stage.basic[-1] = start
    row, scale = 0, 0.0
    for cell in range(cells):
        reply, size = 0, 1e-290
        for choice in range(choices):
            game = games[cell, choice]
            if game[start] > games[cell, reply, start]:
                reply = choice
            for a in range(actions):
                size = abs(game[a]) if abs(game[a]) > size else size
        base, shrink = games[cell, reply], 1.0 / size
        base_at_start = base[start]
        for a in range(actions):
            objective[a] += base[a] - base_at_start
        objective[actions + cell] = size
        stage.nonbasic[actions + cell] = actions + cell * choices + reply
        scale += size
        for choice in range(choices):
            if choice != reply:
                game, line = games[cell, choice], tableau[row]
                slack = base_at_start - game[start]
                for a in range(actions):
                    line[a] = (game[a] - base[a] + slack) * shrink
                for other in range(cells):
                    line[actions + other] = -1.0 if other == cell else 0.0
                line[start] = 0.0  # the starting action is basic, so its column stays empty
                line[last] = slack * shrink
                stage.basic[row] = actions + cell * choices + choice
                row += 1
    return scale


@plain
def _leaving_row(stage: Stage, column: int, by_number: bool) -> int:
    """The ratio test. Ties go to the larger pivot, or to the lower number under Bland's rule."""
    tableau = stage.tableau
    leaving, least = -1, 0.0
    for row in range(len(stage.basic)):
        entry = tableau[row, column]
        if entry > PIVOT_TOLERANCE:
            ratio = max(tableau[row, -1], 0.0) / entry
            if leaving < 0 or ratio < least - 1e-13:
                leaving, least = row, ratio
            elif ratio <= least + 1e-13 and (
                stage.basic[row] < stage.basic[leaving]
                if by_number
                else entry > tableau[leaving, column]
            ):
                leaving = row
    return leaving


@plain
def _pivot(tableau: np.ndarray, row: int, column: int) -> None:
    line = tableau[row]
    inverse = 1.0 / line[column]
    line[column] = 1.0
    for index in range(len(line)):
        line[index] *= inverse
    for other in range(len(tableau)):
        factor = tableau[other, column]
        if other != row and factor != 0.0:
            changed = tableau[other]
            for index in range(len(line)):
                changed[index] -= factor * line[index]
            changed[column] = -factor * inverse


@plain
def solve_stage(stage: Stage) -> None:
    """Solve `stage.games`, and leave the Player's optimal strategy in `stage.player`."""
    tableau, basic, nonbasic = stage.tableau, stage.basic, stage.nonbasic
    actions, objective = len(stage.player), tableau[-1]
    start = _best_pure_action(stage.games, tableau[0], objective)
    tolerance = COST_TOLERANCE * _start(stage, start)
    patience = 20 * len(basic) + 50
    for pivots in range(200 * patience):
        column = first_least(objective, len(nonbasic))
        if objective[column] >= -tolerance:
            break
        if pivots > patience:  # Bland's rule cannot cycle
            for other in range(len(nonbasic)):
                if objective[other] < -tolerance and nonbasic[other] < nonbasic[column]:
                    column = other
        row = _leaving_row(stage, column, pivots > patience)
        if row < 0:  # the game is bounded, so this reduced cost is rounding error
            objective[column] = 0.0
        else:
            _pivot(tableau, row, column)
            basic[row], nonbasic[column] = nonbasic[column], basic[row]
    else:
        raise SolverError("The simplex did not finish a stage game.")

    for a in range(actions):
        stage.player[a] = 0.0
    for row in range(len(basic)):
        if basic[row] < actions:
            stage.player[basic[row]] = max(tableau[row, -1], 0.0)


@plain
def read_nature(stage: Stage) -> None:
    """Fill `stage.nature` from the duals of the game just solved."""
    cells, choices, actions = stage.games.shape
    for cell in range(cells):
        for choice in range(choices):
            stage.nature[cell, choice] = 0.0
    for column in range(len(stage.nonbasic)):
        if stage.nonbasic[column] >= actions:
            cell, choice = divmod(stage.nonbasic[column] - actions, choices)
            stage.nature[cell, choice] += max(stage.tableau[-1, column], 0.0)
    for cell in range(cells):
        total = 0.0
        for choice in range(choices):
            total += stage.nature[cell, choice]
        for choice in range(choices):
            stage.nature[cell, choice] = (
                stage.nature[cell, choice] / total if total else 1 / choices
            )

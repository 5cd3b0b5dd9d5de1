"""The stage game of the learner's direction, at one context.

    min over p in the simplex of  c·p + Σ_g max(0, max_v D[g, v]·p)

Here c is each action's cost when Nature makes its first choice in every cell g, and D[g, v] is the
change that its choice v makes there. As an LP,

    min c·p + Σ_g z_g   subject to   D[g, v]·p − z_g + slack[g, v] = 0,  Σ p = 1.

It has few rows and many actions, and only p is wanted. So where game/stage.py rewrites a tableau,
this keeps the basis's inverse, and a pivot reads the actions once.
"""

import numpy as np

from frontier.base.compiled import kernel
from frontier.base.limits import MAX_ACTIONS
from frontier.game.criteria import EVERY, OWN, RIVALS
from frontier.game.stage import COST_TOLERANCE, PIVOT_TOLERANCE
from frontier.learning.arrays import (
    ACTIONS,
    BASE,
    BASIS,
    BLANK,
    CHANCES,
    CHANGES,
    FORM,
    POSTERIOR,
    PRICES,
    SIZES,
    SUPPORT,
    SUPPORTED,
    TERM_START,
    TOTALS,
    WORST,
    signed,
)

# `inverse` has a row for each constraint, then Σ p = 1, then Nature's weights and minus the value.
# Its columns are those of the constraints, the basic variables' values, and these three:
ENTERING = -3  # the entering variable's column
UNIT = -2  # of the row's basic variable, so that tolerances suit a cell of tiny mass too
SIZE = -1  # of the row's cell: its largest |D|
# Variables are numbered: the actions, each row's slack, and each cell's z.

_ACTION, _LARGEST = 2 ** MAX_ACTIONS.bit_length() - 1, 2**63 - 1


@kernel
def fill_game(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    limits: np.ndarray,
    signal: np.ndarray,
    games: np.ndarray,
    x: int,
    kind: int,
) -> None:
    """Set c and D from PRICES and POSTERIOR."""
    _, terms, atoms, outcomes, actions = weights.shape
    own = min(x, len(limits) - 1)
    for a in range(actions):
        games[BASE, a] = games[BLANK, a]
    for row in range(CHANGES, len(games)):
        for a in range(actions):
            games[row, a] = 0.0
    for s in range(atoms):
        for cell in range(signal.shape[1]):
            mass = book[POSTERIOR, s] * signal[s, cell]
            for y in range(1, outcomes if mass > 0.0 else 0):
                row = CHANGES + cell * (outcomes - 1) + y - 1
                kept = mass if y == 1 else 0.0
                least = mass * limits[own, cell, 0]
                span = mass * limits[own, cell, 1] - least
                for term in range(terms):
                    form, start = layout[FORM, term], signed(layout[TERM_START, term * atoms + s])
                    if form == OWN:
                        for a in range(actions):
                            at_first = book[PRICES, start + a] * weights[kind, term, s, 0, a]
                            rise = book[PRICES, start + a] * weights[kind, term, s, y, a] - at_first
                            games[BASE, a] += kept * at_first + least * rise
                            games[row, a] += span * rise
                    elif form == RIVALS:  # the same for every action, so it matters to Nature alone
                        rise = 0.0
                        for b in range(actions):
                            gain = weights[kind, term, s, y, b] - weights[kind, term, s, 0, b]
                            rise += book[PRICES, start + b] * gain
                        for a in range(actions):
                            games[row, a] += span * rise
                    else:
                        price = book[PRICES, start]
                        for b in range(1, signed(layout[SIZES, ACTIONS]) if form == EVERY else 0):
                            price += book[PRICES, start + b]
                        for a in range(actions if price != 0.0 else 0):
                            at_first = weights[kind, term, s, 0, a]
                            rise = weights[kind, term, s, y, a] - at_first
                            games[BASE, a] += price * kept * at_first + price * least * rise
                            games[row, a] += price * span * rise


@kernel
def _bits(value: float) -> int:
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


@kernel
def _ranked(cost: float, action: int) -> int:
    """An integer that sorts as the cost does, and holds the action in place of its last digits.

    The least of integers vectorises, and that of floats does not. It also names its own action.
    """
    bits = _bits(cost)
    return (bits ^ (bits >> 63 & _LARGEST)) & ~_ACTION | action


@kernel
def _best_pure_action(games: np.ndarray, inverse: np.ndarray, choices: int) -> int:
    """It also measures each cell. `choices` counts those of a cell's but the first."""
    actions, least = games.shape[1], _LARGEST
    for first in range(CHANGES, len(games), choices):
        worst, size, least = first, _bits(1e-290), _LARGEST
        for row in range(first + 1, first + choices):
            for a in range(actions):
                size = max(size, _bits(abs(games[row, a])), _bits(abs(games[worst, a])))
                games[WORST, a] = max(games[worst, a], games[row, a])
            worst = WORST
        if first == CHANGES:  # two loops, since one that may read the row it writes stays scalar
            for a in range(actions):
                change = games[worst, a]
                games[TOTALS, a] = total = games[BASE, a] + max(change, 0.0)
                size, least = max(size, _bits(abs(change))), min(least, _ranked(total, a))
        else:
            for a in range(actions):
                change = games[worst, a]
                games[TOTALS, a] = total = games[TOTALS, a] + max(change, 0.0)
                size, least = max(size, _bits(abs(change))), min(least, _ranked(total, a))
        for row in range(first, first + choices):
            inverse[row - CHANGES, SIZE] = np.int64(size).view(np.float64)
    return least & _ACTION


@kernel
def _start(
    layout: np.ndarray, games: np.ndarray, inverse: np.ndarray, choices: int, action: int
) -> float:
    """Write the basis of a pure action, and return the scale of the game."""
    rows, actions = len(games) - CHANGES, games.shape[1]
    for row in range(rows + 2):
        for column in range(rows + 1):
            inverse[row, column] = 1.0 if row == column else 0.0
    layout[BASIS, rows], inverse[rows, UNIT] = action, 1.0
    inverse[rows + 1, rows], scale = -games[BASE, action], abs(games[BASE, action])
    for cell in range(rows // choices):
        first, reply, gain = cell * choices, -1, 0.0
        for row in range(first, first + choices):
            if games[CHANGES + row, action] > gain:
                reply, gain = row, games[CHANGES + row, action]
        for row in range(first, first + choices):
            layout[BASIS, row], inverse[row, UNIT] = actions + row, inverse[row, SIZE]
            inverse[row, rows] = gain - games[CHANGES + row, action]
            if reply >= 0:
                inverse[row, reply] = -1.0
        if reply >= 0:
            layout[BASIS, reply], inverse[reply, rows] = actions + rows + cell, gain
            inverse[rows + 1, reply] = 1.0
            inverse[rows + 1, rows] -= gain
        scale += inverse[first, SIZE]
    return scale


@kernel
def _entering(
    games: np.ndarray, inverse: np.ndarray, choices: int, tolerance: float, by_number: bool
) -> int:
    """The variable that lowers the cost fastest, or under Bland's rule the first that does."""
    rows, actions = len(games) - CHANGES, games.shape[1]
    other, value, least = min(1, rows - 1), -inverse[-1, rows], _LARGEST
    weight, next_weight = inverse[-1, 0], inverse[-1, other] * other
    for a in range(actions):  # two rows at once, which are all that two groups have
        change = weight * games[CHANGES, a] + next_weight * games[CHANGES + other, a]
        games[TOTALS, a] = cost = games[BASE, a] + change - value
        least = min(least, _ranked(cost, a))
    for row in range(2, rows):
        weight = inverse[-1, row]
        if weight != 0.0:
            least = _LARGEST
            for a in range(actions):
                games[TOTALS, a] = cost = games[TOTALS, a] + weight * games[CHANGES + row, a]
                least = min(least, _ranked(cost, a))
    entering, steepest = -1, -tolerance
    if games[TOTALS, least & _ACTION] < steepest:
        entering, steepest = least & _ACTION, games[TOTALS, least & _ACTION]
        for a in range(actions if by_number else 0):
            if games[TOTALS, a] < -tolerance:
                return a
    for row in range(rows):
        if inverse[-1, row] * inverse[row, SIZE] < steepest and not (by_number and entering >= 0):
            entering, steepest = actions + row, inverse[-1, row] * inverse[row, SIZE]
    for cell in range(rows // choices):
        rest, size = 1.0, inverse[cell * choices, SIZE]
        for row in range(cell * choices, (cell + 1) * choices):
            rest -= inverse[-1, row]
        if rest * size < steepest and not (by_number and entering >= 0):
            entering, steepest = actions + rows + cell, rest * size
    return entering


@kernel
def _pivot(
    layout: np.ndarray,
    games: np.ndarray,
    inverse: np.ndarray,
    choices: int,
    entering: int,
    by_number: bool,
) -> bool:
    """Bring a variable into the basis. False if no row can leave, so its gain was rounding."""
    rows, actions = len(games) - CHANGES, games.shape[1]
    is_action, is_slack = entering < actions, actions <= entering < actions + rows
    first = 0 if is_action else entering - actions
    first = first if first < rows else (first - rows) * choices
    unit = 1.0 if is_action else inverse[first, SIZE]
    for row in range(rows + 2):
        if is_action:
            entry = inverse[row, rows] + (games[BASE, entering] if row > rows else 0.0)
            for column in range(rows):
                entry += inverse[row, column] * games[CHANGES + column, entering]
        elif is_slack:
            entry = inverse[row, first]
        else:
            entry = 1.0 if row > rows else 0.0
            for column in range(first, first + choices):
                entry -= inverse[row, column]
        inverse[row, ENTERING] = entry
    leaving, least, largest = -1, 0.0, 0.0
    for row in range(rows + 1):  # ties go to the larger pivot, or under Bland's rule to the first
        entry = inverse[row, ENTERING] * unit
        if entry > PIVOT_TOLERANCE * inverse[row, UNIT]:
            ratio, size = max(inverse[row, rows], 0.0) / entry, entry / inverse[row, UNIT]
            wins = layout[BASIS, row] < layout[BASIS, leaving] if by_number else size > largest
            if leaving < 0 or ratio < least - 1e-13 or (ratio <= least + 1e-13 and wins):
                leaving, least, largest = row, ratio, size
    if leaving >= 0:
        shrink = 1.0 / inverse[leaving, ENTERING]
        for column in range(rows + 1):
            inverse[leaving, column] *= shrink
        for row in range(rows + 2):
            factor = inverse[row, ENTERING]
            for column in range(rows + 1 if row != leaving and factor != 0.0 else 0):
                inverse[row, column] -= factor * inverse[leaving, column]
        layout[BASIS, leaving], inverse[leaving, UNIT] = entering, unit
    return leaving >= 0


@kernel
def solve_game(
    book: np.ndarray, layout: np.ndarray, games: np.ndarray, inverse: np.ndarray, choices: int
) -> bool:
    """Put the optimal p in SUPPORT and CHANCES. False if the simplex did not finish."""
    rows, actions = len(games) - CHANGES, games.shape[1]
    start = _best_pure_action(games, inverse, choices)
    tolerance = COST_TOLERANCE * _start(layout, games, inverse, choices, start)
    patience, is_solved = 20 * rows + 70, False
    for pivots in range(200 * patience):
        by_number = pivots > patience  # Bland's rule cannot cycle
        entering = _entering(games, inverse, choices, tolerance, by_number)
        if entering < 0:
            is_solved = True
            break
        if not _pivot(layout, games, inverse, choices, entering, by_number):
            tolerance *= 2
    count = 0
    for row in range(rows + 1):
        action, chance = layout[BASIS, row], inverse[row, rows]
        if action < actions and chance > 0.0:
            at = count
            while at > 0 and layout[SUPPORT, at - 1] > action:
                layout[SUPPORT, at], book[CHANCES, at] = (
                    layout[SUPPORT, at - 1],
                    book[CHANCES, at - 1],
                )
                at -= 1
            layout[SUPPORT, at], book[CHANCES, at] = action, chance
            count += 1
    layout[SIZES, SUPPORTED] = count
    return is_solved

"""The adversaries that reply in each round to the forecaster's chances p of each action.

Each knows the context and the signal's value, and so P(s | x, g), but not the atom itself.
"""

import numpy as np

from frontier.base.compiled import kernel
from frontier.learning.arrays import (
    CHANCES,
    CHANGES,
    CLOCK,
    CONCERN,
    CRITERIA,
    KIND,
    LEVELS,
    POSTERIOR,
    PRICES,
    SIZES,
    SUMS,
    SUPPORT,
    SUPPORTED,
    TRIAL,
    WEIGHT,
    signed,
)
from frontier.learning.borrowing import borrowed
from frontier.learning.draws import Draws
from frontier.learning.projection import set_prices, violation
from frontier.learning.rounds import FAILED, add_payoff, choose, record
from frontier.learning.steering import fill_game

GREEDY, LOOKAHEAD = 1, 2  # ways of choosing; with both, the second breaks the first's ties
UNDECIDED = -1  # by every way, and then the drawn outcome stands
SLACK_WEIGHT = 1e-3  # of a criterion within its level, beside one that is beyond it


@kernel
def _greedy_choice(
    book: np.ndarray, layout: np.ndarray, games: np.ndarray, first: int, choices: int
) -> int:
    """The choice that most raises ⟨λ, m⟩, in the cell whose changes start at this row."""
    best, highest, lowest, size = 0, 0.0, 0.0, 0.0
    for choice in range(1, choices):
        gain = 0.0
        for at in range(signed(layout[SIZES, SUPPORTED])):
            change = book[CHANCES, at] * games[first + choice - 1, layout[SUPPORT, at]]
            gain, size = gain + change, size + abs(change)
        best = choice if gain > highest else best
        highest, lowest = max(highest, gain), min(lowest, gain)
    return best if highest - lowest > 1e-9 * size else UNDECIDED


@kernel
def _lookahead_choice(
    book: np.ndarray, layout: np.ndarray, weights: np.ndarray, signal: np.ndarray, kind: int, g: int
) -> int:
    """The outcome that leaves the largest expected violations after this round."""
    criteria = signed(layout[SIZES, CRITERIA])
    for criterion in range(criteria):
        is_beyond = violation(book, layout, SUMS, criterion) >= book[LEVELS, criterion]
        book[CONCERN, criterion] = 1.0 if is_beyond else SLACK_WEIGHT
    best, highest, lowest = 0, -1.0, 1e300
    for y in range(weights.shape[3]):
        expected = 0.0
        for s in range(len(signal)):
            mass = book[POSTERIOR, s] * signal[s, g]
            for at in range(signed(layout[SIZES, SUPPORTED]) if mass > 0.0 else 0):
                for j in range(book.shape[1]):
                    book[TRIAL, j] = book[SUMS, j]
                a, weight = signed(layout[SUPPORT, at]), book[CLOCK, WEIGHT]
                add_payoff(book, layout, weights, TRIAL, kind, s, y, a, weight)
                for criterion in range(criteria):
                    chance = mass * book[CHANCES, at] * book[CONCERN, criterion]
                    expected += chance * violation(book, layout, TRIAL, criterion)
        best = y if expected > highest else best
        highest, lowest = max(highest, expected), min(lowest, expected)
    return best if highest - lowest > 1e-14 * highest else UNDECIDED


@kernel
def reply(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    limits: np.ndarray,
    signal: np.ndarray,
    games: np.ndarray,
    masses: np.ndarray,
    ways: int,
    x: int,
    cell: int,
    drawn: float,
    uniform: float,
) -> float:
    """The outcome in a cell of context x, against the p and the PRICES of this round's choice."""
    outcomes, kind, choice = weights.shape[3], int(tallies[x, KIND]), UNDECIDED
    for s in range(len(signal)):
        book[POSTERIOR, s] = masses[x, s]
    if ways & GREEDY:
        priced = 0
        for j in range(book.shape[1]):
            priced += book[PRICES, j] != 0.0
        if not priced:  # inside the target all replies tie, so it pushes outwards
            set_prices(book, layout, True)
        fill_game(book, layout, weights, limits, signal, games, x, kind)
        choice = _greedy_choice(book, layout, games, CHANGES + cell * (outcomes - 1), outcomes)
    if ways & LOOKAHEAD and choice == UNDECIDED:
        choice = _lookahead_choice(book, layout, weights, signal, kind, cell)
    if choice == UNDECIDED:
        return drawn
    if outcomes > 2:
        return float(choice)
    return 1.0 if uniform < limits[min(x, len(limits) - 1), cell, choice] else 0.0


@kernel
def play_attack(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    limits: np.ndarray,
    signal: np.ndarray,
    games: np.ndarray,
    inverse: np.ndarray,
    masses: np.ndarray,
    ways: int,
    steers: bool,
    wish: float,
    draws: Draws,
) -> bool:
    """Apart from `play`, so that the usual simulation does not wait for the attacks to compile."""
    book, layout, weights = borrowed(book), borrowed(layout), borrowed(weights)
    tallies, limits, signal = borrowed(tallies), borrowed(limits), borrowed(signal)
    games, inverse, masses = borrowed(games), borrowed(inverse), borrowed(masses)
    contexts, atoms, cells, outcomes, for_actions, for_outcomes = draws
    for t in range(len(contexts)):
        x, cell, drawn, uniform = contexts[t], cells[t], outcomes[t], for_actions[t]
        a = choose(
            book, layout, weights, tallies, limits, signal, games, inverse, x, wish, steers, uniform
        )
        if a == FAILED:
            return False
        coin = for_outcomes[t]
        y = reply(
            book,
            layout,
            weights,
            tallies,
            limits,
            signal,
            games,
            masses,
            ways,
            x,
            cell,
            drawn,
            coin,
        )
        record(book, layout, weights, tallies, x, atoms[t], a, y)
    return True

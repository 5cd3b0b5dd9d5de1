"""One round of the Blackwell strategy. The live learner and the compiled loops both call these."""

import numpy as np

from frontier.base.compiled import kernel
from frontier.base.errors import SolverError
from frontier.game.criteria import EVERY, OWN, SINGLE
from frontier.learning.arrays import (
    ACTIONS,
    ARRIVALS,
    ATOM_GROUPS,
    BY_KNOWN_SHARES,
    CHANCES,
    CLOCK,
    COUNTS,
    EVERYONE,
    FAMILIES,
    FORECASTS,
    FORM,
    GROUPS,
    GROWTH,
    KIND,
    KNOWN,
    KNOWN_SHARES,
    ORDER,
    OUTCOME_SUM,
    OUTCOME_VALUES,
    OVERALL_COUNTS,
    OVERALL_SUMS,
    POSTERIOR,
    ROUNDS,
    SIZES,
    STEERED,
    SUMS,
    SUPPORT,
    SUPPORTED,
    TERM_START,
    VISITS,
    WEIGHT,
    signed,
)
from frontier.learning.borrowing import borrowed
from frontier.learning.projection import set_prices
from frontier.learning.steering import fill_game, solve_game

NO_SUGGESTION = -1.0
FAILED = -1  # in place of an action, so that no round carries the code to raise an error


def unfinished() -> SolverError:
    return SolverError("The simplex did not finish a stage game.")


@kernel
def _set_posterior(book: np.ndarray, layout: np.ndarray, tallies: np.ndarray, x: int) -> None:
    """Q's P(s|x), moved by Bayes' rule to the shares that have come; or else the counts at x."""
    is_known = x < layout[SIZES, KNOWN]
    is_moved = is_known and not layout[SIZES, BY_KNOWN_SHARES]
    for s in range(tallies.shape[1] - 3):
        weight = tallies[x, s] if is_known or tallies[x, VISITS] > 0.0 else 1.0
        if is_moved:
            weight *= book[ARRIVALS, s] / book[KNOWN_SHARES, s]
        book[POSTERIOR, s] = weight


@kernel
def _follow(book: np.ndarray, layout: np.ndarray, actions: int, forecast: float) -> None:
    """Let p be the action nearest a forecast; of two as near, the first."""
    above, top = 0, actions - 1
    while above < top:
        middle = (above + top) >> 1
        above, top = (middle + 1, top) if book[FORECASTS, middle] < forecast else (above, middle)
    below = max(above - 1, 0)
    down, up = abs(book[FORECASTS, below] - forecast), abs(book[FORECASTS, above] - forecast)
    lower, upper = layout[ORDER, below], layout[ORDER, above]
    layout[SUPPORT, 0] = lower if down < up or (down == up and lower < upper) else upper
    book[CHANCES, 0], layout[SIZES, SUPPORTED] = 1.0, 1


@kernel
def draw_action(book: np.ndarray, layout: np.ndarray, uniform: float) -> int:
    at = 0
    while at + 1 < layout[SIZES, SUPPORTED] and uniform >= book[CHANCES, at]:
        uniform -= book[CHANCES, at]
        at += 1
    return signed(layout[SUPPORT, at])


@kernel
def choose(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    limits: np.ndarray,
    signal: np.ndarray,
    games: np.ndarray,
    inverse: np.ndarray,
    x: int,
    suggestion: float,
    steers: bool,
    uniform: float,
) -> int:
    """Find this round's p, and draw an action from it.

    Inside the target every action is safe, so it follows the suggestion, or else the context's mean
    outcome so far. A baseline never steers, and λ is then found only for its adversary.
    """
    is_outside, is_solved = set_prices(book, layout, False), True
    book[CLOCK, STEERED] += is_outside
    if is_outside and steers:
        _set_posterior(book, layout, tallies, x)
        fill_game(book, layout, weights, limits, signal, games, x, int(tallies[x, KIND]))
        is_solved = solve_game(book, layout, games, inverse, weights.shape[3] - 1)
    else:
        if suggestion == NO_SUGGESTION:
            visits = tallies[x, VISITS]
            suggestion = tallies[x, OUTCOME_SUM] / visits if visits > 0.0 else 0.5
        _follow(book, layout, signed(layout[SIZES, ACTIONS]), suggestion)
    return draw_action(book, layout, uniform) if is_solved else FAILED


@kernel
def add_payoff(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    sums: int,
    kind: int,
    s: int,
    y: int,
    a: int,
    mass: float,
) -> None:
    """Add mass·m(a, y, x, s) to a row of sums, for a context x of this kind."""
    _, terms, atoms, _, _ = weights.shape
    for term in range(terms):
        form, start = layout[FORM, term], signed(layout[TERM_START, term * atoms + s])
        moved = mass * weights[kind, term, s, y, a]
        if form in (SINGLE, OWN):
            book[sums, start + (a if form == OWN else 0)] += moved
        else:
            for b in range(signed(layout[SIZES, ACTIONS])):
                book[sums, start + b] += (
                    moved if form == EVERY else mass * weights[kind, term, s, y, b]
                )


@kernel
def record(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    x: int,
    s: int,
    a: int,
    outcome: float,
) -> None:
    """`outcome` is an outcome's number; between 0 and 1 it counts as a mixture of the two."""
    weight, y, kind = book[CLOCK, WEIGHT] * book[CLOCK, GROWTH], int(outcome), int(tallies[x, KIND])
    beyond, groups = outcome - y, signed(layout[SIZES, GROUPS])
    for is_overall in range(2):
        sums, counts = (OVERALL_SUMS, OVERALL_COUNTS) if is_overall else (SUMS, COUNTS)
        mass = 1.0 if is_overall else weight
        for step in range(2 if beyond > 0.0 else 1):
            share = beyond if step else 1.0 - beyond
            add_payoff(book, layout, weights, sums, kind, s, y + step, a, mass * share)
        book[counts, EVERYONE] += mass
        for family in range(signed(layout[SIZES, FAMILIES])):
            group = signed(layout[ATOM_GROUPS, family * weights.shape[2] + s])
            book[counts, 1 + group] += mass
            book[counts, 1 + groups + 2 * group + min(y, 1)] += mass
    if x >= layout[SIZES, KNOWN]:
        tallies[x, s] += weight
    tallies[x, OUTCOME_SUM] += weight * (book[OUTCOME_VALUES, y] + beyond)
    tallies[x, VISITS] += weight
    book[ARRIVALS, s] += weight
    book[CLOCK, WEIGHT] = weight
    book[CLOCK, ROUNDS] += 1.0


@kernel
def play(
    book: np.ndarray,
    layout: np.ndarray,
    weights: np.ndarray,
    tallies: np.ndarray,
    limits: np.ndarray,
    signal: np.ndarray,
    games: np.ndarray,
    inverse: np.ndarray,
    steers: bool,
    contexts: np.ndarray,
    atoms: np.ndarray,
    outcomes: np.ndarray,
    suggestions: np.ndarray,
    uniforms: np.ndarray,
    actions: np.ndarray,
) -> bool:
    """Play rounds whose outcomes are settled, and fill in `actions`. False if one failed."""
    book, layout, weights = borrowed(book), borrowed(layout), borrowed(weights)
    tallies, limits, signal = borrowed(tallies), borrowed(limits), borrowed(signal)
    games, inverse = borrowed(games), borrowed(inverse)
    for t in range(len(contexts)):
        x, wish, uniform = contexts[t], suggestions[t], uniforms[t]
        actions[t] = choose(
            book, layout, weights, tallies, limits, signal, games, inverse, x, wish, steers, uniform
        )
        if actions[t] == FAILED:
            return False
        record(book, layout, weights, tallies, x, atoms[t], actions[t], outcomes[t])
    return True

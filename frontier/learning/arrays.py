"""The arrays that compiled rounds work on, and the names of their rows.

Numba counts references to each array that a kernel holds, and unboxes each one that Python passes.
With dozens of arrays that costs more than the round itself, and most of the time to compile. So
vectors are the rows of two tables, `book` and `layout`, and no kernel takes a view of them.

A *condition* is what a mean is taken over: everyone, a group, or a group with one outcome.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from frontier.game.measures import L1, Range, Shortfall
from frontier.game.moves import Moves
from frontier.game.payoffs import Payoffs
from frontier.game.rules import Rules

# The rows of `book`. With a half-life, SUMS, COUNTS and ARRIVALS are weighted.
SUMS = 0  # by coordinate: the undivided payoffs
OVERALL_SUMS = 1
PRICES = 2  # by coordinate: λ over the share of its condition
TRIAL = 3  # by coordinate: sums that an adversary tries out
COUNTS = 4  # by condition: the people who came
OVERALL_COUNTS = 5
KNOWN_SCALE = 6  # by condition: 1/γ under Q
ARRIVALS = 7  # by atom
KNOWN_SHARES = 8  # by atom, under Q
POSTERIOR = 9  # by atom: proportional to P(s|x) at this round's context
LEVELS = 10  # by criterion
CONCERN = 11  # by criterion: its weight to an adversary
THRESHOLDS = 12  # by segment: θ of the last projection, which is the next one's first guess
OUTWARD_THRESHOLDS = 13  # the same, for an adversary's
FORECASTS = 14  # the actions' values, in increasing order
OUTCOME_VALUES = 15
CHANCES = 16  # of the actions in SUPPORT
CLOCK = 17

# The entries of book[CLOCK].
ROUNDS = 0  # outcomes recorded
STEERED = 1  # choices made outside the target, with λ ≠ 0
WEIGHT = 2  # of the latest round. It grows, which forgets the past without touching it
GROWTH = 3

# The rows of `layout`. The target is a product of sets, each on a *segment* of the coordinates.
CONDITION = 0  # by coordinate
RUN_END = 1  # by coordinate: where its condition or its segment ends
SEGMENT_START = 2  # with one more entry, for the end of the last
MEASURE = 3  # by segment
CRITERION = 4  # by segment
FORM = 5  # by term
TERM_START = 6  # by term and atom
ATOM_GROUPS = 7  # by family and atom
ORDER = 8  # the action of each of FORECASTS
BASIS = 9  # of the stage game's simplex
SUPPORT = 10  # the actions that this round's p may play, in order
SIZES = 11

# The entries of layout[SIZES].
SEGMENTS, CRITERIA, FAMILIES, GROUPS, ACTIONS, SUPPORTED = range(6)
KNOWN = 6  # P(s|x) is given for the contexts numbered below this, and counted for the others
BY_KNOWN_SHARES = 7  # 1 if it steers by means over Q's shares, and 0 if over the people who came

BALL, SHORTFALL, BAND = range(3)
_MEASURES = {L1: BALL, Shortfall: SHORTFALL, Range: BAND}
EVERYONE = 0

# The last columns of `tallies`. Before them are the atoms' weights, proportional to P(s|x).
OUTCOME_SUM, VISITS, KIND = -3, -2, -1

# The first rows of `games`. After them come the changes in cost that Nature can make.
BLANK, BASE, TOTALS, WORST, CHANGES = range(5)

# Vector loops take this many numbers a turn, and any that are left over cost as much again. So
# `weights` and `games` are padded with actions that BLANK makes too dear to play.
STRIDE = 16

NO_LIMIT = 1e100  # a level that nothing exceeds; kernels never see infinity
FADED = 1e-3  # people; a condition with less weight than this has no mean

signed: Callable[[Any], Any] = np.int64  # for an entry of `layout` that a kernel counts with


class Arrays(NamedTuple):
    """In the order in which kernels take them."""

    book: np.ndarray
    layout: np.ndarray  # unsigned, so that indices need no test for a negative one
    weights: np.ndarray  # the payoffs' terms: (kinds, terms, atoms, outcomes, actions)
    tallies: np.ndarray  # (contexts, atoms + 3), in one array so that a round reads one row
    limits: np.ndarray  # Nature's; contexts past the last row share it
    signal: np.ndarray  # (atoms, cells)
    games: np.ndarray
    inverse: np.ndarray  # room for the simplex


def condition_count(groups: int) -> int:
    return 1 + 3 * groups


def conditions_of(payoffs: Payoffs) -> np.ndarray:
    """Each coordinate's: 0 for everyone, then the groups, then each group with outcome 0 and 1."""
    group, outcome = payoffs.given_group, payoffs.given_outcome
    return np.where(outcome < 0, 1 + group, 2 + payoffs.atom_groups.max() + 2 * group + outcome)


def new_arrays(rules: Rules, payoffs: Payoffs, kinds: np.ndarray, nature: Moves) -> Arrays:
    _, atoms, outcomes, actions = payoffs.shape
    groups, rows = int(payoffs.atom_groups.max()) + 1, nature.cells * (outcomes - 1)
    order = np.argsort(rules.forecasts)
    layout = _layout(payoffs, order, rows + 1)
    layout[SIZES, ACTIONS] = actions
    padded = actions + (-actions % STRIDE if actions > STRIDE // 2 else 0)
    layout[SIZES, [CRITERIA, FAMILIES, GROUPS]] = len(rules.names), len(payoffs.atom_groups), groups
    width = max(payoffs.size, condition_count(groups), atoms, outcomes, actions, rows + 1)
    book = _aligned(CLOCK + 1, width + STRIDE - width % -STRIDE)
    book[LEVELS] = NO_LIMIT
    book[FORECASTS, :actions] = rules.forecasts[order]
    values = rules.outcomes if rules.is_forecasting else np.linspace(0, 1, outcomes)
    book[OUTCOME_VALUES, :outcomes] = values
    book[CLOCK, [WEIGHT, GROWTH]] = 1.0
    tallies = np.zeros((len(kinds), atoms + 3))
    tallies[:, KIND] = kinds
    # Fresh copies have one type, whatever they came from, so each kernel is compiled once.
    limits, signal = (np.array(one, float, order="C") for one in (nature.limits, nature.signal))
    weights, games = (
        _aligned(*payoffs.terms.weights.shape[:-1], padded),
        _aligned(CHANGES + rows, padded),
    )
    weights[..., :actions], games[BLANK, actions:] = payoffs.terms.weights, NO_LIMIT
    return Arrays(
        book, layout, weights, tallies, limits, signal, games, np.zeros((rows + 2, rows + 4))
    )


def _aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line."""
    room = np.zeros(math.prod(shape) + 8)
    return room[-room.ctypes.data % 64 // 8 :][: math.prod(shape)].reshape(shape)


def _layout(payoffs: Payoffs, order: np.ndarray, basis: int) -> np.ndarray:
    starts, measures, criteria = list[int](), list[int](), list[int]()
    for criterion, (measure, part) in enumerate(zip(payoffs.measures, payoffs.slices, strict=True)):
        starts += range(part.start, part.stop, (part.stop - part.start) // measure.parts)
        measures += [_MEASURES[type(measure)]] * measure.parts
        criteria += [criterion] * measure.parts
    conditions, size = conditions_of(payoffs), payoffs.size
    ends = np.union1d(np.flatnonzero(np.diff(conditions)) + 1, [*starts, size])
    rows: dict[int, Any] = {
        CONDITION: conditions,
        RUN_END: ends[ends.searchsorted(np.arange(size), "right")],
        SEGMENT_START: [*starts, size],
        MEASURE: measures,
        CRITERION: criteria,
        FORM: payoffs.terms.forms,
        TERM_START: payoffs.terms.starts.ravel(),
        ATOM_GROUPS: payoffs.atom_groups.ravel(),
        ORDER: order,
        SIZES: [len(starts)] + [0] * BY_KNOWN_SHARES,
    }
    layout = np.zeros((SIZES + 1, max(basis, *map(len, rows.values()))), dtype=np.uint32)
    for row, entries in rows.items():
        layout[row, : len(entries)] = entries
    return layout

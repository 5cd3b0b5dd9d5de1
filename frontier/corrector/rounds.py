"""One round of the corrector: the choice, then the group, then the outcome.

The kernels that Python calls take the `State` as a plain tuple, which Numba reads much sooner.
"""

from typing import Any, NamedTuple

import numpy as np

from frontier.base.compiled import kernel
from frontier.corrector.grid import (
    best_calibrated,
    move_calibration_price,
    nearest,
    nearest_safe,
    uniform,
)
from frontier.corrector.guesses import checked_chance, learn_guess
from frontier.corrector.prices import move_prices, note_chances, price_of_group, priced
from frontier.corrector.shield import ROUNDING, clipped, has_band, safe_interval
from frontier.corrector.state import EVERYONE, OVERALL, RECENT, State
from frontier.corrector.tallies import add_forecast, add_outcome, cell_of, fade, losses

NO_OUTCOME = -1.0

Arrays = tuple[np.ndarray, ...]  # those of a State
Steps = tuple[float, float, float, float, float]  # those of a Choice


class Choice(NamedTuple):
    """A forecast at each step on its way."""

    suggestion: float  # the model's
    unpriced: float  # with no price of parity: the suggestion, on the grid if there is one
    wanted: float  # at the prices
    safe: float  # after the shield
    given: float  # the same, unless that is the chance of a decision, which is then drawn


@kernel
def choose(arrays: Arrays, suggestion: float, chances: np.ndarray, is_known: bool) -> Steps:
    """If the group is known, `chances` are its memberships, and the forecast is counted at once."""
    state = State(*arrays)
    actions, totals, groups = state.actions, state.totals[0], state.groups
    if totals.retention < 1.0:
        _forget(state)

    # While the model is within the bound, the prices rest.
    is_fair = has_band(groups, totals.delta)
    price = 0.0 if is_fair else _price(totals, groups, state.pairs, suggestion, chances, is_known)
    unpriced, wanted = suggestion, priced(suggestion, price)
    draw = uniform(totals.seed, totals.rounds)
    if len(actions):
        wanted = _on_grid(state, wanted, suggestion, chances, draw)
        unpriced = wanted if is_fair else actions[nearest(actions, suggestion, draw < 0.5)]

    least, greatest = safe_interval(groups, totals.delta + _slack(actions), chances, is_known)
    if len(actions) == 0:
        safe = given = clipped(wanted, least, greatest)
    elif totals.gives_decisions and not (is_known and _count_of(chances) <= 1):
        # Neither decision need be safe for every group, so the shield holds the chance of a 1.
        safe = clipped(wanted, least, greatest)
        given = 1.0 if draw < safe else 0.0
    else:
        safe = given = nearest_safe(actions, wanted, least, greatest)

    totals.rounds += 1
    totals.change += abs(given - suggestion)
    totals.changed += given != suggestion
    totals.overruled += safe != wanted
    totals.drawn += given != safe
    for s in range(len(groups)):
        note_chances(groups[s], chances[s])
    steps = (suggestion, unpriced, wanted, safe, given)
    if is_known:
        _count(totals, groups, state.pairs, Choice(*steps), chances)
        _tally_forecast(state.tallies, Choice(*steps), chances, 1.0)
    return steps


@kernel
def count_by_chances(arrays: Arrays, steps: Steps, chances: np.ndarray) -> None:
    """For a forecast whose group is late. Prices that waited for it would overshoot."""
    state = State(*arrays)
    _count(state.totals[0], state.groups, state.pairs, Choice(*steps), chances)


@kernel
def learn(
    arrays: Arrays,
    steps: Steps,
    chances: np.ndarray,
    members: np.ndarray,
    is_group_new: bool,
    outcome: float,
    age: int,
) -> None:
    """Learn the group or the outcome, or both, of the forecast made `age` rounds before the last.

    A forecast with any age has been counted already: by its chances, if its group is new.
    """
    state, choice = State(*arrays), Choice(*steps)
    totals, groups = state.totals[0], state.groups
    weight = totals.retention**age
    if is_group_new:
        if age == 0:
            _count(totals, groups, state.pairs, choice, members)
        else:
            _recount(totals, groups, state.pairs, choice, members, chances, weight)
        for s in range(len(groups)):
            learn_guess(groups[s], chances[s], choice.suggestion, members[s], weight)
        _tally_forecast(state.tallies, choice, members, weight)
    if outcome != NO_OUTCOME:
        _tally_outcome(state.tallies, choice, members, outcome, weight)
        _learn_calibration(state.actions, totals, state.cells, choice, members, outcome)


@kernel
def _forget(state: State) -> None:
    """A band stays one, since the sums shrink and the credit does not."""
    totals, pairs = state.totals[0], state.pairs
    totals.weight *= totals.retention
    fade(state.groups, totals.retention)
    fade(state.tallies[RECENT], totals.retention)
    for s in range(len(pairs)):
        for r in range(len(pairs)):
            pairs[s, r].squares *= totals.retention


@kernel
def _price(
    totals: np.record,
    groups: np.ndarray,
    pairs: np.ndarray,
    suggestion: float,
    chances: np.ndarray,
    is_known: bool,
) -> float:
    price = 0.0
    for s in range(len(groups)):
        chance = chances[s] if is_known else checked_chance(groups[s], chances[s], suggestion)
        price += chance * price_of_group(pairs, groups, s, totals.weight)
    return price


@kernel
def _on_grid(
    state: State, target: float, suggestion: float, chances: np.ndarray, draw: float
) -> float:
    actions, totals = state.actions, state.totals[0]
    if totals.calibration_weight == 0.0:
        return actions[nearest(actions, target, draw < 0.5)]
    groups, cells, tallies = state.groups, state.cells, state.tallies
    return best_calibrated(actions, totals, groups, cells, tallies, target, suggestion, chances)


@kernel
def _slack(actions: np.ndarray) -> float:
    """A grid's sums often meet the bound exactly, and rounding must not then refuse an action."""
    return ROUNDING if len(actions) else 0.0


@kernel
def _count_of(members: np.ndarray) -> float:
    count = 0.0
    for s in range(len(members)):
        count += members[s]
    return count


@kernel
def _count(
    totals: np.record, groups: np.ndarray, pairs: np.ndarray, choice: Choice, shares: np.ndarray
) -> None:
    """Move the prices, and add the latest forecast to each group's sums by its share."""
    totals.counted += 1
    totals.weight += 1.0
    if not has_band(groups, totals.delta):
        move_prices(totals, groups, pairs, choice.wanted, shares, shares[:0], 1.0)
    for s in range(len(groups)):
        _add(groups[s], choice, shares[s])


@kernel
def _recount(
    totals: np.record,
    groups: np.ndarray,
    pairs: np.ndarray,
    choice: Choice,
    members: np.ndarray,
    chances: np.ndarray,
    weight: float,
) -> None:
    """Put a late forecast's true groups in the place of the chances by which it was counted."""
    if not has_band(groups, totals.delta):
        move_prices(totals, groups, pairs, choice.wanted, members, chances, weight)
    for s in range(len(groups)):
        _add(groups[s], choice, weight * (members[s] - chances[s]))


@kernel
def _add(group: Any, choice: Choice, share: float) -> None:
    group.size += share
    group.total += share * choice.safe
    group.unpriced += share * choice.unpriced


@kernel
def _tally_forecast(
    tallies: np.ndarray, choice: Choice, members: np.ndarray, weight: float
) -> None:
    for s in range(len(members)):
        if members[s] > 0.0:
            add_forecast(tallies[OVERALL, s], choice.given, choice.suggestion, 1.0)
            add_forecast(tallies[RECENT, s], choice.given, choice.suggestion, weight)


@kernel
def _tally_outcome(
    tallies: np.ndarray, choice: Choice, members: np.ndarray, outcome: float, weight: float
) -> None:
    own, models = losses(choice.given, outcome), losses(choice.suggestion, outcome)
    for s in range(EVERYONE, len(members)):
        if s == EVERYONE or members[s] > 0.0:
            add_outcome(tallies[OVERALL, s], own, models, outcome - choice.suggestion, 1.0)
            add_outcome(tallies[RECENT, s], own, models, outcome - choice.suggestion, weight)


@kernel
def _learn_calibration(
    actions: np.ndarray,
    totals: np.record,
    cells: np.ndarray,
    choice: Choice,
    members: np.ndarray,
    outcome: float,
) -> None:
    own, forecast = cell_of(actions, choice.given)
    models, suggestion = cell_of(actions, choice.suggestion)
    for s in range(len(members)):
        if members[s] > 0.0:
            cells[s, own].count += 1.0
            cells[s, own].error += forecast - outcome
            cells[s, models].model_count += 1.0
            cells[s, models].model_error += suggestion - outcome
            if totals.calibration_weight > 0.0:
                move_calibration_price(totals, cells[s, own], forecast - outcome)


@kernel
def play(
    arrays: Arrays,
    suggestions: np.ndarray,
    chances: np.ndarray,
    is_known: bool,
    members: np.ndarray,
    outcomes: np.ndarray,
    forecasts: np.ndarray,
) -> None:
    """Fill in the `forecasts` of rounds whose answers each arrive before the next forecast.

    `chances` and `members` have a row for each round. An outcome that never comes is NO_OUTCOME.
    """
    for t in range(len(forecasts)):
        steps = choose(arrays, suggestions[t], chances[t], is_known)
        learn(arrays, steps, chances[t], members[t], not is_known, outcomes[t], 0)
        forecasts[t] = Choice(*steps).given

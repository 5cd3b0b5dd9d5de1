"""One round of the corrector: the choice, then the group, then the outcome.

Prices make it want what is fair, so that the shield seldom has to step in. With t rounds counted,
ω_s = t/(n_s + 1) turns a group's share of a round into its effect on the group's mean.
"""

import math
from typing import NamedTuple

import numpy as np

from frontier.base.compiled import kernel
from frontier.corrector.shield import EMPTY, ROUNDING, nearest_safe
from frontier.corrector.state import RIDGE, State

MARGIN = 0.1  # the prices aim this far inside δ, over √t
CALM = 30.0  # added to AdaGrad's squares, so that the first few rounds do not throw the prices
LEVERAGE = 4.0  # ω·π past which a group's prices are damped, or its forecasts would be noise
FEW = 40.0  # members; a smaller group's mean is mostly noise, so the prices leave it some credit
NO_OUTCOME = -1.0


@kernel
def choose(
    state: State, suggestion: float, chances: np.ndarray, is_known: bool, prices: np.ndarray
) -> tuple[int, float]:
    """The action's number, and the base. `prices` gets c, each group's net price of parity."""
    totals, raw = state.totals[0], suggestion
    for s in range(len(chances)):
        net = 0.0
        for r in range(len(chances)):
            net += state.pairs[s, r].price - state.pairs[r, s].price
        prices[s] = net * totals.counted / (state.groups[s].size + 1.0)
        raw -= 0.5 * prices[s] * chances[s]
        state.groups[s].chances += chances[s]
        state.groups[s].squares += chances[s] * chances[s]
    base = _clip(raw, 0.0, 1.0)
    fitted = _clip(_fitted(state, base, suggestion, chances), 0.0, 1.0)
    # While the regression agrees with the base, a price that pushes past 0 or 1 still counts.
    centre = fitted + raw - base if abs(fitted - base) <= state.settings[0].step / 2 else fitted
    wanted = _cheapest(state, centre, suggestion, chances)
    action = nearest_safe(state, wanted, chances, is_known)
    totals.rounds += 1
    totals.overruled += action != wanted
    totals.change += abs(state.actions[action] - suggestion)
    return action, base


@kernel
def _cheapest(state: State, centre: float, suggestion: float, chances: np.ndarray) -> int:
    """The a that minimises (a − centre)² + κ·Σ_s u_{s,a}·ω_s·π_s·(a − q_s)."""
    actions, costs, totals = state.actions, state.room[0], state.totals[0]
    for a in range(len(actions)):
        costs[a] = (actions[a] - centre) * (actions[a] - centre)
    for s in range(len(chances)):
        if chances[s] > 0.0:
            group, cells = state.groups[s], state.cells[s]
            leverage = min(chances[s] * totals.counted / (group.size + 1.0), LEVERAGE)
            weight = state.settings[0].calibration_weight * leverage
            rate = suggestion + group.bias / (group.answered + RIDGE)
            for a in range(len(actions)):
                costs[a] += weight * cells[a].price * (actions[a] - rate)
    best = 0
    for a in range(1, len(actions)):
        is_tied = abs(costs[a] - costs[best]) <= ROUNDING
        if _coin(state.settings[0].seed, totals.rounds) if is_tied else costs[a] < costs[best]:
            best = a
    return best


@kernel
def _coin(seed: int, number: int) -> bool:
    """Breaks ties, so that halves do not all round one way. It hashes, and so keeps no state."""
    bits = np.uint64(seed)
    for salt in (np.uint64(0), np.uint64(number), np.uint64(0)):
        bits = (bits + salt + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(29)
    return bool(bits >> np.uint64(63))


@kernel
def count(state: State, action: int, shares: np.ndarray, is_new: bool) -> None:
    """Add a forecast to each group by its share, or amend an earlier count, and move μ."""
    settings, totals, groups = state.settings[0], state.totals[0], state.groups
    forecast, means, present = state.actions[action], state.room[0], 0
    totals.counted, leverages = totals.counted + is_new, state.room[2]
    for s in range(len(shares)):
        group = groups[s]
        mean = group.total / group.size if group.size > EMPTY else forecast
        # Unbiased for the group's mean under present play, whoever arrives.
        means[s] = mean * is_new + shares[s] * totals.counted / (group.size + 1) * (forecast - mean)
        group.size += shares[s]
        group.total += shares[s] * forecast
        present += group.size > EMPTY
        leverages[s] = totals.counted / (group.size + 1) * group.squares / (group.chances + EMPTY)
    level = max(settings.delta - MARGIN / math.sqrt(totals.counted), 0.0) * is_new
    cap = (1 + settings.calibration_weight * present) / max(settings.delta, 0.01)
    for s in range(len(shares)):
        for r in range(len(shares)):
            if s != r and groups[s].size > EMPTY and groups[r].size > EMPTY:
                # A price moves a small group's forecasts much more, so it must move more gently.
                omegas = totals.counted * (1 / (groups[s].size + 1) + 1 / (groups[r].size + 1))
                excess = max((leverages[s] + leverages[r]) / LEVERAGE, 1.0)
                rate = (0.32 + 4 * settings.calibration_weight) / math.sqrt(omegas * excess)
                pair = state.pairs[s, r]
                credit = max(1 / (min(groups[s].size, groups[r].size) + 1) - 1 / FEW, 0.0)
                over = means[s] - means[r] - level - is_new * credit
                pair.price = _clip(_ascent(pair, over, rate, CALM), 0.0, cap)


@kernel
def learn_group(
    state: State, action: int, suggestion: float, members: np.ndarray, counted: np.ndarray
) -> None:
    """`counted` holds the chances by which the forecast was counted already, or is empty."""
    shares = state.room[1, : len(members)]
    for s in range(len(members)):
        group = state.groups[s]
        group.members += members[s]
        group.forecasts += members[s] * state.actions[action]
        group.suggestions += members[s] * suggestion
        shares[s] = members[s] - (counted[s] if len(counted) else 0.0)
    count(state, action, shares, len(counted) == 0)


@kernel
def learn_outcome(
    state: State,
    action: int,
    suggestion: float,
    base: float,
    chances: np.ndarray,
    prices: np.ndarray,
    members: np.ndarray,
    outcome: float,
) -> None:
    """Move u, and regress on what the base should have been: y − ½·c·g."""
    totals, error, target = state.totals[0], state.actions[action] - outcome, outcome
    nearest = _nearest(state.actions, suggestion)
    for s in range(len(members)):
        if members[s] > 0.0:
            cell = state.cells[s, action]
            cell.price = _clip(_ascent(cell, error, 1.0, ROUNDING), -1.0, 1.0)
            state.residuals[s, action].corrected += error
            state.residuals[s, nearest].model += state.actions[nearest] - outcome
            state.groups[s].bias += outcome - suggestion
            state.groups[s].answered += 1.0
            target -= 0.5 * prices[s]
    totals.answered += 1
    totals.loss += error * error
    totals.model_loss += (suggestion - outcome) * (suggestion - outcome)
    _regress(state, target - _fitted(state, base, suggestion, chances))


@kernel
def _fitted(state: State, base: float, suggestion: float, chances: np.ndarray) -> float:
    """w·φ. It leaves φ in the first row of the room."""
    features, fitted = state.room[0], 0.0
    features[0], features[1], features[2] = base, 1.0, suggestion
    for s in range(len(chances)):
        features[3 + s] = chances[s]
    for j in range(len(state.weights)):
        fitted += state.weights[j] * features[j]
    return fitted


@kernel
def _regress(state: State, surprise: float) -> None:
    """A step of recursive least squares, at the φ that `_fitted` left."""
    features, gain, inverse, norm = state.room[0], state.room[1], state.inverse, 1.0
    for i in range(len(inverse)):
        total = 0.0
        for j in range(len(inverse)):
            total += inverse[i, j] * features[j]
        gain[i] = total
        norm += total * features[i]
    for i in range(len(inverse)):
        shrunk = gain[i] / norm
        state.weights[i] += shrunk * surprise
        for j in range(len(inverse)):
            inverse[i, j] -= shrunk * gain[j]


@kernel
def _ascent(dual: np.record, gradient: float, rate: float, calm: float) -> float:
    """The price after a step of AdaGrad."""
    dual.squares += gradient * gradient
    return dual.price + rate * gradient / math.sqrt(dual.squares + calm)


@kernel
def _nearest(actions: np.ndarray, value: float) -> int:
    passed = 0
    for a in range(len(actions) - 1):
        passed += actions[a] + actions[a + 1] < 2 * value - ROUNDING
    return passed


@kernel
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


class Stream(NamedTuple):
    """Rounds whose group and outcome each arrive before the next forecast."""

    suggestions: np.ndarray
    chances: np.ndarray  # (rounds, groups)
    members: np.ndarray  # (rounds, groups), each 0 or 1
    outcomes: np.ndarray  # NO_OUTCOME where it never comes


@kernel
def play(
    state: State, stream: Stream, is_known: bool, prices: np.ndarray, actions: np.ndarray
) -> None:
    for t in range(len(actions)):
        suggestion, chances, members = stream.suggestions[t], stream.chances[t], stream.members[t]
        action, base = choose(state, suggestion, chances, is_known, prices)
        learn_group(state, action, suggestion, members, chances[:0])
        outcome = stream.outcomes[t]
        if outcome != NO_OUTCOME:
            learn_outcome(state, action, suggestion, base, chances, prices, members, outcome)
        actions[t] = action

"""One round of the Blackwell strategy. The live learner and the compiled loops both call these."""

from typing import NamedTuple

import numpy as np

from frontier.game.compiled import kernel
from frontier.game.payoffs import Terms, add_payoff, fill_costs
from frontier.game.stage import Stage, fill_games, solve_stage
from frontier.online.projection import subtract_projection

NO_SUGGESTION = -1.0

# The entries of Memory.clock.
ROUNDS = 0  # outcomes recorded
STEERED = 1  # choices made outside the target, with λ ≠ 0
KNOWN = 2  # P(s|x) is given for the contexts numbered below this, and counted for the others

# The last columns of Memory.tallies. Before them are the groups' weights, proportional to P(s|x).
OUTCOME_SUM = -2
VISITS = -1


class Memory(NamedTuple):
    """What outcomes change."""

    terms: Terms
    sums: np.ndarray  # of the undivided payoffs
    clock: np.ndarray
    arrivals: np.ndarray  # (groups,)
    kinds: np.ndarray  # (contexts,)
    tallies: np.ndarray  # (contexts, groups + 2), in one array so that a round reads one row
    outcome_values: np.ndarray


class Aim(NamedTuple):
    """What choices also need: the target, Nature's limits, and room to work."""

    scale: np.ndarray
    levels: np.ndarray
    segments: np.ndarray
    thresholds: np.ndarray
    limits: np.ndarray
    forecasts: np.ndarray
    direction: np.ndarray
    costs: np.ndarray
    stage: Stage


@kernel
def _kind(memory: Memory, x: int) -> int:
    return memory.kinds[x] if len(memory.terms.weights) > 1 else 0  # saves a cache miss


@kernel
def decide(memory: Memory, aim: Aim, x: int, suggestion: float) -> bool:
    """Put this round's p in `aim.stage.player`, and say whether λ ≠ 0."""
    direction, tally, player = aim.direction, memory.tallies[x], aim.stage.player
    per_round = 1.0 / max(memory.clock[ROUNDS], 1)
    for j in range(len(direction)):
        direction[j] = memory.sums[j] * aim.scale[j] * per_round
    if subtract_projection(direction, aim.segments, aim.levels, aim.thresholds):
        for j in range(len(direction)):
            direction[j] *= aim.scale[j]
        fill_costs(memory.terms, _kind(memory, x), direction, aim.costs)
        fill_games(aim.costs, tally, aim.limits[min(x, len(aim.limits) - 1)], aim.stage.games)
        solve_stage(aim.stage)
        memory.clock[STEERED] += 1
        return True

    # Inside the target every action is safe, so play the most useful one.
    if suggestion == NO_SUGGESTION:
        suggestion = tally[OUTCOME_SUM] / tally[VISITS] if tally[VISITS] else 0.5
    nearest, distance = 0, 2.0
    for a in range(len(player)):
        player[a] = 0.0
        if abs(aim.forecasts[a] - suggestion) < distance:
            nearest, distance = a, abs(aim.forecasts[a] - suggestion)
    player[nearest] = 1.0
    return False


@kernel
def draw(chances: np.ndarray, uniform: float) -> int:
    drawn = 0
    for index in range(len(chances)):
        if chances[index] > 0.0:
            drawn = index
            uniform -= chances[index]
            if uniform < 0.0:
                break
    return drawn


@kernel
def choose(memory: Memory, aim: Aim, x: int, suggestion: float, uniform: float) -> int:
    decide(memory, aim, x, suggestion)
    return draw(aim.stage.player, uniform)


@kernel
def record(memory: Memory, x: int, s: int, a: int, outcome: float) -> None:
    """`outcome` is an outcome's number; between 0 and 1 it counts as a mixture of the two."""
    y, tally = int(outcome), memory.tallies[x]
    beyond = outcome - y
    add_payoff(memory.terms, _kind(memory, x), s, y, a, 1.0 - beyond, memory.sums)
    if beyond > 0.0:
        add_payoff(memory.terms, _kind(memory, x), s, y + 1, a, beyond, memory.sums)
    if x >= memory.clock[KNOWN]:
        if tally[VISITS] == 0.0:  # the first count replaces the even guess
            for group in range(len(memory.arrivals)):
                tally[group] = 0.0
        tally[s] += 1.0
    tally[OUTCOME_SUM] += memory.outcome_values[y] + beyond
    tally[VISITS] += 1.0
    memory.arrivals[s] += 1
    memory.clock[ROUNDS] += 1

"""One round of the Blackwell strategy. The live learner and the compiled loops both call these."""

from typing import NamedTuple

import numpy as np

from frontier.base.compiled import kernel
from frontier.game.payoffs import Terms, add_payoff, fill_costs
from frontier.game.stage import Stage, fill_games, solve_stage
from frontier.learning.projection import subtract_projection

NO_SUGGESTION = -1.0

# The entries of Memory.clock.
ROUNDS = 0  # outcomes recorded
STEERED = 1  # choices made outside the target, with λ ≠ 0
KNOWN = 2  # P(s|x) is given for the contexts numbered below this, and counted for the others

# The last columns of Memory.tallies. Before them are the atoms' weights, proportional to P(s|x).
OUTCOME_SUM = -2
VISITS = -1


class Memory(NamedTuple):
    """What outcomes change."""

    terms: Terms
    sums: np.ndarray  # of the undivided payoffs
    clock: np.ndarray
    arrivals: np.ndarray  # (atoms,), which are the groups unless those overlap
    kinds: np.ndarray  # (contexts,)
    tallies: np.ndarray  # (contexts, atoms + 2), in one array so that a round reads one row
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
def _price(memory: Memory, aim: Aim, x: int) -> bool:
    """Say whether λ ≠ 0, and if so put ⟨λ, m⟩ at context x in `aim.costs`."""
    direction, per_round = aim.direction, 1.0 / max(memory.clock[ROUNDS], 1)
    for j in range(len(direction)):
        direction[j] = memory.sums[j] * aim.scale[j] * per_round
    if not subtract_projection(direction, aim.segments, aim.levels, aim.thresholds):
        return False
    for j in range(len(direction)):
        direction[j] *= aim.scale[j]
    fill_costs(memory.terms, _kind(memory, x), direction, aim.costs)
    memory.clock[STEERED] += 1
    return True


@kernel
def _steer(memory: Memory, aim: Aim, x: int) -> None:
    """Play the optimal p of the stage game of those costs."""
    limits = aim.limits[min(x, len(aim.limits) - 1)]
    fill_games(aim.costs, memory.tallies[x], limits, aim.stage.games)
    solve_stage(aim.stage)


@kernel
def _follow(memory: Memory, aim: Aim, x: int, suggestion: float) -> None:
    """Play the action nearest the suggestion, or else the context's mean outcome so far."""
    tally, player = memory.tallies[x], aim.stage.player
    if suggestion == NO_SUGGESTION:
        suggestion = tally[OUTCOME_SUM] / tally[VISITS] if tally[VISITS] else 0.5
    nearest, distance = 0, 2.0
    for a in range(len(player)):
        player[a] = 0.0
        if abs(aim.forecasts[a] - suggestion) < distance:
            nearest, distance = a, abs(aim.forecasts[a] - suggestion)
    player[nearest] = 1.0


@kernel
def decide(memory: Memory, aim: Aim, x: int, suggestion: float, steers: bool) -> bool:
    """Put this round's p in `aim.stage.player`, and say whether λ ≠ 0.

    Inside the target every action is safe, so it follows the suggestion. A baseline never steers,
    and λ is then found only for its adversary.
    """
    is_outside = _price(memory, aim, x)
    if is_outside and steers:
        _steer(memory, aim, x)
    else:
        _follow(memory, aim, x, suggestion)
    return is_outside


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
    decide(memory, aim, x, suggestion, True)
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
            for atom in range(len(memory.arrivals)):
                tally[atom] = 0.0
        tally[s] += 1.0
    tally[OUTCOME_SUM] += memory.outcome_values[y] + beyond
    tally[VISITS] += 1.0
    memory.arrivals[s] += 1
    memory.clock[ROUNDS] += 1

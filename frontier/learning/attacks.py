"""The adversaries that reply in each round to the forecaster's chances p of each action."""

from typing import NamedTuple

import numpy as np

from frontier.base.compiled import kernel
from frontier.game.payoffs import add_payoff, fill_costs
from frontier.learning.projection import subtract_projection, violation
from frontier.learning.rounds import ROUNDS, Aim, Memory

UNDECIDED = -1
SLACK_WEIGHT = 1e-3  # of a criterion within its level, beside one that is beyond it


class Attack(NamedTuple):
    """Each way of choosing is asked in turn. If neither decides, the drawn outcome stands."""

    is_greedy: bool
    looks_ahead: bool
    masses: np.ndarray  # (contexts, atoms)
    # Room to work, since a kernel cannot allocate:
    origin: np.ndarray  # the levels 0
    thresholds: np.ndarray
    weights: np.ndarray  # (criteria,)
    trial: np.ndarray  # like the sums

    @classmethod
    def on(cls, aim: Aim, masses: np.ndarray, is_greedy: bool, looks_ahead: bool) -> "Attack":
        room = map(np.zeros_like, (aim.levels, aim.thresholds, aim.levels, aim.direction))
        return cls(is_greedy, looks_ahead, np.array(masses, order="C"), *room)


@kernel
def reply(
    memory: Memory,
    aim: Aim,
    attack: Attack,
    is_outside: bool,
    x: int,
    s: int,
    drawn: int,
    uniform: float,
) -> int:
    """The outcome for atom s at context x, against the p in `aim.stage.player`."""
    atoms, outcomes, _ = aim.costs.shape
    cells = aim.limits.shape[1]
    # Nature knows only that the atom is one of `first` to `last`.
    first, last = (s, s) if cells == atoms else (0, atoms - 1)
    choice = UNDECIDED
    if attack.is_greedy:
        if not is_outside:
            _price_outwards(memory, aim, attack, x)
        choice = _greedy_choice(aim, attack.masses[x], first, last)
    if attack.looks_ahead and choice == UNDECIDED:
        choice = _lookahead_choice(memory, aim, attack, x, first, last)
    if choice == UNDECIDED:
        return drawn
    if outcomes > 2:
        return choice
    return int(uniform < aim.limits[min(x, len(aim.limits) - 1), first, choice])


@kernel
def _price_outwards(memory: Memory, aim: Aim, attack: Attack, x: int) -> None:
    """Inside the target λ = 0 and all replies tie, so price them against the target of level 0."""
    for j in range(len(aim.direction)):
        aim.direction[j] = memory.sums[j] * aim.scale[j]
    subtract_projection(aim.direction, aim.segments, attack.origin, attack.thresholds)
    for j in range(len(aim.direction)):
        aim.direction[j] *= aim.scale[j]
    fill_costs(memory.terms, memory.kinds[x], aim.direction, aim.costs)


@kernel
def _greedy_choice(aim: Aim, masses: np.ndarray, first: int, last: int) -> int:
    """The outcome that most raises ⟨λ, m⟩."""
    player, best, highest, lowest, size = aim.stage.player, 0, 0.0, 0.0, 0.0
    for y in range(aim.costs.shape[1]):
        gain = 0.0
        for s in range(first, last + 1):
            costs = aim.costs[s, y]
            for a in range(len(player)):
                gain += masses[s] * player[a] * costs[a]
                size += masses[s] * player[a] * abs(costs[a])
        if y == 0 or gain > highest:
            best, highest = y, gain
        if y == 0 or gain < lowest:
            lowest = gain
    return best if highest - lowest > 1e-9 * size else UNDECIDED


@kernel
def _lookahead_choice(
    memory: Memory, aim: Aim, attack: Attack, x: int, first: int, last: int
) -> int:
    """The outcome that leaves the largest expected violations after this round."""
    for criterion in range(len(aim.levels)):
        now = violation(memory.sums, aim.scale, aim.segments, criterion)
        is_beyond = now >= aim.levels[criterion] * memory.clock[ROUNDS]
        attack.weights[criterion] = 1.0 if is_beyond else SLACK_WEIGHT
    player, best, highest, lowest = aim.stage.player, 0, 0.0, 0.0
    for y in range(aim.costs.shape[1]):
        expected = 0.0
        for s in range(first, last + 1):
            for a in range(len(player)):
                chance = attack.masses[x, s] * player[a]
                if chance > 0.0:
                    expected += chance * _violations_after(memory, aim, attack, x, s, y, a)
        if y == 0 or expected > highest:
            best, highest = y, expected
        if y == 0 or expected < lowest:
            lowest = expected
    return best if highest - lowest > 1e-14 * highest else UNDECIDED


@kernel
def _violations_after(
    memory: Memory, aim: Aim, attack: Attack, x: int, s: int, y: int, a: int
) -> float:
    for j in range(len(attack.trial)):
        attack.trial[j] = memory.sums[j]
    add_payoff(memory.terms, memory.kinds[x], s, y, a, 1.0, attack.trial)
    total = 0.0
    for criterion in range(len(aim.levels)):
        weight = attack.weights[criterion]
        total += weight * violation(attack.trial, aim.scale, aim.segments, criterion)
    return total

"""The shield, on which the corrector's guarantee rests.

Group s has n_s forecasts so far, which sum to S_s. With the credit C, let

    H = max_s (S_s − C)/n_s,    L = min_s (S_s + C)/n_s,

where H is at least the lowest action and L at most the highest. An action is safe if H − L ≤ δ
afterwards. There always is one, and so m_s − m_r ≤ δ + C/n_s + C/n_r after every round.
"""

import numpy as np

from frontier.base.compiled import kernel
from frontier.corrector.state import State

CREDIT = 2.0
ROUNDING = 1e-12
EMPTY = 1e-9  # a size that is left over when a late group's chances are taken back


@kernel
def spread(state: State, action: int, chances: np.ndarray, is_known: bool) -> float:
    """H − L at its worst after this action. Unless they are known, any groups may get it."""
    high, low = state.actions[0], state.actions[-1]
    for s in range(len(chances)):
        size, total = state.groups[s].size, state.groups[s].total
        if size > EMPTY and not (is_known and chances[s] > 0.0):
            high, low = max(high, (total - CREDIT) / size), min(low, (total + CREDIT) / size)
        if not is_known or chances[s] > 0.0:
            size, total = size + 1.0, total + state.actions[action]
            high, low = max(high, (total - CREDIT) / size), min(low, (total + CREDIT) / size)
    return high - low


@kernel
def nearest_safe(state: State, wanted: int, chances: np.ndarray, is_known: bool) -> int:
    """Only late groups can leave no action safe. Then it is one with the least spread."""
    actions, allowed = state.actions, state.settings[0].delta + ROUNDING
    below, above, best, least = wanted, wanted + 1, wanted, 2.0
    for _ in range(len(actions)):
        if above == len(actions) or (
            below >= 0 and actions[wanted] - actions[below] <= actions[above] - actions[wanted]
        ):
            action, below = below, below - 1
        else:
            action, above = above, above + 1
        after = spread(state, action, chances, is_known)
        if after <= allowed:
            return action
        if after < least - ROUNDING:
            best, least = action, after
    return best

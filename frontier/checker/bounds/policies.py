"""What a fixed policy guarantees, if Nature may push each coordinate of the payoff separately."""

import numpy as np

from frontier.base.files import Document
from frontier.checker.entries import chances, position, positions, require
from frontier.checker.game import Game
from frontier.checker.setting import Promise, Setting


def fixed_policy(setting: Setting, policy: Document) -> Promise:
    """Contexts with the same play and the same payoffs form a piece. Nature pushes a coordinate
    furthest by choosing one corner throughout a piece, for each atom."""
    game, criteria, nature = setting.game, setting.criteria, setting.nature
    plays, kinds = plays_of(game, policy), criteria.kinds
    blocks = positions(policy["blocks"], len(plays), "block")
    require(len(blocks) == len(kinds), "the policy does not give each context one block")
    _, members, pieces = np.unique(
        blocks * (kinds.max() + 1) + kinds, return_index=True, return_inverse=True
    )
    extremes = game.law.joint[..., None] * nature.extremes()
    masses = np.zeros((len(members), len(extremes), *extremes.shape[2:]))
    np.add.at(masses, pieces, extremes.swapaxes(0, 1))

    bounds = []
    for payoff in criteria.payoffs:
        low, high = np.zeros((2, len(payoff.divisors)))
        for atom, places in enumerate(payoff.places.swapaxes(0, 1)):
            means = payoff.means(plays[blocks[members]], kinds[members], atom)
            moves = masses[:, :, atom] @ means  # (pieces, corners, places)
            low[places] += moves.min(axis=1).sum(axis=0)
            high[places] += moves.max(axis=1).sum(axis=0)
        divisors = payoff.divisors.astype(float)
        require(divisors.min() > 1e-305, "a group's mass is too small to divide by in floats")
        bounds.append(payoff.measure.largest(low / divisors, high / divisors))
    return dict(zip(game.names, bounds, strict=True))


def plays_of(game: Game, policy: Document) -> np.ndarray:
    """Each block's probabilities, as (blocks, actions)."""
    plays = np.zeros((len(policy["actions"]), len(game.actions)))
    require(len(policy["probabilities"]) == len(plays), "the policy's lists differ in length")
    for play, actions, stored in zip(
        plays, policy["actions"], policy["probabilities"], strict=True
    ):
        require(len(actions) == len(stored), "the policy's lists differ in length")
        for action, chance in zip(actions, chances(stored, "policy's probabilities"), strict=True):
            play[position(action, len(play), "action")] += chance
    return plays


TWINS = {"policy": fixed_policy}

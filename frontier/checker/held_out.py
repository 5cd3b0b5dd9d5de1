"""Held-out scores, from the saved policies and the saved law of the held-out rows."""

from collections.abc import Iterator

import numpy as np

from frontier.base.files import Document
from frontier.checker.bounds.policies import fixed_policy, plays_of
from frontier.checker.criteria import Criteria
from frontier.checker.custom import Evaluations
from frontier.checker.derived import Figure
from frontier.checker.entries import position, positions, require
from frontier.checker.game import Game
from frontier.checker.nature import Nature
from frontier.checker.setting import Setting

_AS_OBSERVED = {"nature": "observed", "radius": 0.0}


def held_out_game(document: Document) -> Game | None:
    """The game on the held-out rows, if any point claims a score on them."""
    if not any(point.get("held_out") for one in document["frontiers"] for point in one["points"]):
        return None
    stored = document["distribution"].get("held_out")
    require(stored, "it has held-out scores, and no held-out rows")
    return Game(document | {"distribution": stored})


def figures(
    game: Game, held_out: Game, evaluations: Evaluations, document: Document
) -> Iterator[Figure]:
    known = list(game.law.contexts)
    require(list(held_out.law.contexts[: len(known)]) == known, "the held-out contexts are not Q's")
    criteria, nature = (
        Criteria(held_out, evaluations, as_observed=True),
        Nature(held_out, _AS_OBSERVED),
    )
    setting, masses = Setting(held_out, criteria, nature, {}), game.law.joint.sum(axis=1)
    for number, frontier in enumerate(document["frontiers"]):
        policies = frontier["policies"]
        for index, point in enumerate(frontier["points"]):
            if point.get("held_out"):
                policy = policies[position(point["policy"], len(policies), "policy")]
                scores = fixed_policy(setting, _with_mix(held_out, masses, policy))
                place = f"frontiers[{number}].points[{index}].held_out"
                yield place, point["held_out"], {name: float(x) for name, x in scores.items()}


def _with_mix(held_out: Game, masses: np.ndarray, policy: Document) -> Document:
    """A context that has no mass in Q gets a last block, which plays the overall mix."""
    plays, last = plays_of(held_out, policy), len(policy["actions"])
    require(len(policy["blocks"]) == len(masses), "the policy does not give each context one block")
    blocks = positions(policy["blocks"], last, "block")
    mix = np.bincount(blocks, masses, last) @ plays
    new = len(held_out.law.contexts) - len(masses)
    return {
        "blocks": np.r_[np.where(masses > 0, blocks, last), np.full(new, last)],
        "actions": [*policy["actions"], list(range(len(mix)))],
        "probabilities": [*policy["probabilities"], (mix / mix.sum()).tolist()],
    }

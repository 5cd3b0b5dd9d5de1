"""Upper bounds. Violations are convex, so a mixture of responses keeps the mixture of bounds."""

import numpy as np

from frontier.checker.criteria import Criteria
from frontier.checker.entries import TOLERANCE, chances, number, numbers, position, require
from frontier.checker.game import Game
from frontier.checker.nature import Nature
from frontier.checker.policies import policy_bounds
from frontier.checker.responses import Responses
from frontier.storage.files import Document


class UpperBounds:
    """Checks the points of one frontier, which often share a policy."""

    def __init__(
        self, game: Game, criteria: Criteria, nature: Nature, policies: list[Document]
    ) -> None:
        self._game, self._criteria, self._nature = game, criteria, nature
        self._responses, self._policies = Responses(game, nature), policies
        self._policy_bounds: dict[int, np.ndarray] = {}

    def check(self, point: Document, levels: list[float]) -> bool:
        """Raise a Flaw unless `upper` follows from the responses, and say if it rests on SCIP."""
        upper, parts = number(point["upper"], "upper"), point["responses"]
        require(parts, "no response stands behind upper")
        weights = chances([part["weight"] for part in parts], "responses' weights")
        played = [(weight, part) for weight, part in zip(weights, parts, strict=True) if weight]
        with np.errstate(all="ignore"):  # a bound that overflows fails the comparisons below
            objective, *constraints = np.sum([w * self._bounds(part) for w, part in played], axis=0)
        for name, bound, level in zip(self._game.names[1:], constraints, levels, strict=True):
            require(
                bound <= level + TOLERANCE,
                f"the responses keep {name} within {bound:.10g}, and its level is {level:.10g}",
            )
        require(
            objective <= upper + TOLERANCE,
            f"upper is {upper:.10g}, but its responses give {objective:.10g}",
        )
        return any(part["response"] == "scip" for _, part in played)

    def _bounds(self, part: Document) -> np.ndarray:
        if part["response"] == "scip":
            return numbers(part["bounds"], (len(self._game.names),), "SCIP's bound").clip(0)
        if part["response"] != "policy":
            return self._responses.bounds(part["response"], part["parameters"])
        index = position(part["policy"], len(self._policies), "policy")
        if index not in self._policy_bounds:
            self._policy_bounds[index] = policy_bounds(
                self._game, self._criteria, self._nature, self._policies[index]
            )
        return self._policy_bounds[index]

"""What the twins of the upper bounds are given: a game against one Nature."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.checker.criteria import Criteria
from frontier.checker.entries import number, position, require
from frontier.checker.game import ON_REWARDS, WEIGHTED, WORST, Game
from frontier.checker.nature import Nature

Promise = dict[str, float]


class Setting:
    def __init__(self, game: Game, criteria: Criteria, nature: Nature, frontier: Document) -> None:
        self.game, self.criteria, self.nature = game, criteria, nature
        self.law, self.groups = game.law, len(game.law.groups)
        self._certificates = frontier.get("certificates", [])
        self._remembered: dict[Hashable, Any] = {}

    @cached_property
    def forecasts(self) -> np.ndarray:
        """The actions in order. Asking for them requires that they are forecasts."""
        require(self.game.is_forecasting, "a response needs actions and outcomes in [0, 1]")
        return np.sort(np.array(self.game.actions, dtype=float))

    @cached_property
    def rho(self) -> float:
        """The furthest that a point of [0, 1] lies from an action."""
        a = self.forecasts
        return (
            0.0
            if self.game.is_continuous
            else max(a[0], 1 - a[-1], np.diff(a).max(initial=0.0) / 2)
        )

    def require_unaware(self, name: str) -> None:
        require(not self.nature.awareness, f"{name} needs an unaware Nature")

    def narrowed(self, error: float, weight: float, delta: float) -> tuple[float, float]:
        """The error and the gap, from those against an unaware Nature with no rounding.

        `weight` is the sum of the weights of the groups' errors.
        """
        p, rho = self.nature.awareness, self.rho
        # The most that v·p/2 + ρ·(1 − v²) can be, for v in [0, 1].
        v = min(p / (4 * rho), 1.0) if rho else 1.0
        return (1 - p) * error + weight * (v * p / 2 + rho * (1 - v * v)), (1 - p) * delta

    def require_both_ends(self, name: str) -> None:
        require(self.forecasts[0] == 0 and self.forecasts[-1] == 1, f"{name} needs 0 and 1")

    def in_each_group(self, error: float) -> Promise:
        """What follows if no group's calibration error is larger."""
        weighted = sum(share * error for share in self.law.shares)
        return {"group-calibration": self.groups * error, WORST: error, WEIGHTED: weighted}

    def over_the_groups(self, error: float) -> Promise:
        """What follows if the groups' calibration errors have no larger sum."""
        return {"group-calibration": error, WORST: error, WEIGHTED: max(self.law.shares) * error}

    def for_squared_loss(self, promise: Promise) -> Promise:
        """Without what it says of rewards, unless they are the default ones."""
        left_out: tuple[str, ...] = ON_REWARDS if self.game.has_custom_reward else ()
        if not self.game.is_binary or self.law.has_fractions:  # which lower some groups' losses
            left_out += ("equalized-payoffs",)
        return {name: bound for name, bound in promise.items() if name not in left_out}

    def shared(self, place: Any) -> Document:
        """The part of a certificate that a response's parameters refer to by number."""
        return self._certificates[position(place, len(self._certificates), "certificate")]

    def once(self, figure: Callable[..., Any], *arguments: Hashable) -> Any:
        """`figure(self, *arguments)`, computed once for all the frontier's points."""
        if (figure, arguments) not in self._remembered:
            self._remembered[figure, arguments] = figure(self, *arguments)
        return self._remembered[figure, arguments]


def stored_delta(parameters: Document) -> float:
    delta = number(parameters["delta"], "a response's δ")
    require(delta >= 0, "a response's δ is negative")
    return delta

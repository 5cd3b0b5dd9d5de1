"""Who forecasts in a simulation: the Blackwell strategy, a baseline, or a user's own object."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.base.errors import InputError, one_of
from frontier.base.labels import listing
from frontier.game.game import Game
from frontier.learning.habits import Habits
from frontier.learning.rounds import NO_SUGGESTION
from frontier.live.loop import chance

FORECASTERS = ("blackwell", "constant", "running-mean")


@dataclass(frozen=True)
class Forecaster:
    name: str = "blackwell"
    own: Any = None  # an object with `predict` and `update`, or a function that makes one

    @classmethod
    def named(cls, choice: Any) -> "Forecaster":
        if _is_forecaster(choice):
            return cls(type(choice).__name__, choice)
        if callable(choice):
            return cls(getattr(choice, "__name__", "custom").strip("<>"), choice)
        if not isinstance(choice, str):
            raise _no_forecaster(choice)
        return cls(one_of(choice, FORECASTERS, "forecaster"))

    @property
    def steers(self) -> bool:
        """Whether it is the Blackwell strategy."""
        return self.own is None and self.name == "blackwell"

    @property
    def suggestion(self) -> float:
        """What it plays when it does not steer. With none, that is the context's running mean."""
        return 0.5 if self.name == "constant" else NO_SUGGESTION

    def fresh(self) -> Any:
        """The user's forecaster as no run has touched it."""
        try:
            made = copy.deepcopy(self.own) if _is_forecaster(self.own) else self.own()
        except TypeError as error:
            raise InputError(
                f"Each run needs its own forecaster, and none could be made ({error}). Give an "
                "object that can be copied, or a function with no arguments that makes one."
            ) from error
        if not _is_forecaster(made):
            raise _no_forecaster(made)
        return made


def _is_forecaster(value: Any) -> bool:
    has_methods = all(callable(getattr(value, name, None)) for name in ("predict", "update"))
    return has_methods and not isinstance(value, type)


def _no_forecaster(value: Any) -> InputError:
    return InputError(
        f"A {type(value).__name__} is no forecaster. Name one of {', '.join(FORECASTERS)}, or give "
        "an object with predict(context) and update(outcome=, group=)."
    )


class OwnPlay:
    """A user's forecaster in one run, and what Nature can know of its next action."""

    def __init__(self, forecaster: Any, game: Game, is_watched: bool) -> None:
        self._forecaster, self._rules = forecaster, game.rules
        self._contexts, self._atoms = game.distribution.contexts, game.distribution.atoms.labels
        self._numbers = {action: a for a, action in enumerate(game.rules.actions)}
        self.is_guessed = is_watched and not hasattr(forecaster, "action_chances")
        self._habits = Habits(game.actions)
        self.rounded = 0  # forecasts that were not among the actions

    def chances(self, x: int) -> np.ndarray:
        """Its p. Asking it to predict would show Nature the action drawn."""
        if self.is_guessed:
            return self._habits.guess(x)
        answer = self._forecaster.action_chances(self._contexts[x])
        if (p := law_over(answer, len(self._numbers))) is None:
            raise InputError(
                f"action_chances gave {answer!r}. It must give a chance for each of the "
                f"{len(self._numbers):,} actions, and they must sum to 1."
            )
        return p

    def act(self, t: int, x: int) -> int:
        action, rules = self._forecaster.predict(self._contexts[x]), self._rules
        if rules.is_forecasting:
            action = chance(action, f"In round {t}, the forecaster's forecast")
        if isinstance(action, Hashable) and action in self._numbers:
            return self._numbers[action]
        if not rules.is_forecasting:
            raise InputError(
                f"In round {t} the forecaster gave {action!r}, not one of {listing(rules.actions)}."
            )
        distances = np.abs(rules.forecasts - action)
        self.rounded += bool(distances.min() > 1e-9)
        return int(distances.argmin())

    def learn(self, x: int, s: int, a: int, y: int) -> None:
        self._forecaster.update(outcome=self._rules.outcomes[y], group=self._atoms[s])
        if self.is_guessed:
            self._habits.note(x, a, y)


def law_over(answer: Any, size: int) -> np.ndarray | None:
    """A user's answer as chances that sum to 1, or None if it is not that."""
    try:
        chances = np.array(answer, dtype=float)
    except (TypeError, ValueError):
        return None
    if chances.shape == () and size == 2:
        chances = np.array([1 - chances, chances])
    is_law = chances.shape == (size,) and chances.min() >= 0 and abs(chances.sum() - 1) < 1e-9
    return chances if is_law else None

"""Nature's guess at the next action of a forecaster that does not tell its chances."""

import numpy as np

DEPTH = 3  # the steps that make a situation
RECALLED = 8  # the latest actions in each situation
MOST_SITUATIONS = 200_000
FADING = 0.01

Steps = tuple[tuple[int, int], ...]  # actions and their outcomes, oldest first
Situation = tuple[int | None, Steps]
ANY_CONTEXT = None


class Habits:
    """It expects what followed the longest run of recent steps that it has seen before.

    The steps are either the context's own or those of all contexts, whichever has lately guessed
    better. It uses the past alone, so a forecaster's random draws stay hidden.
    """

    def __init__(self, actions: int) -> None:
        self._actions = actions
        self._recent: dict[int | None, Steps] = {}
        self._followed: dict[Situation, tuple[int, ...]] = {}
        self._own_lead = 0.0  # how much better a context's own steps have guessed

    def guess(self, x: int) -> np.ndarray:
        expected = self._expected(x if self._own_lead >= 0 else ANY_CONTEXT)
        return np.bincount(expected, minlength=self._actions) / len(expected)

    def note(self, x: int, a: int, y: int) -> None:
        own, shared = (one.count(a) / len(one) for one in map(self._expected, (x, ANY_CONTEXT)))
        self._own_lead += FADING * (own - shared - self._own_lead)
        if len(self._followed) > MOST_SITUATIONS:
            self._followed.clear()
        for scope in (x, ANY_CONTEXT):
            for situation in self._situations(scope):
                self._followed[situation] = (*self._followed.get(situation, ()), a)[-RECALLED:]
            self._recent[scope] = (*self._recent.get(scope, ()), (a, y))[-DEPTH:]

    def _situations(self, scope: int | None) -> list[Situation]:
        """The longest first."""
        steps = self._recent.get(scope, ())
        return [(scope, steps[start:]) for start in range(len(steps))]

    def _expected(self, scope: int | None) -> tuple[int, ...]:
        for situation in self._situations(scope):
            if situation in self._followed:
                return self._followed[situation]
        steps = self._recent.get(scope)
        return (steps[-1][0] if steps else self._actions // 2,)

"""How Nature plays in a simulation. It never sees the action drawn in the same round."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from frontier.base.errors import InputError, one_of, option
from frontier.base.tolerances import EXACT
from frontier.game.game import Game
from frontier.game.nature import NatureKind
from frontier.learning.forecasters import law_over
from frontier.learning.targets import Target
from frontier.solver.bracketing import Goal
from frontier.solver.brackets import bracket_at
from frontier.solver.deadline import Deadline

ADVERSARIES = ("worst", "greedy", "lookahead", "switching", "random", "observed")
# Each spell must outweigh all before it, or the mirror images would only cancel out.
FIRST_SPELL, SPELL_GROWTH = 50, 10
FOREVER = 2**62

# (round, context, group or None, the forecaster's chances of each action) → the outcomes' chances
OwnAdversary = Callable[[int, Any, Any, np.ndarray], ArrayLike]


@dataclass(frozen=True)
class Adversary:
    name: str
    strategies: list[np.ndarray]
    function: OwnAdversary | None = None

    @classmethod
    def named(cls, choice: str | OwnAdversary, game: Game, target: Target) -> "Adversary":
        worst = target.worst
        if callable(choice):
            return cls("custom", [worst], choice)
        name = one_of(choice, ADVERSARIES, "adversary")
        if name in ("worst", "greedy", "lookahead") and target.lower <= EXACT and target.delta:
            worst = _worst_at(game, 0.0)  # any strategy proves 0, but this one strains the level
        if name == "observed":
            return cls(name, [_observed(game)])
        return cls(name, _hard_strategies(game, target) if name == "switching" else [worst])

    def spells(self, game: Game, rng: np.random.Generator) -> Iterator[tuple[int, np.ndarray]]:
        """Each strategy in turn, with the round at which it ends."""
        if self.name == "random":
            yield FOREVER, game.nature.random(game.contexts, rng)
        end = FIRST_SPELL if len(self.strategies) > 1 else FOREVER
        for strategy in cycle(self.strategies):
            yield end, strategy
            end *= SPELL_GROWTH


def _worst_at(game: Game, delta: float | None) -> np.ndarray:
    return bracket_at(game, delta, Goal(tighten=False), Deadline()).line.strategy


def _observed(game: Game) -> np.ndarray:
    rates = game.distribution.atoms.outcome_rates
    if not game.rules.nature.sees_group:
        raise InputError(
            "The observed adversary draws from rates that depend on the group, which an unaware "
            f"Nature cannot see. Use {option('nature', 'aware')} or {option('nature', 'observed')}."
        )
    if rates is None or not game.rules.is_binary:
        raise InputError("The observed adversary needs a Q with outcomes in [0, 1].")
    return np.stack([1 - rates, rates], axis=-1)


def _hard_strategies(game: Game, target: Target) -> list[np.ndarray]:
    """The worst strategies at the target's level and around it, then their mirror images.

    An aware Nature also borrows the unaware one's, which strain the constraint more.
    """
    deltas: list[float | None] = [None]
    if target.delta is not None:
        deltas = [*sorted({0.0, target.delta, max(2 * target.delta, game.distribution.tv)})]
    games = [game]
    if game.rules.nature is NatureKind.AWARE:
        games.append(Game(game.distribution, replace(game.rules, nature=NatureKind.UNAWARE)))
    shape = target.worst.shape
    distinct: dict[bytes, np.ndarray] = {}
    for delta in deltas:
        for one in games:
            strategy = np.broadcast_to(_worst_at(one, delta), shape).copy()
            if strategy[..., -1].std() > 1e-9 or not distinct:  # a constant one is soon learned
                distinct[strategy.tobytes()] = strategy
    return [*distinct.values(), *map(game.nature.mirror, distinct.values())]


def own_chances(
    function: OwnAdversary, game: Game, t: int, x: int, s: int, p: np.ndarray
) -> np.ndarray:
    """Ask a user's adversary, and hold it to Nature's limits."""
    Q, nature = game.distribution, game.nature
    group = Q.atoms.labels[s] if game.rules.nature.sees_group else None
    answer = function(t, Q.contexts[x], group, p.copy())
    if (chances := law_over(answer, nature.outcomes)) is None:
        raise InputError(
            f"In round {t} the adversary gave {answer!r}. It must give the chance of outcome 1, "
            "or a chance for each outcome."
        )
    low, high = nature.limits[min(x, len(nature.limits) - 1), min(s, nature.cells - 1)]
    if not low - 1e-9 <= chances[1] <= high + 1e-9:
        raise InputError(
            f"In round {t} the adversary gave {answer!r}, outside the observed Nature's limits "
            f"[{low:.6g}, {high:.6g}]. Raise the radius, or use the aware Nature."
        )
    return chances

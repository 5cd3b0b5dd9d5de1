"""How Nature plays in a simulation. It never sees the action drawn in the same round."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from frontier.base.errors import InputError, one_of, option
from frontier.base.printing import rounded_up
from frontier.base.tolerances import EXACT
from frontier.game.game import Game
from frontier.game.nature import UNAWARE
from frontier.learning.forecasters import law_over
from frontier.learning.targets import Target
from frontier.solver.bracketing import Goal
from frontier.solver.brackets import bracket_at
from frontier.solver.deadline import Deadline

ADVERSARIES = ("worst", "greedy", "lookahead", "switching", "random", "observed")
# Each spell must outweigh all before it, or the mirror images would only cancel out.
FIRST_SPELL, SPELL_GROWTH = 50, 10
FOREVER = 2**62

# (round, context, what Nature sees of the group, each action's chance) → the outcomes' chances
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
    """The strategy whose outcome rates are the data's."""
    rates, share = game.distribution.atoms.outcome_rates, game.rules.nature.awareness
    if not (share or game.nature.cells_are_atoms):
        raise InputError(
            "The observed adversary draws from rates that depend on the group, which this Nature "
            f"cannot see. Use {option('nature', 'aware')} or {option('nature', 'observed')}."
        )
    if rates is None or not game.rules.is_binary:
        raise InputError("The observed adversary needs a Q with outcomes in [0, 1].")
    if share and share < 1:
        # Each rate is share·(the chance if it learns the group) + the part that all groups have.
        highest = rates.max(axis=1, where=game.masses > 0, initial=0, keepdims=True)
        common = np.maximum(highest - share, 0)
        if (spread := (highest - rates)[game.masses > 0].max()) > share + 1e-9:
            raise InputError(
                f"The data's rates differ by up to {rounded_up(spread)} within a context, so the "
                "observed adversary needs at least that awareness."
            )
        rates = np.c_[(rates - common) / share, common / (1 - share)].clip(0, 1)
    return np.stack([1 - rates, rates], axis=-1)


def _hard_strategies(game: Game, target: Target) -> list[np.ndarray]:
    """The worst strategies at the target's level and around it, then their mirror images.

    A Nature that sees something of the group also borrows the unaware one's, which strain the
    constraint more.
    """
    deltas: list[float | None] = [None]
    if target.delta is not None:
        deltas = [*sorted({0.0, target.delta, max(2 * target.delta, game.distribution.tv)})]
    games = [game]
    if game.rules.nature.is_free and game.nature.cells > 1:
        games.append(Game(game.distribution, replace(game.rules, nature=UNAWARE)))
    shape = target.worst.shape
    distinct: dict[bytes, np.ndarray] = {}
    for delta in deltas:
        for one in games:
            strategy = np.broadcast_to(_worst_at(one, delta), shape).copy()
            if strategy[..., -1].std() > 1e-9 or not distinct:  # a constant one is soon learned
                distinct[strategy.tobytes()] = strategy
    return [*distinct.values(), *map(game.nature.mirror, distinct.values())]


def own_chances(
    function: OwnAdversary, game: Game, t: int, x: int, cell: int, p: np.ndarray
) -> np.ndarray:
    """Ask a user's adversary, and hold it to Nature's limits."""
    Q, nature = game.distribution, game.nature
    seen: Any = cell
    if not game.rules.nature.signal:  # the cells are the atoms, and then one for "learned nothing"
        has_learned = game.rules.nature != UNAWARE and cell < game.atoms
        seen = Q.atoms.labels[cell] if has_learned else None
    answer = function(t, Q.contexts[x], seen, p.copy())
    if (chances := law_over(answer, nature.outcomes)) is None:
        raise InputError(
            f"In round {t} the adversary gave {answer!r}. It must give the chance of outcome 1, "
            "or a chance for each outcome."
        )
    low, high = nature.limits[min(x, len(nature.limits) - 1), cell]
    if not low - 1e-9 <= chances[1] <= high + 1e-9:
        raise InputError(
            f"In round {t} the adversary gave {answer!r}, outside the observed Nature's limits "
            f"[{low:.6g}, {high:.6g}]. Raise the radius, or use the aware Nature."
        )
    return chances

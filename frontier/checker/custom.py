"""Calls a user's own reward and payoffs again. Files hold no code, so she passes them in."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np

from frontier.base.errors import InputError
from frontier.checker.game import Game

Function = Callable[[Any, Any, Any, Any], Any]


class CustomCriterion(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def payoff(self) -> Function: ...
    @property
    def measure(self) -> str: ...
    @property
    def by_group(self) -> bool: ...


class Evaluations(NamedTuple):
    kinds: np.ndarray  # (contexts,): those with equal values share a number
    reward: np.ndarray | None  # (kinds, atoms, outcomes, actions)
    payoffs: dict[str, np.ndarray]  # the same, with a last axis of coordinates


def evaluate(
    game: Game, criteria: Iterable[CustomCriterion], reward: Function | None
) -> Evaluations:
    functions = _functions(game, criteria, reward)
    kinds = np.zeros(len(game.law.contexts), dtype=int)
    seen: dict[tuple[bytes, ...], int] = {}
    tables: dict[str | None, list[np.ndarray]] = {name: [] for name in functions}
    for x, context in enumerate(game.law.contexts if functions else ()):
        here = {name: _table(game, name, function, context) for name, function in functions.items()}
        known = len(seen)
        kinds[x] = seen.setdefault(tuple(table.tobytes() for table in here.values()), known)
        if len(seen) > known:
            for name, table in here.items():
                tables[name].append(table)
    for name, by_kind in tables.items():
        if len({table.shape for table in by_kind}) > 1:
            raise InputError(f"{_title(name)} changes its length between contexts. Keep it fixed.")
    rewards = np.stack(tables[None])[..., 0] if None in tables else None
    return Evaluations(kinds, rewards, {name: np.stack(tables[name]) for name in game.custom})


def _functions(
    game: Game, criteria: Iterable[CustomCriterion], reward: Function | None
) -> dict[str | None, Function]:
    """Each payoff under its criterion's name, and the reward under None."""
    given = {criterion.name: criterion for criterion in criteria}
    functions: dict[str | None, Function] = {}
    for name, saved in game.custom.items():
        if name not in given:
            raise InputError(
                f"This result uses the custom criterion {name!r}, and files hold no code. "
                "Verify it from Python, and pass that criterion in criteria=[...]."
            )
        if saved != {"measure": given[name].measure, "by_group": given[name].by_group}:
            raise InputError(f"The criterion {name!r} was saved with {saved}. Pass that one.")
        functions[name] = given[name].payoff
    if game.has_custom_reward:
        if reward is None:
            raise InputError(
                "This result uses a custom reward, and files hold no code. Verify it from Python, "
                "and pass that function as reward=."
            )
        functions[None] = reward
    return functions


def _table(game: Game, name: str | None, function: Function, context: Any) -> np.ndarray:
    """One context's values, as (atoms, outcomes, actions, coordinates)."""
    values = [
        [[function(a, y, context, s) for a in game.actions] for y in game.outcomes]
        for s in game.law.atoms
    ]
    try:
        table = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{_title(name)} must give numbers, as many at every call.") from error
    if not table.size or not np.isfinite(table).all():
        raise InputError(f"{_title(name)} must give finite numbers; at {context!r} it did not.")
    table = table.reshape(*table.shape[:3], -1)
    if name is None and table.shape[3] > 1:
        raise InputError("The reward must be a single number.")
    return table


def _title(name: str | None) -> str:
    return "The reward" if name is None else f"The payoff of {name!r}"

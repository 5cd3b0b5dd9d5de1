"""Evaluates a user's reward and payoffs, and sorts contexts into kinds with equal payoffs."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.limits import MAX_CALLS, MAX_PAYOFF, MAX_TABLE, MIN_PAYOFF
from frontier.game.criteria import DISTRIBUTION_PARITY, Tables, compares_groups, define
from frontier.game.payoffs import Payoffs
from frontier.game.rules import Rules, name_of
from frontier.population.atoms import one_family

_REWARD = ""  # no criterion has this name


def _described(name: str) -> str:
    return "The reward" if name == _REWARD else f"The payoff of {name!r}"


class Kinds:
    """The kinds of context met so far. With `atom_groups`, `groups` are the atoms' labels."""

    def __init__(
        self, rules: Rules, groups: Sequence[Hashable], atom_groups: np.ndarray | None = None
    ) -> None:
        self._atom_groups = one_family(len(groups)) if atom_groups is None else atom_groups
        for criterion in rules.criteria:
            if self._atom_groups.max() == 0 and compares_groups(criterion):
                raise InputError(
                    f"{name_of(criterion)} compares groups, and there is only one "
                    f"({groups[0]!r}). Give two groups or more, or use "
                    f"{option('subject_to', None)}."
                )
        self._rules, self._groups = rules, groups
        self._shape = (len(groups), len(rules.outcomes), len(rules.actions))
        payoffs = {name: criterion.payoff for name, criterion in rules.custom.items()}
        reward = {} if rules.reward is None else {_REWARD: rules.reward}
        self._functions: dict[str, Callable[..., Any]] = {**payoffs, **reward}
        self._numbers: dict[bytes, int] = {}
        self._tables: list[dict[str, np.ndarray]] = []
        self._check_size()

    @property
    def count(self) -> int:
        return max(len(self._tables), 1)

    def of_all(self, contexts: Sequence[Hashable]) -> np.ndarray:
        if not self._functions:
            return np.zeros(len(contexts), dtype=np.int64)
        calls = len(contexts) * np.prod(self._shape)
        if calls > MAX_CALLS:
            raise InputError(
                f"Your function would be called {calls:,} times (contexts × groups × outcomes × "
                f"actions), and the limit is {MAX_CALLS:,}. Use fewer contexts or actions."
            )
        return np.array([self.of(context) for context in contexts], dtype=np.int64)

    def check_units(self) -> None:
        """Refuse payoffs that the solvers' absolute tolerances do not suit."""
        for name in self._functions:
            largest = max(np.abs(tables[name]).max() for tables in self._tables)
            if largest and not MIN_PAYOFF <= largest <= MAX_PAYOFF:
                raise InputError(
                    f"{_described(name)} reaches {largest:.3g} in size, and the solvers' "
                    f"tolerances need {MIN_PAYOFF:g} to {MAX_PAYOFF:g}. Change its units, and "
                    "those of its levels, so that it is near 1."
                )

    def of(self, context: Hashable) -> int:
        if not self._functions:
            return 0
        tables = {name: self._evaluate(name, context) for name in self._functions}
        key = b"".join(table.tobytes() for table in tables.values())
        if key not in self._numbers:
            self._check_size(sum(table.size for table in tables.values()))
            self._numbers[key] = len(self._tables)
            self._tables.append(tables)
        return self._numbers[key]

    def payoffs(self, first: int = 0, outcome_shortfalls: np.ndarray | None = None) -> Payoffs:
        """The payoffs of the kinds from `first` on.

        An outcome y between 0 and 1 costs y(1 − y) less than a draw of 0 or 1 with that mean,
        whatever the forecast. `outcome_shortfalls` is the mean of that in each atom.
        """
        rules = self._rules
        custom = {
            name: np.stack([tables[name] for tables in self._tables[first:]], axis=1)
            for name in self._functions
        }
        outcomes = np.array(rules.outcomes if rules.is_forecasting else [0.0], float)[:, None]
        reward = custom[_REWARD][0] if rules.reward else -((rules.forecasts - outcomes) ** 2)
        if outcome_shortfalls is not None and not rules.reward:
            reward = reward + outcome_shortfalls[:, None, None]
        tables = Tables(
            self._atom_groups, len(rules.actions), rules.forecasts, outcomes, reward, custom
        )
        definitions = [define(criterion, tables) for criterion in rules.criteria]
        return Payoffs(definitions, tables, kinds=self.count - first, outcomes=len(rules.outcomes))

    def _evaluate(self, name: str, context: Hashable) -> np.ndarray:
        """A function's values at one context, as (coordinates, groups, outcomes, actions)."""
        rules, function = self._rules, self._functions[name]
        values = [
            function(action, outcome, context, group)
            for group, outcome, action in product(self._groups, rules.outcomes, rules.actions)
        ]
        what = _described(name)
        try:
            table = np.array(values, dtype=float).reshape(len(values), -1)
        except (TypeError, ValueError) as error:
            raise InputError(f"{what} must give numbers, as many at every call.") from error
        if not table.size or not np.isfinite(table).all():
            raise InputError(f"{what} must give finite numbers; at context {context!r} it did not.")
        if self._tables and table.size != self._tables[0][name].size:
            raise InputError(f"{what} changes its length at context {context!r}. Keep it fixed.")
        own = rules.custom.get(name)
        if own and own.measure == "range" and not own.by_group and table.shape[1] == 1:
            raise InputError(f"{what} is one number, whose range is always 0. Add by_group=True.")
        if name == _REWARD and table.shape[1] > 1:
            raise InputError("The reward must be a single number.")
        if name == _REWARD and "loss" in rules.names and table.max() > 0:
            raise InputError(f"loss needs a reward of at most 0. Subtract {table.max():g} from it.")
        return table.T.reshape(-1, *self._shape)

    def _check_size(self, custom_entries: int = 0) -> None:
        # Regret sets every action against every other, and so do the thresholds of a distribution.
        widths = [
            self._shape[2] if name.endswith("regret") or name == DISTRIBUTION_PARITY else 1
            for name in self._rules.built_in_names
            if name
        ]
        entries = (len(self._tables) + 1) * (custom_entries + sum(widths) * np.prod(self._shape))
        entries *= len(self._atom_groups)
        if entries > MAX_TABLE:
            raise InputError(
                f"The payoffs need a table of at least {entries:,} entries, and the limit is "
                f"{MAX_TABLE:,}. Use fewer actions, groups or contexts."
            )

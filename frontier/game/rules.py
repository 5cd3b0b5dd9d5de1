"""The rules of a game: all that defines it but Q and the level of its main constraint."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypedDict

import numpy as np

from frontier.base.errors import ROUNDING, InputError, number_within, one_of, option, whole_number
from frontier.base.labels import plain_label
from frontier.base.limits import MAX_ACTIONS, MAX_OUTCOMES
from frontier.game.criteria import BUILT_IN, GROUP_CALIBRATION, PARITY, Criterion
from frontier.game.nature import Nature, NatureLike, nature_of

Reward = Callable[[Any, Any, Any, Any], float]
CriterionLike = str | Criterion
Actions = int | Iterable[Any]
Also = Mapping[Any, float] | None

CONTINUOUS = "continuous"
SEARCHED_ACTIONS = 101  # the grid on which a game of all forecasts is searched


class GameOptions(TypedDict, total=False):
    """The options of `Rules.checked` but Nature, for calls that play several Natures."""

    actions: Actions
    minimize: CriterionLike
    subject_to: CriterionLike | None
    also: Also
    radius: float | None
    reward: Reward | None
    outcomes: Iterable[Any] | None


@dataclass(frozen=True)
class Rules:
    nature: Nature
    radius: float
    actions: tuple[Any, ...]
    outcomes: tuple[Any, ...]
    reward: Reward | None
    minimize: CriterionLike
    subject_to: CriterionLike | None
    also: tuple[tuple[CriterionLike, float], ...]
    is_continuous: bool = False  # every forecast may be played; `actions` is the search's grid

    @classmethod
    def checked(
        cls,
        *,
        nature: NatureLike = "aware",
        radius: float | None = None,
        actions: Actions = 101,
        outcomes: Iterable[Any] | None = None,
        reward: Reward | None = None,
        minimize: CriterionLike = GROUP_CALIBRATION,
        subject_to: CriterionLike | None = PARITY,
        also: Also = None,
    ) -> "Rules":
        """Rules from a user's options."""
        if also is not None and not isinstance(also, Mapping):
            raise InputError(f"also must be a dict from criteria to levels, not {also!r}.")
        if reward is not None and not callable(reward):
            raise InputError("reward must be a function of (action, outcome, context, group).")
        is_continuous = isinstance(actions, str) and actions == CONTINUOUS
        return cls(
            nature=nature_of(nature),
            radius=0.0 if radius is None else number_within(radius, "The radius", 0, 1),
            actions=_actions(SEARCHED_ACTIONS if is_continuous else actions),
            is_continuous=is_continuous,
            outcomes=(0, 1) if outcomes is None else _choices(outcomes, "outcomes", MAX_OUTCOMES),
            reward=reward,
            minimize=minimize,
            subject_to=None if subject_to == "none" else subject_to,
            also=tuple(
                (criterion, number_within(level, f"The level of {name_of(criterion)}"))
                for criterion, level in (also or {}).items()
            ),
        )

    def __post_init__(self) -> None:
        observed = option("nature", "observed")
        if self.radius and self.nature.is_free:
            raise InputError(f"A radius limits the observed Nature alone. Add {observed}.")
        if not self.nature.is_free and not self.is_binary:
            raise InputError("The observed Nature has the outcomes 0 and 1. Leave outcomes out.")
        if len({c for c in self.criteria if name_of(c) in self.custom}) > len(self.custom):
            raise InputError("Two different criteria share a name. Give each its own.")
        for name in self.criteria:
            if self.is_continuous:
                self._check_continuous(name)
            if isinstance(name, Criterion):
                continue
            if name == "predictive-parity":
                raise InputError(
                    "predictive-parity divides by masses that the Player controls, so it cannot "
                    "be optimised. Measure it with audit."
                )
            definition = BUILT_IN[one_of(name, BUILT_IN, "criterion")]
            if definition.needs_fixed_outcomes and (self.nature.is_free or self.radius):
                raise InputError(
                    f"{name} divides by masses that Nature controls, so it needs fixed outcomes: "
                    f"use {observed}, with no radius."
                )
            if not (definition.uses_reward and self.reward) and not self.is_forecasting:
                odd = next(v for v in self.actions + self.outcomes if not _is_chance(v))
                raise InputError(
                    f"{name} needs actions and outcomes that are numbers in [0, 1], unlike {odd!r}"
                    + (", or a reward of your own." if definition.uses_reward else ".")
                )

    def _check_continuous(self, criterion: CriterionLike) -> None:
        if isinstance(criterion, Criterion):
            cause = f"Your criterion {criterion.name!r} is known only at the actions of a grid"
        elif criterion in ("regret", "group-regret"):
            cause = f"{criterion} has a coordinate for each rival action"
        elif self.reward and criterion in BUILT_IN and BUILT_IN[criterion].uses_reward:
            cause = f"With your reward, {criterion} is known only at the actions of a grid"
        else:
            return
        raise InputError(
            f"{cause}, so it cannot have {option('actions', CONTINUOUS)}. Use a grid, such as "
            f"{option('actions', SEARCHED_ACTIONS)}."
        )

    @cached_property
    def criteria(self) -> tuple[CriterionLike, ...]:
        """The objective, then the constraints."""
        main = () if self.subject_to is None else (self.subject_to,)
        return (self.minimize, *main, *(criterion for criterion, _ in self.also))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name_of(criterion) for criterion in self.criteria)

    @cached_property
    def built_in_names(self) -> tuple[str, ...]:
        """Blank for a user's criterion, of which no theorem speaks, whatever she called it."""
        return tuple("" if name in self.custom else name for name in self.names)

    @cached_property
    def custom(self) -> dict[str, Criterion]:
        return {c.name: c for c in self.criteria if isinstance(c, Criterion)}

    @property
    def is_binary(self) -> bool:
        return self.outcomes == (0, 1)

    @cached_property
    def is_forecasting(self) -> bool:
        return all(map(_is_chance, self.actions + self.outcomes))

    @cached_property
    def forecasts(self) -> np.ndarray:
        """The actions as numbers. Actions that are not forecasts are spread evenly on [0, 1]."""
        if self.is_forecasting:
            return np.array(self.actions, dtype=float)
        return np.linspace(0, 1, len(self.actions))

    @cached_property
    def grid_step(self) -> float | None:
        """h, if the actions are the even grid and the outcomes are 0 and 1."""
        even = np.linspace(0, 1, len(self.actions))
        if self.is_forecasting and self.is_binary and len(even) > 1 and not self.is_continuous:
            on_grid = np.abs(np.sort(self.forecasts) - even).max() < 1e-14
            return float(even[1]) if on_grid else None
        return None

    @cached_property
    def rounding(self) -> float:
        """ρ: the furthest that a point of [0, 1] lies from an action."""
        if self.is_continuous:
            return 0.0
        forecasts = np.sort(self.forecasts)
        return float(max(forecasts[0], 1 - forecasts[-1], np.diff(forecasts).max(initial=0) / 2))

    @property
    def spans_outcomes(self) -> bool:
        """Whether 0 and 1 are actions, so that any forecast can be rounded without bias."""
        return self.is_forecasting and self.forecasts.min() == 0 and self.forecasts.max() == 1

    @property
    def has_default_criteria(self) -> bool:
        return self.names == (GROUP_CALIBRATION, PARITY) and not self.also

    def levels(self, delta: float | None) -> np.ndarray:
        """The level of each constraint."""
        main = [] if self.subject_to is None else [delta]
        return np.array(main + [level for _, level in self.also], dtype=float)

    def non_affine(self) -> list[str]:
        """The criteria that cannot take a fractional outcome."""
        return [
            name
            for name in self.names
            if name in self.custom
            or not BUILT_IN[name].affine
            or (BUILT_IN[name].uses_reward and self.reward is not None)
        ]


def name_of(criterion: CriterionLike) -> str:
    return criterion.name if isinstance(criterion, Criterion) else criterion


def _is_chance(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 1


def _actions(actions: Actions) -> tuple[Any, ...]:
    if isinstance(actions, str):
        raise InputError(
            f"The actions must be a number, a list or {CONTINUOUS!r}, not {actions!r}."
        )
    if isinstance(actions, Iterable):
        return _choices(actions, "actions", MAX_ACTIONS, fewest=1)
    count = whole_number(actions, "The number of actions", 2, MAX_ACTIONS)
    return tuple(step / (count - 1) for step in range(count))


def _plain(value: Any) -> Any:
    """As a saved file will hold it."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(str(value) if isinstance(value, np.floating) else value)
        return min(max(number, 0.0), 1.0) if -ROUNDING <= number <= 1 + ROUNDING else number
    return plain_label(value)


def _choices(values: Iterable[Any], what: str, most: int, fewest: int = 2) -> tuple[Any, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"The {what} must be a list, not {values!r}.")
    listed: Sequence[Any] = values if isinstance(values, range) else list(values)
    whole_number(len(listed), f"The number of {what}", fewest, most)
    choices = tuple(_plain(value) for value in listed)
    if not all(choice == choice for choice in choices):
        raise InputError(f"The {what} must be numbers or labels, and not NaN.")
    if len(set(choices)) < len(choices):
        raise InputError(f"The {what} must all differ. Remove the repeats.")
    return choices

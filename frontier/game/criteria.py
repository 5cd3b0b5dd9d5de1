"""Criteria: each is a vector payoff m(a, y, x, s) and a measure.

A payoff is written as a few terms, each a weight for every (kind, group, outcome, action) and
a form that says which coordinates get it. Contexts with the same payoffs are of one *kind*;
under the built-in criteria and the default reward there is only one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from frontier.errors import InputError, one_of
from frontier.game.measures import L1, MEASURES, Measure, Range, Shortfall

# The forms of a term. With weights w and the action a played, counting from the term's start:
SINGLE = 0  # coordinate 0 gets w[a]
OWN = 1  # coordinate a gets w[a]
EVERY = 2  # every coordinate b gets w[a]
RIVALS = 3  # every coordinate b gets w[b]

PARITY = "demographic-parity"
GROUP_CALIBRATION = "group-calibration"


class Term(NamedTuple):
    form: int
    weights: np.ndarray  # broadcasts to (kinds, groups, outcomes, actions)
    starts: np.ndarray  # (groups,): the first coordinate that a member of each group moves


class Payoff(NamedTuple):
    """Coordinate j is a mean given S = given_group[j] and Y = given_outcome[j]; −1 is neither."""

    terms: list[Term]
    given_group: np.ndarray
    given_outcome: np.ndarray


@dataclass(frozen=True)
class Tables:
    """What payoffs are made of. Each array broadcasts to (kinds, groups, outcomes, actions)."""

    groups: int
    actions: int
    forecast: np.ndarray
    outcome: np.ndarray
    reward: np.ndarray
    custom: Mapping[str, np.ndarray] = field(default_factory=dict)  # coordinates come first


@dataclass(frozen=True)
class Definition:
    name: str
    measure: Measure
    payoff: Callable[[Tables], Payoff]
    uses_reward: bool = False
    affine: bool = True  # in y, under the default reward, so that y may be fractional
    needs_fixed_outcomes: bool = False


def _per_action(
    tables: Tables, *terms: tuple[int, np.ndarray], by_group: bool, conditional: bool = False
) -> Payoff:
    """A coordinate for each action, or for each group and action."""
    groups = np.arange(tables.groups)
    owners = np.repeat(groups if by_group else 0, tables.actions)
    starts = groups * tables.actions * by_group
    nobody = np.full_like(owners, -1)
    return Payoff(
        [Term(*term, starts) for term in terms], owners if conditional else nobody, nobody
    )


def _means(tables: Tables, *quantities: np.ndarray, by_group: bool) -> Payoff:
    """The mean of each quantity: overall, or given each group in turn."""
    groups = np.arange(tables.groups)
    owners = groups if by_group else np.array([-1])
    terms = [
        Term(SINGLE, quantity, index * len(owners) + groups * by_group)
        for index, quantity in enumerate(quantities)
    ]
    given_group = np.tile(owners, len(terms))
    return Payoff(terms, given_group, np.full_like(given_group, -1))


def _calibration(tables: Tables, *, by_group: bool) -> Payoff:
    residual = tables.forecast - tables.outcome
    return _per_action(tables, (OWN, residual), by_group=by_group, conditional=by_group)


def _regret(tables: Tables, *, by_group: bool) -> Payoff:
    return _per_action(tables, (EVERY, tables.reward), (RIVALS, -tables.reward), by_group=by_group)


def _forecasts_given(tables: Tables, *outcomes: int) -> Payoff:
    """E[A | Y = y, S = s] for each of the outcomes y."""
    masked = [tables.forecast * (tables.outcome == outcome) for outcome in outcomes]
    payoff = _means(tables, *masked, by_group=True)
    return payoff._replace(given_outcome=np.repeat(outcomes, tables.groups))


_DEFINITIONS = [
    Definition("calibration", L1(), lambda t: _calibration(t, by_group=False)),
    Definition(GROUP_CALIBRATION, L1(), lambda t: _calibration(t, by_group=True)),
    Definition("regret", Shortfall(), lambda t: _regret(t, by_group=False), uses_reward=True),
    Definition("group-regret", Shortfall(), lambda t: _regret(t, by_group=True), uses_reward=True),
    Definition(PARITY, Range(), lambda t: _means(t, t.forecast, by_group=True)),
    Definition(
        "equalized-payoffs",
        Range(),
        lambda t: _means(t, t.reward, by_group=True),
        uses_reward=True,
        affine=False,
    ),
    Definition(
        "loss",
        Shortfall(),
        lambda t: _means(t, t.reward, by_group=False),
        uses_reward=True,
        affine=False,
    ),
    Definition(
        "equalized-odds",
        Range(parts=2),
        lambda t: _forecasts_given(t, 0, 1),
        affine=False,
        needs_fixed_outcomes=True,
    ),
    Definition(
        "equal-opportunity",
        Range(),
        lambda t: _forecasts_given(t, 1),
        affine=False,
        needs_fixed_outcomes=True,
    ),
]
BUILT_IN = {definition.name: definition for definition in _DEFINITIONS}


@dataclass(frozen=True)
class Criterion:
    """A criterion of your own, usable wherever a criterion's name is.

    `payoff(action, outcome, context, group)` gets labels and returns a number or a vector.
    `measure` turns its mean v into a violation: "l1" is Σ|v|, "shortfall" is max(0, −min v),
    and "range" is max v − min v. With `by_group`, v holds the mean given each group, and
    "range" compares the groups on each coordinate.

    >>> Criterion("bias", lambda a, y, x, s: a - y, "l1", by_group=True).name
    'bias'
    """

    name: str
    payoff: Callable[[Any, Any, Any, Any], ArrayLike]
    measure: str
    by_group: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name in ("", "none", *BUILT_IN):
            raise InputError(f"{self.name!r} cannot name a new criterion. Give it its own name.")
        if not callable(self.payoff):
            raise InputError(f"The payoff of {self.name!r} must be a function of (a, y, x, s).")
        one_of(self.measure, MEASURES, "measure")


def define(criterion: "str | Criterion", tables: Tables) -> Definition:
    """The definition behind a name or a user's criterion."""
    if not isinstance(criterion, Criterion):
        return BUILT_IN[criterion]
    name, by_group = criterion.name, criterion.by_group
    measure = MEASURES[criterion.measure]()
    if isinstance(measure, Range) and by_group:
        measure = Range(parts=len(tables.custom[name]))
    return Definition(name, measure, lambda t: _means(t, *t.custom[name], by_group=by_group))


def compares_groups(criterion: "str | Criterion") -> bool:
    if isinstance(criterion, Criterion):
        return criterion.by_group and criterion.measure == Range.name
    return isinstance(BUILT_IN[criterion].measure, Range)

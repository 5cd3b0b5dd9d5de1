"""Criteria: each is a vector payoff m(a, y, x, s) and a measure.

A payoff is written as a few terms, each a weight for every (kind, atom, outcome, action) and
a form that says which coordinates get it. Contexts with the same payoffs are of one *kind*;
under the built-in criteria and the default reward there is only one.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from frontier.base.errors import InputError, one_of
from frontier.game.measures import L1, Measure, Range, Shortfall

# The forms of a term. With weights w and the action a played, counting from the term's start:
SINGLE = 0  # coordinate 0 gets w[a]
OWN = 1  # coordinate a gets w[a]
EVERY = 2  # every coordinate b gets w[a]
RIVALS = 3  # every coordinate b gets w[b]

PARITY = "demographic-parity"
DISTRIBUTION_PARITY = "distribution-parity"
PARITIES = (PARITY, DISTRIBUTION_PARITY)  # no policy takes either above TV, so δ is τ·TV
GROUP_CALIBRATION = "group-calibration"
WORST_CALIBRATION = "worst-group-calibration"
WEIGHTED_CALIBRATION = "weighted-group-calibration"
GROUP_CALIBRATIONS = (GROUP_CALIBRATION, WORST_CALIBRATION, WEIGHTED_CALIBRATION)
MEASURES = ("l1", "linf", "shortfall", "range")


class Term(NamedTuple):
    form: int
    weights: np.ndarray  # broadcasts to (kinds, atoms, outcomes, actions)
    starts: np.ndarray  # (atoms,): the first coordinate that a member of each atom moves


class Payoff(NamedTuple):
    """Coordinate j is a mean given S = given_group[j] and Y = given_outcome[j]; −1 is neither."""

    terms: list[Term]
    given_group: np.ndarray
    given_outcome: np.ndarray


@dataclass(frozen=True)
class Tables:
    """What payoffs are made of. Each array broadcasts to (kinds, atoms, outcomes, actions).

    An atom is a set of groups that someone belongs to: a single group, unless groups overlap.
    """

    atom_groups: np.ndarray  # (families, atoms): each atom's group in each family
    actions: int
    forecast: np.ndarray
    outcome: np.ndarray
    reward: np.ndarray
    custom: Mapping[str, np.ndarray] = field(default_factory=dict)  # coordinates come first

    @property
    def groups(self) -> int:
        return int(self.atom_groups.max()) + 1

    def owners(self, by_group: bool) -> np.ndarray:
        """Whose coordinates each atom moves: those of a group in each family, or everyone's."""
        return self.atom_groups if by_group else np.zeros_like(self.atom_groups[:1])


@dataclass(frozen=True)
class Definition:
    name: str
    meaning: str  # what its violation is, in plain words
    measure: Measure
    payoff: Callable[[Tables], Payoff]
    parts: Callable[[Tables], int] | None = None  # of the measure, where they depend on the game
    uses_reward: bool = False
    affine: bool = True  # in y, under the default reward, so that y may be fractional
    needs_fixed_outcomes: bool = False

    def measure_for(self, tables: Tables) -> Measure:
        return replace(self.measure, parts=self.parts(tables)) if self.parts else self.measure


def _per_action(
    tables: Tables, *terms: tuple[int, np.ndarray], by_group: bool, conditional: bool = False
) -> Payoff:
    """A coordinate for each action, or for each group and action."""
    groups = np.repeat(np.arange(tables.groups if by_group else 1), tables.actions)
    nobody = np.full_like(groups, -1)
    placed = [
        Term(*term, owners * tables.actions) for term in terms for owners in tables.owners(by_group)
    ]
    return Payoff(placed, groups if conditional else nobody, nobody)


def _means(tables: Tables, *quantities: np.ndarray, by_group: bool) -> Payoff:
    """The mean of each quantity: overall, or given each group in turn."""
    groups = np.arange(tables.groups) if by_group else np.array([-1])
    terms = [
        Term(SINGLE, quantity, index * len(groups) + owners)
        for index, quantity in enumerate(quantities)
        for owners in tables.owners(by_group)
    ]
    given_group = np.tile(groups, len(quantities))
    return Payoff(terms, given_group, np.full_like(given_group, -1))


def _calibration(tables: Tables, *, by_group: bool, conditional: bool) -> Payoff:
    residual = tables.forecast - tables.outcome
    return _per_action(tables, (OWN, residual), by_group=by_group, conditional=conditional)


def _regret(tables: Tables, *, by_group: bool) -> Payoff:
    return _per_action(tables, (EVERY, tables.reward), (RIVALS, -tables.reward), by_group=by_group)


def _forecasts_given(tables: Tables, *outcomes: int) -> Payoff:
    """E[A | Y = y, S = s] for each of the outcomes y."""
    masked = [tables.forecast * (tables.outcome == outcome) for outcome in outcomes]
    payoff = _means(tables, *masked, by_group=True)
    return payoff._replace(given_outcome=np.repeat(outcomes, tables.groups))


def thresholds(forecasts: np.ndarray) -> np.ndarray:
    """The actions in order. Every forecast reaches the lowest, so it is left out unless alone."""
    return np.sort(forecasts)[min(1, len(forecasts) - 1) :]


def _tails(tables: Tables) -> Payoff:
    """P(A ≥ t | S = s) for each threshold t."""
    reached = 1.0 * (tables.forecast >= thresholds(tables.forecast)[:, None])
    return _means(tables, *reached, by_group=True)


_DEFINITIONS = [
    Definition(
        "calibration",
        "how far, on average, a forecast lies from the outcome rate of those who got it",
        L1(),
        lambda t: _calibration(t, by_group=False, conditional=False),
    ),
    Definition(
        GROUP_CALIBRATION,
        "the calibration error within each group, summed over the groups",
        L1(),
        lambda t: _calibration(t, by_group=True, conditional=True),
    ),
    Definition(
        WORST_CALIBRATION,
        "the largest calibration error within any group",
        L1(),
        lambda t: _calibration(t, by_group=True, conditional=True),
        parts=lambda t: t.groups,
    ),
    Definition(
        WEIGHTED_CALIBRATION,
        "the calibration error within each group, times the group's share, summed over the groups",
        L1(),
        lambda t: _calibration(t, by_group=True, conditional=False),
    ),
    Definition(
        "regret",
        "how much less the forecasts earn than the best constant forecast would",
        Shortfall(),
        lambda t: _regret(t, by_group=False),
        uses_reward=True,
    ),
    Definition(
        "group-regret",
        "the largest regret within any group, times that group's share",
        Shortfall(),
        lambda t: _regret(t, by_group=True),
        uses_reward=True,
    ),
    Definition(
        PARITY,
        "the largest gap between two groups' mean forecasts",
        Range(),
        lambda t: _means(t, t.forecast, by_group=True),
    ),
    Definition(
        DISTRIBUTION_PARITY,
        "the largest gap between two groups' chances of a forecast above any one threshold",
        Range(),
        _tails,
        parts=lambda t: len(thresholds(t.forecast)),
    ),
    Definition(
        "equalized-payoffs",
        "the largest gap between two groups' mean losses",
        Range(),
        lambda t: _means(t, t.reward, by_group=True),
        uses_reward=True,
        affine=False,
    ),
    Definition(
        "loss",
        "the mean loss, which by default is the squared error or Brier score",
        Shortfall(),
        lambda t: _means(t, t.reward, by_group=False),
        uses_reward=True,
        affine=False,
    ),
    Definition(
        "equalized-odds",
        "the largest gap between two groups' mean forecasts, among people with the same outcome",
        Range(parts=2),
        lambda t: _forecasts_given(t, 0, 1),
        affine=False,
        needs_fixed_outcomes=True,
    ),
    Definition(
        "equal-opportunity",
        "the largest gap between two groups' mean forecasts, among people whose outcome is 1",
        Range(),
        lambda t: _forecasts_given(t, 1),
        affine=False,
        needs_fixed_outcomes=True,
    ),
]
BUILT_IN = {definition.name: definition for definition in _DEFINITIONS}
# This list never grows: a user may already have given a later criterion's name to one of her own.
_RESERVED = (
    *("", "none", "calibration", GROUP_CALIBRATION, "regret", "group-regret", PARITY),
    *("equalized-payoffs", "loss", "equalized-odds", "equal-opportunity"),
)


@dataclass(frozen=True)
class Criterion:
    """A criterion of your own, usable wherever a criterion's name is.

    Parameters
    ----------
    name : str
    payoff : callable
        A function of the labels (action, outcome, context, group) that returns a number or a
        vector. If groups overlap, `group` names the person's intersection of them.
    measure : {"l1", "linf", "shortfall", "range"}
        What turns the payoff's mean v into a violation: Σ|v|, max|v|, max(0, −min v), or
        max v − min v.
    by_group : bool, default False
        Let v hold the mean given each group. A range then compares the groups on each coordinate.

    Examples
    --------
    >>> Criterion("bias", lambda a, y, x, s: a - y, "l1", by_group=True).name
    'bias'
    """

    name: str
    payoff: Callable[[Any, Any, Any, Any], ArrayLike]
    measure: str
    by_group: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name in _RESERVED:
            raise InputError(f"{self.name!r} cannot name a new criterion. Give it its own name.")
        if not callable(self.payoff):
            raise InputError(f"The payoff of {self.name!r} must be a function of (a, y, x, s).")
        one_of(self.measure, MEASURES, "measure")


def define(criterion: "str | Criterion", tables: Tables) -> Definition:
    """The definition behind a name or a user's criterion."""
    if not isinstance(criterion, Criterion):
        return BUILT_IN[criterion]
    name, by_group = criterion.name, criterion.by_group
    quantities = len(tables.custom[name])
    measure = {
        "l1": L1(),
        "linf": L1(parts=quantities * (tables.groups if by_group else 1)),
        "shortfall": Shortfall(),
        "range": Range(parts=quantities if by_group else 1),
    }[criterion.measure]
    return Definition(name, "", measure, lambda t: _means(t, *t.custom[name], by_group=by_group))


def compares_groups(criterion: "str | Criterion") -> bool:
    if isinstance(criterion, Criterion):
        return criterion.by_group and criterion.measure == "range"
    return isinstance(BUILT_IN[criterion].measure, Range)

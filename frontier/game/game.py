"""A game: rules played on a distribution Q."""

from functools import cached_property

import numpy as np
from scipy import sparse

from frontier.base.errors import InputError, option
from frontier.base.limits import MAX_GROUPS, MAX_SWEEP
from frontier.game.criteria import BUILT_IN
from frontier.game.kinds import Kinds
from frontier.game.moves import Moves
from frontier.game.rules import Rules
from frontier.population.atoms import by_group
from frontier.population.distribution import Distribution

_AFFINE = "calibration, parity, regret or squared loss"


class Game:
    """Criterion 0 is the objective, and the others are constraints.

    The criteria compare `groups`. Masses, strategies and payoffs have an axis of `atoms`, which
    are the groups themselves unless those overlap.
    """

    def __init__(self, distribution: Distribution, rules: Rules) -> None:
        _check(distribution, rules)
        self.distribution, self.rules = distribution, rules
        self.masses = distribution.atoms.masses
        self.contexts, self.atoms = self.masses.shape
        self.groups, self.actions = len(distribution.groups), len(rules.actions)
        kinds = Kinds(rules, distribution.atoms.labels, distribution.atoms.groups)
        self.kinds = kinds.of_all(distribution.contexts)
        kinds.check_units()
        shortfalls = None if rules.nature.is_free else distribution.atoms.outcome_shortfalls
        self.payoffs = kinds.payoffs(outcome_shortfalls=shortfalls)
        outcome_shares = None
        if not rules.nature.is_free:
            rates = distribution.atoms.outcome_rates
            assert rates is not None
            self.nature = Moves.near(rates, rules.radius)
            outcome_shares = self.outcome_masses(np.stack([1 - rates, rates], axis=-1)).sum(axis=0)
        else:
            self.nature = Moves.free(
                rules.nature.matrix(distribution.atoms.labels), len(rules.outcomes)
            )
        divisors = self.payoffs.conditioning_masses(self.masses.sum(axis=0), outcome_shares)
        for empty in np.flatnonzero(divisors == 0):
            raise InputError(
                f"Group {distribution.groups[self.payoffs.given_group[empty]]!r} has no outcome "
                f"{self.payoffs.given_outcome[empty]}, so its mean forecast given that outcome is "
                f"undefined. Leave the group out with {option('only_group')}, or use another "
                "criterion."
            )
        self.scale = 1 / divisors

    def costs(self, direction: np.ndarray) -> np.ndarray:
        """⟨λ, m⟩ for each (kind, atom, outcome, action)."""
        return self.payoffs.costs(direction * self.scale)

    def outcome_masses(self, strategy: np.ndarray) -> np.ndarray:
        """P(x, s, y) under a strategy of Nature's."""
        return self.masses[:, :, None] * self.nature.chances(strategy)

    @cached_property
    def seen_laws(self) -> np.ndarray:
        """Each group's law of what Nature sees, a context and a cell, as (rows, groups).

        The contexts of a cell that holds one atom alone differ only in scale, so they are one row.
        """
        Q, signal = self.distribution, self.nature.signal
        if self.nature.cells == 1:
            return Q.conditionals
        if self.nature.cells_are_atoms:
            holds = (Q.atoms.groups[..., None] == np.arange(self.groups)).any(axis=0)
            return self.masses.sum(axis=0)[:, None] * holds / Q.shares
        is_shared = np.count_nonzero(signal, axis=0) > 1
        rows = [self.masses * column for column in signal.T[is_shared]]
        rows.append(self.masses.sum(axis=0) * signal.T[~is_shared])
        return by_group(np.concatenate(rows), Q.atoms.groups) / Q.shares

    @cached_property
    def seen_distances(self) -> np.ndarray:
        """The most by which Nature can set each pair of groups' mean outcomes apart."""
        laws = np.ascontiguousarray(self.seen_laws.T)
        return np.array([np.abs(laws - law).sum(axis=1) / 2 for law in laws])

    @cached_property
    def table(self) -> sparse.csr_array:
        """m, with a row for each (kind, atom, outcome, action)."""
        return sparse.csr_array(self.payoffs.table @ sparse.diags_array(self.scale))


def _check(distribution: Distribution, rules: Rules) -> None:
    if not isinstance(distribution, Distribution):
        raise InputError(
            f"Q must be a frontier.Distribution, not a {type(distribution).__name__}. "
            "Make one with Distribution.from_joint, from_data or from_file."
        )
    size = distribution.atoms.masses.size * len(rules.actions)
    if size > MAX_SWEEP:
        raise InputError(
            f"Contexts × groups × actions is {size:,}, and the limit is {MAX_SWEEP:,}. "
            "Use fewer actions, or bin the features."
        )
    atoms = len(distribution.atoms.labels)
    if atoms > MAX_GROUPS and (rules.nature.awareness or rules.radius):
        raise InputError(
            f"This Nature picks a rate for each of the {atoms:,} intersections of the groups, and "
            f"the limit is {MAX_GROUPS}. Use fewer sensitive columns, or the unaware Nature."
        )
    if not rules.nature.is_free and distribution.outcome_rates is None:
        raise InputError(
            "The observed Nature needs outcomes, and this Q has none. Give them when you build it: "
            f"for a table file, name their column with {option('outcome')}."
        )
    if distribution.fractional_outcomes:
        _check_fractions(distribution, rules)


def _check_fractions(distribution: Distribution, rules: Rules) -> None:
    """Squared loss needs the outcomes' spread, unless Nature is free and does best with 0 and 1."""
    is_fixed = not rules.nature.is_free and not rules.radius
    for name in rules.non_affine():
        is_squared = (
            name in rules.built_in_names and BUILT_IN[name].uses_reward and not rules.reward
        )
        if is_squared and is_fixed and distribution.atoms.outcome_shortfalls is None:
            raise InputError(
                f"{name} needs the spread of these fractional outcomes, and this Q has only their "
                "means. Build it again from its rows."
            )
        if not (is_squared and (is_fixed or (name == "loss" and rules.nature.is_free))):
            remedy = f"{option('nature', 'observed')} with no radius" if is_squared else _AFFINE
            raise InputError(
                f"{name} is not affine in the outcome, so here it needs outcomes that are 0 or 1, "
                f"and these are fractional. Use {remedy}, or threshold the outcomes."
            )

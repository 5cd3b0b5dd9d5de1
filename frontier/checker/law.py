"""Q, from the saved masses alone. They are normalised exactly, whatever they sum to."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from frontier.base.files import Document
from frontier.base.label_lists import labels_from_json
from frontier.base.labels import label_from_json
from frontier.checker.entries import TOLERANCE, Flaw, in_chunks, numbers, positions, require
from frontier.checker.rationals import Rationals


class Law:
    """Overlapping groups are read from their atoms: the sets of groups that people belong to.

    `weights` are the masses as saved, whose exact sum is `total`, and `joint` is their quotient.
    Those and `rates` are (contexts, atoms), and `members` gives each atom's group in each family.
    `masses` is Q(x, s) and `conditionals` is Q^s(x), both as (contexts, groups).
    """

    def __init__(self, stored: Document) -> None:
        self.groups = self.atoms = [label_from_json(group) for group in stored["groups"]]
        self.contexts = labels_from_json(stored["contexts"])
        is_fractional = stored.get("fractional_outcomes")
        self.members, self.overlaps = np.arange(len(self.groups))[None], bool(stored.get("atoms"))
        if self.overlaps:
            stored = stored["atoms"]
            self.atoms = [label_from_json(atom) for atom in stored["labels"]]
            self.members = _members(stored["groups"], len(self.atoms), len(self.groups))
        shape = (len(self.contexts), len(self.atoms))
        masses = numbers(stored["masses"], shape, "the table of masses")
        require((masses >= 0).all(), "a mass is negative")
        self.weights = masses
        of_atoms = self._totals(lambda chunk: Rationals.of(masses[chunk]))
        of_groups, self.total = self.by_group(of_atoms[None])[0], of_atoms.sum()
        require(masses.size and of_groups.all(), "a group has no mass")
        self.exact_shares = of_groups / self.total
        self.shares = self.exact_shares.astype(float)
        self.joint = masses / float(self.total)
        self.masses = self.by_group(self.joint)
        self.conditionals = self.by_group(masses) / of_groups.astype(float)
        self.rates = None
        if stored["outcome_rates"] is not None:
            self.rates = numbers(stored["outcome_rates"], shape, "the table of outcome rates")
            require(((self.rates >= 0) & (self.rates <= 1)).all(), "a rate is outside [0, 1]")
        self.has_fractions, self.shortfalls = bool(is_fractional), None
        if stored.get("outcome_shortfalls") is not None:
            self.shortfalls = self._shortfalls(stored["outcome_shortfalls"])

    def _shortfalls(self, stored: Any) -> np.ndarray:
        """Each atom's mean of y(1 − y), which is at most what constant outcomes would give."""
        shortfalls = numbers(stored, (len(self.atoms),), "the list of the outcomes' shortfalls")
        if self.rates is None or not self.has_fractions:
            raise Flaw("only fractional outcomes have shortfalls")
        room = (self.joint * (self.rates * (1 - self.rates) + TOLERANCE - shortfalls)).sum(axis=0)
        require((shortfalls >= 0).all() and (room >= 0).all(), "a shortfall does not fit the rates")
        return shortfalls

    @cached_property
    def distances(self) -> np.ndarray:
        """The total variation between each pair of groups."""
        laws = np.ascontiguousarray(self.conditionals.T)
        return np.array([np.abs(laws - law).sum(axis=1) / 2 for law in laws])

    @property
    def tv(self) -> float:
        return float(self.distances.max())

    def outcome_shares(self) -> list[np.ndarray]:
        """P(S = s, Y = y) at the observed rates, for y = 0 and y = 1."""
        if self.rates is None:
            raise Flaw("Q has no outcome rates")
        weights, rates = self.weights, self.rates
        of_atoms = self._totals(lambda at: Rationals.of(weights[at]) * Rationals.of(rates[at]))
        positive = self.by_group(of_atoms[None])[0] / self.total
        return [self.exact_shares - positive, positive]

    def _totals(self, rows: Callable[[slice], Rationals]) -> np.ndarray:
        """Each atom's exact sum over the contexts."""
        sums = (rows(chunk).sum(axis=0).fractions()[0] for chunk in in_chunks(*self.weights.shape))
        return sum(sums, np.full(len(self.atoms), Fraction(0)))

    def by_group(self, table: np.ndarray) -> np.ndarray:
        if not self.overlaps:
            return table
        holds = [(self.members == s).any(axis=0) for s in range(len(self.groups))]
        return np.stack([table[:, atoms].sum(axis=1) for atoms in holds], axis=1)


def _members(stored: Any, atoms: int, groups: int) -> np.ndarray:
    require(len(stored) and all(len(family) == atoms for family in stored), "an atom lacks a group")
    families = [positions(family, groups, "group") for family in stored]
    listed = sorted(s for family in families for s in set(family))
    require(listed == list(range(groups)), "the groups are not each in one family")
    return np.array(families)

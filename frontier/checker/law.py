"""Q, from the saved masses alone. They are normalised exactly, whatever they sum to."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from frontier.base.files import Document
from frontier.base.labels import Label, label_from_json
from frontier.checker.entries import numbers, position, require
from frontier.checker.rationals import Rationals


class Law:
    """Overlapping groups are read from their atoms: the sets of groups that people belong to.

    `exact` and `rates` are (contexts, atoms), and `members` gives each atom's group in each family.
    `masses` is Q(x, s) and `conditionals` is Q^s(x), both as (contexts, groups).
    """

    def __init__(self, stored: Document) -> None:
        self.groups = self.atoms = [label_from_json(group) for group in stored["groups"]]
        self.contexts: Sequence[Label] = (
            range(stored["contexts"])
            if isinstance(stored["contexts"], int)
            else [label_from_json(context) for context in stored["contexts"]]
        )
        self.members, self.overlaps = np.arange(len(self.groups))[None], bool(stored.get("atoms"))
        if self.overlaps:
            stored = stored["atoms"]
            self.atoms = [label_from_json(atom) for atom in stored["labels"]]
            self.members = _members(stored["groups"], len(self.atoms), len(self.groups))
        shape = (len(self.contexts), len(self.atoms))
        masses = numbers(stored["masses"], shape, "the table of masses")
        require((masses >= 0).all(), "a mass is negative")
        weights = Rationals.of(masses).numerators
        of_groups = self.by_group(weights)
        require(masses.size and of_groups.sum(axis=0).all(), "a group has no mass")
        self.exact = Rationals(weights, weights.sum())
        self.exact_shares = Rationals(of_groups.sum(axis=0), weights.sum()).fractions()
        self.masses = Rationals(of_groups, weights.sum()).floats()
        self.shares = self.exact_shares.astype(float)
        self.conditionals = (of_groups / of_groups.sum(axis=0)).astype(float)
        self.rates = None
        if stored["outcome_rates"] is not None:
            self.rates = numbers(stored["outcome_rates"], shape, "the table of outcome rates")
            require(((self.rates >= 0) & (self.rates <= 1)).all(), "a rate is outside [0, 1]")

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
        require(self.rates is not None, "Q has no outcome rates")
        of_atoms = (self.exact * Rationals.of(self.rates)).sum(axis=0).fractions()
        positive = self.by_group(of_atoms)[0]
        return [self.exact_shares - positive, positive]

    def by_group(self, table: np.ndarray) -> np.ndarray:
        if not self.overlaps:
            return table
        holds = [(self.members == s).any(axis=0) for s in range(len(self.groups))]
        return np.stack([table[:, atoms].sum(axis=1) for atoms in holds], axis=1)


def _members(stored: list[list[int]], atoms: int, groups: int) -> np.ndarray:
    require(stored and all(len(family) == atoms for family in stored), "an atom lacks a group")
    families = [[position(s, groups, "group") for s in family] for family in stored]
    listed = sorted(s for family in families for s in set(family))
    require(listed == list(range(groups)), "the groups are not each in one family")
    return np.array(families)

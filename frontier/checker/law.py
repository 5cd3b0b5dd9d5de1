"""Q, from the saved masses alone. They are normalised exactly, whatever they sum to."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from frontier.checker.entries import numbers, require
from frontier.checker.rationals import Rationals
from frontier.data.labels import Label, label_from_json
from frontier.storage.files import Document


class Law:
    """`exact` and `masses` are Q(x, s), and `conditionals` is Q^s(x), as (contexts, groups)."""

    def __init__(self, stored: Document) -> None:
        self.groups = [label_from_json(group) for group in stored["groups"]]
        self.contexts: Sequence[Label] = (
            range(stored["contexts"])
            if isinstance(stored["contexts"], int)
            else [label_from_json(context) for context in stored["contexts"]]
        )
        shape = (len(self.contexts), len(self.groups))
        masses = numbers(stored["masses"], shape, "the table of masses")
        require((masses >= 0).all(), "a mass is negative")
        require(masses.size and masses.any(axis=0).all(), "a group has no mass")
        weights = Rationals.of(masses).numerators
        self.exact = Rationals(weights, weights.sum())
        self.exact_shares = self.exact.sum(axis=0)[0].fractions()
        self.masses, self.shares = self.exact.floats(), self.exact_shares.astype(float)
        self.conditionals = (weights / weights.sum(axis=0)).astype(float)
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
        positive = (self.exact * Rationals.of(self.rates)).sum(axis=0)[0].fractions()
        return [self.exact_shares - positive, positive]

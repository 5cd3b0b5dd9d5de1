"""The rows behind a Q, as far as a band needs them, and their random halves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frontier.base.labels import Label
from frontier.game.game import Game
from frontier.population.atoms import Atoms, by_group, mean_outcomes
from frontier.population.distribution import Distribution

FEWEST_ROWS = 6  # in each group, for both halves to be likely to hold some of it
MOST_SPLITS = 1_000


@dataclass(frozen=True, eq=False)
class Rows:
    """Sums over the rows in each (context, atom, outcome), of weights and of their squares.

    Where Nature chooses the outcomes, the last axis has one entry.
    """

    masses: np.ndarray
    squares: np.ndarray
    atom_groups: np.ndarray

    @classmethod
    def of(cls, game: Game) -> "Rows":
        atoms = game.distribution.atoms
        masses = atoms.masses[:, :, None]
        if not game.rules.nature.is_free:
            assert atoms.outcome_rates is not None
            masses = masses * np.stack([1 - atoms.outcome_rates, atoms.outcome_rates], axis=-1)
        if atoms.counts is not None:
            return cls(masses, masses / atoms.counts.sum(), atoms.groups)
        squares = atoms.squared_weights
        assert squares is not None
        if game.rules.nature.is_free:
            squares = squares.sum(axis=2, keepdims=True)
        return cls(masses, squares, atoms.groups)

    @cached_property
    def sums(self) -> tuple[np.ndarray, np.ndarray]:
        """Of both tables over the contexts."""
        return np.einsum("xsy->sy", self.masses), np.einsum("xsy->sy", self.squares)

    def by_group(self, table: np.ndarray) -> np.ndarray:
        """One of the two tables as (contexts, groups)."""
        return by_group(np.einsum("xsy->xs", table), self.atom_groups)

    @property
    def laws(self) -> np.ndarray:
        """Q^s(x), as (contexts, groups)."""
        masses = self.by_group(self.masses)
        return masses / masses.sum(axis=0)

    def sizes(self, outcomes: Sequence[int] = ()) -> np.ndarray:
        """Each group's rows, in all or with each of these outcomes. With weights, Kish's count."""
        masses, squares = (
            by_group(sums[[*outcomes]] if outcomes else sums.sum(axis=0)[None], self.atom_groups)
            for sums in (table.T for table in self.sums)
        )
        return (masses**2 / np.maximum(squares, 1e-300)).T

    def halves(self, outcomes: Sequence[int]) -> tuple["Rows", "Rows"] | None:
        """Each row tosses a coin, until both halves hold every group. None if one is too small."""
        if self.sizes(outcomes).min() < FEWEST_ROWS - 1e-6:
            return None
        rng, held = np.random.default_rng(0), self.squares > 0
        # Unequal weights split as that many equal rows would, or a little more unevenly.
        rows = np.maximum(self.masses[held] ** 2 / self.squares[held] + 1e-6, 1).astype(np.int64)
        share = np.zeros_like(self.masses)
        for _ in range(MOST_SPLITS):
            share[held] = rng.binomial(rows, 0.5) / rows
            first, second = self._part(share), self._part(1 - share)
            if min(first.sizes(outcomes).min(), second.sizes(outcomes).min()) > 0:
                return first, second
        return None

    def _part(self, share: np.ndarray) -> "Rows":
        masses = self.masses * share
        total = max(masses.sum(), 1e-150)
        return Rows(masses / total, self.squares * share / total**2, self.atom_groups)


def given_outcomes(game: Game) -> list[int]:
    """Those that some criterion's means are conditional on."""
    return sorted(set(game.payoffs.given_outcome.tolist()) - {-1})


def law_like(
    Q: Distribution, masses: np.ndarray, rates: np.ndarray | None, contexts: list[Label]
) -> Distribution:
    """A law with Q's groups, from (contexts, atoms) tables."""
    families = Q.atoms.groups
    atoms = Atoms(
        labels=Q.atoms.labels, groups=families, masses=masses, outcome_rates=rates, counts=None
    )
    totals = by_group(masses, families)
    if rates is not None:
        rates = mean_outcomes(by_group(masses * rates, families), totals)
    return Distribution(
        masses=totals,
        contexts=contexts,
        groups=Q.groups,
        outcome_rates=rates,
        overlapping_atoms=atoms if Q.overlaps else None,
    )

"""Atoms: the sets of groups that people belong to, and what rows add up to in each.

Groups come in families, one for each sensitive column, and everyone is in one group of each
family. Disjoint groups are a single family, whose atoms are the groups themselves.
"""

from dataclasses import dataclass

import numpy as np

from frontier.base.labels import Label


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Atoms:
    """Q at its finest, with a cell for each context and each set of groups that occurs.

    Attributes
    ----------
    labels : tuple
        The atoms' names, such as ``"Female & Asian"``.
    groups : ndarray of shape (families, atoms)
        Each atom's group in each family, as a position in ``Q.groups``.
    masses : ndarray of shape (contexts, atoms)
        They sum to 1.
    outcome_rates, counts : ndarray of shape (contexts, atoms), or None
        As for Q.
    squared_weights : ndarray of shape (contexts, atoms, 2), or None
        For a weighted sample, the sums over a cell's rows of w²·(1 − y) and of w²·y, where the
        weights w sum to 1. Without outcomes, y is 0.
    outcome_shortfalls : ndarray of shape (atoms,), or None
        The mean of y·(1 − y) in each atom, if some outcome is fractional.
    """

    labels: tuple[Label, ...]
    groups: np.ndarray
    masses: np.ndarray
    outcome_rates: np.ndarray | None
    counts: np.ndarray | None
    squared_weights: np.ndarray | None = None
    outcome_shortfalls: np.ndarray | None = None


def one_family(groups: int) -> np.ndarray:
    """`Atoms.groups` for groups that are disjoint."""
    return np.arange(groups)[np.newaxis]


def by_group(table: np.ndarray, atom_groups: np.ndarray) -> np.ndarray:
    """Add a (contexts, atoms) table up into (contexts, groups)."""
    if len(atom_groups) == 1:
        return table
    members = ((atom_groups == s).any(axis=0) for s in range(atom_groups.max() + 1))
    return np.column_stack([table[:, atoms].sum(axis=1) for atoms in members])


def mean_outcomes(positives: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Each cell's rate, and 0 where it has no mass."""
    return np.divide(positives, masses, out=np.zeros(masses.shape), where=masses > 0).clip(0, 1)

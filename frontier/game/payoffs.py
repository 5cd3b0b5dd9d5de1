"""The criteria's payoffs, concatenated, in the forms that the solver and the learner need."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from frontier.game.criteria import EVERY, OWN, RIVALS, SINGLE, Definition, Tables
from frontier.population.atoms import by_group


class Terms(NamedTuple):
    """All the terms, as plain arrays for compiled code."""

    forms: np.ndarray  # (terms,)
    starts: np.ndarray  # (terms, atoms)
    weights: np.ndarray  # (kinds, terms, atoms, outcomes, actions)


class Factors(NamedTuple):
    """m = played[:, :d] + played[:, d:]·spread + baseline, which keeps regret sparse."""

    played: sparse.csr_array  # a row for each (kind, atom, outcome, action)
    spread: sparse.csr_array
    baseline: sparse.csr_array  # a row for each (kind, atom, outcome)


class Payoffs:
    """Undivided payoffs: they hold no probability, so a learner may see them whatever it knows.

    A mean payoff is the mean of these times `scale`.
    """

    def __init__(
        self, criteria: Sequence[Definition], tables: Tables, *, kinds: int, outcomes: int
    ) -> None:
        payoffs = [criterion.payoff(tables) for criterion in criteria]
        ends = np.cumsum([0] + [len(payoff.given_group) for payoff in payoffs]).tolist()
        placed = [(t, end) for p, end in zip(payoffs, ends, strict=False) for t in p.terms]
        self.shape = (kinds, tables.atom_groups.shape[1], outcomes, tables.actions)
        self.atom_groups = tables.atom_groups
        self.size: int = ends[-1]
        self.slices = [slice(*ends[index : index + 2]) for index in range(len(payoffs))]
        self.measures = [criterion.measure_for(tables) for criterion in criteria]
        self.given_group = np.concatenate([payoff.given_group for payoff in payoffs])
        self.given_outcome = np.concatenate([payoff.given_outcome for payoff in payoffs])
        weights = np.empty((kinds, len(placed), *self.shape[1:]))
        for index, (term, _) in enumerate(placed):
            weights[:, index] = term.weights
        self.terms = Terms(
            forms=np.array([term.form for term, _ in placed], dtype=np.int64),
            starts=np.array([term.starts + end for term, end in placed], dtype=np.int64),
            weights=weights,
        )

    def conditioning_masses(
        self, atom_shares: np.ndarray, outcome_shares: np.ndarray | None = None
    ) -> np.ndarray:
        """What each coordinate is divided by; `outcome_shares` is (atoms, outcomes)."""
        group_shares = by_group(atom_shares[None], self.atom_groups)[0]
        masses = np.where(self.given_group >= 0, group_shares[self.given_group], 1.0)
        if outcome_shares is None:
            return masses
        joint = by_group(outcome_shares.T, self.atom_groups)[self.given_outcome, self.given_group]
        return np.where(self.given_outcome >= 0, joint, masses)

    def violations(self, mean: np.ndarray) -> np.ndarray:
        pairs = zip(self.measures, self.slices, strict=True)
        return np.array([measure.violation(mean[part]) for measure, part in pairs])

    def costs(self, direction: np.ndarray) -> np.ndarray:
        """⟨direction, m⟩ for each (kind, atom, outcome, action)."""
        played, spread, baseline = self.factors
        costs = (played @ np.concatenate([direction, spread @ direction])).reshape(self.shape)
        return costs + (baseline @ direction).reshape(*self.shape[:3], 1)

    def total(self, masses: np.ndarray) -> np.ndarray:
        """Σ mass·m, for masses on each (kind, atom, outcome, action)."""
        sums, actions = np.zeros(self.size), self.shape[3]
        for index, form in enumerate(self.terms.forms):
            weights = self.terms.weights[:, index]
            shares = masses.sum(axis=3, keepdims=True) if form == RIVALS else masses
            for start, moved in zip(
                self.terms.starts[index], (weights * shares).sum(axis=(0, 2)), strict=True
            ):
                width = 1 if form == SINGLE else actions
                sums[start : start + width] += moved if form in (OWN, RIVALS) else moved.sum()
        return sums

    @cached_property
    def factors(self) -> Factors:
        kinds, groups, outcomes, actions = self.shape
        rows = np.arange(np.prod(self.shape)).reshape(self.shape)
        steps = np.arange(actions)
        played, spread, baseline = [], [], []
        extra = 0
        for index, form in enumerate(self.terms.forms):
            weights, starts = self.terms.weights[:, index], self.terms.starts[index, :, None, None]
            if form == EVERY:
                sums = extra + np.arange(groups)[:, None, None]
                played.append((weights, rows, self.size + sums))
                spread.append((np.ones(1), sums, starts + steps))
                extra += groups
            elif form == RIVALS:
                baseline.append((weights, rows // actions, starts + steps))
            else:
                played.append((weights, rows, starts + steps * (form == OWN)))
        return Factors(
            _matrix(played, (rows.size, self.size + extra)),
            _matrix(spread, (extra, self.size)),
            _matrix(baseline, (kinds * groups * outcomes, self.size)),
        )

    @cached_property
    def table(self) -> sparse.csr_array:
        """m, with a row for each (kind, atom, outcome, action)."""
        played, spread, baseline = self.factors
        repeated = baseline[np.arange(played.shape[0]) // self.shape[3]]
        return sparse.csr_array(played[:, : self.size] + played[:, self.size :] @ spread + repeated)


def _matrix(
    pieces: list[tuple[np.ndarray, np.ndarray, np.ndarray]], shape: tuple[int, int]
) -> sparse.csr_array:
    """The sum of (values, rows, columns) pieces, each broadcast together."""
    if not pieces:
        return sparse.csr_array(shape)
    flat = [[array.ravel() for array in np.broadcast_arrays(*piece)] for piece in pieces]
    values, rows, columns = (np.concatenate(arrays) for arrays in zip(*flat, strict=True))
    kept = values != 0
    return sparse.csr_array((values[kept], (rows[kept], columns[kept])), shape=shape)

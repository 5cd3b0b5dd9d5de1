"""The criteria, measured on forecasts that were actually made."""

from dataclasses import dataclass

import numpy as np

from frontier.data.atoms import one_family
from frontier.data.labels import listing
from frontier.data.records import Records
from frontier.game.criteria import BUILT_IN, OWN, PARITY, Definition, Tables, compares_groups
from frontier.game.payoffs import Payoffs

PREDICTIVE_PARITY = "predictive-parity"


class UndefinedError(Exception):
    """A figure that these rows do not define. The message is the reason."""


@dataclass(frozen=True)
class Tally:
    """The rows as masses on (groups, outcomes, actions). A fractional outcome is split in two.

    The actions are the distinct forecasts, and the constants that regret compares them with.
    """

    masses: np.ndarray
    actions: np.ndarray
    bins: np.ndarray | None  # each action's bin, for calibration alone
    groups: tuple
    has_outcomes: bool
    is_fractional: bool

    @classmethod
    def of(
        cls, records: Records, forecasts: np.ndarray, rivals: np.ndarray, bin_count: int | None
    ) -> "Tally":
        Q = records.distribution
        actions, played = np.unique(np.r_[forecasts, rivals], return_inverse=True)
        cells = records.group * np.int64(len(actions)) + played[: len(forecasts)]
        mass = next(
            (w for w in (records.count, records.weight) if w is not None), np.ones(len(cells))
        )
        outcome = np.zeros(len(cells)) if records.outcome is None else records.outcome
        shape = (len(Q.groups), len(actions))
        by_outcome = [
            np.bincount(cells, mass * share, shape[0] * shape[1]).reshape(shape)
            for share in (1 - outcome, outcome)
        ]
        bins = None
        if bin_count:  # the nudge puts 0.3 in [0.3, 0.4), whichever way it was rounded
            bins = np.minimum((actions * bin_count + 1e-9).astype(int), bin_count - 1)
        masses = np.stack(by_outcome, axis=1) / mass.sum()
        return cls(
            masses, actions, bins, Q.groups, records.outcome is not None, Q.fractional_outcomes
        )

    def of_group(self, s: int) -> "Tally":
        masses = self.masses[s : s + 1] / self.masses[s].sum()
        groups = self.groups[s : s + 1]
        return Tally(masses, self.actions, self.bins, groups, self.has_outcomes, self.is_fractional)

    def violation(self, name: str) -> float:
        if len(self.groups) < 2 and (name == PREDICTIVE_PARITY or compares_groups(name)):
            raise UndefinedError("it compares groups, and there is only one")
        if name == PREDICTIVE_PARITY:
            return float(np.ptp(self.precisions()))
        return BUILT_IN[name].measure_for(len(self.groups)).violation(self.mean(BUILT_IN[name]))

    def mean(self, criterion: Definition) -> np.ndarray:
        if criterion.name != PARITY:
            self.require_outcomes()
        if self.is_fractional and not criterion.affine:
            raise UndefinedError("it needs outcomes that are 0 or 1, and these are fractional")
        outcomes = np.array([[0.0], [1.0]])
        reward = -((self.actions - outcomes) ** 2)
        tables = Tables(
            one_family(len(self.groups)), len(self.actions), self.actions, outcomes, reward
        )
        payoffs, shares = Payoffs([criterion], tables, kinds=1, outcomes=2), self.masses.sum(axis=2)
        divisors = payoffs.conditioning_masses(shares.sum(axis=1), shares)
        for empty in np.flatnonzero(divisors == 0):
            group, outcome = self.groups[payoffs.given_group[empty]], payoffs.given_outcome[empty]
            raise UndefinedError(f"group {listing([group])} has no row with outcome {outcome}")
        mean = payoffs.total(self.masses[None]) / divisors
        if self.bins is not None and (payoffs.terms.forms == OWN).all():
            return np.concatenate(
                [np.bincount(self.bins, row) for row in mean.reshape(-1, len(self.bins))]
            )
        return mean

    def precisions(self) -> np.ndarray:
        """P(Y = 1 | decision 1, S = s), where a forecast is the chance of decision 1."""
        self.require_outcomes()
        decided = self.masses @ self.actions
        for s in np.flatnonzero(decided.sum(axis=1) == 0):
            raise UndefinedError(f"group {listing([self.groups[s]])} never gets decision 1")
        return decided[:, 1] / decided.sum(axis=1)

    def require_outcomes(self) -> None:
        if not self.has_outcomes:
            raise UndefinedError("it needs outcomes, and none were given")

    def chance_calibration(self, rows: int | None, *, by_group: bool) -> float:
        """The mean calibration error if each outcome were drawn from its own forecast."""
        if rows is None:
            raise UndefinedError("weights give no sample size")
        if self.is_fractional:
            raise UndefinedError("it assumes outcomes that are 0 or 1, and these are fractional")
        counts = np.rint(self.masses.sum(axis=1) * rows).astype(np.int64)
        counts = counts if by_group else counts.sum(axis=0, keepdims=True)
        bins = np.arange(len(self.actions)) if self.bins is None else self.bins
        groups, actions = np.nonzero(counts)
        sizes, chances = counts[groups, actions], self.actions[actions]
        cells, totals = groups * (bins.max() + 1) + bins[actions], counts.sum(axis=1)[groups]
        rng, errors = np.random.default_rng(0), []
        for _ in range(int(np.clip(2e7 / len(sizes), 20, 1000))):
            residuals = (sizes * chances - rng.binomial(sizes, chances)) / totals
            errors.append(np.abs(np.bincount(cells, residuals)).sum())
        return float(np.mean(errors))

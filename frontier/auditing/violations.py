"""The criteria, measured on forecasts that were actually made."""

from dataclasses import dataclass, replace

import numpy as np

from frontier.auditing.calibration import Edges, bins_of
from frontier.auditing.gaps import PREDICTIVE_PARITY
from frontier.auditing.scores import Scored, UndefinedError
from frontier.base.errors import InputError, option
from frontier.base.labels import Label, listing
from frontier.base.limits import MAX_TABLE
from frontier.game.criteria import (
    BUILT_IN,
    PARITY,
    RIVALS,
    Criterion,
    Definition,
    Tables,
    compares_groups,
    define,
)
from frontier.game.payoffs import Payoffs
from frontier.population.atoms import one_family
from frontier.population.records import Records

_OUTCOMES = np.array([[0.0], [1.0]])


@dataclass(frozen=True, eq=False)
class Tally:
    """The rows' sums, as (atoms, outcomes, bins). A fractional outcome is split in two.

    Payoffs are linear in the forecast and the reward. So a bin can play the part of an action,
    with its rows' means for those, and only calibration depends on the bins.
    """

    masses: np.ndarray
    forecasts: np.ndarray
    rewards: np.ndarray
    rivals: np.ndarray  # the constant forecasts that regret compares with
    groups: tuple[Label, ...]
    atom_groups: np.ndarray
    rows: Scored

    @classmethod
    def of(cls, rows: Scored, edges: Edges, grid: np.ndarray) -> "Tally":
        bins, (families, atoms) = bins_of(rows.forecast, edges), rows.atom_groups.shape
        width = int(bins.max()) + 1
        if 4 * families * atoms * width > MAX_TABLE:
            raise InputError(
                f"The forecasts fill {width:,} calibration bins, which is too many for so many "
                f"groups. Ask for fewer with {option('calibration_bins')}."
            )
        outcome = np.zeros(len(bins)) if rows.outcome is None else rows.outcome
        masses = rows.mass / rows.mass.sum() * np.array([1 - outcome, outcome])
        cells = ((rows.atom * 2 + np.array([[0], [1]])) * width + bins).ravel()

        def total(values: np.ndarray | float) -> np.ndarray:
            sums = np.bincount(cells, (masses * values).ravel(), atoms * 2 * width)
            return sums.reshape(atoms, 2, width)

        sums = total(1.0), total(rows.forecast), total(-((rows.forecast - _OUTCOMES) ** 2))
        return cls(*sums, _rivals(rows, grid), rows.groups, rows.atom_groups, rows)

    def of_group(self, s: int) -> "Tally":
        members = (self.atom_groups == s).any(axis=0)
        share = self.masses[members].sum()
        sums = {
            name: getattr(self, name)[members].sum(axis=0, keepdims=True) / share
            for name in ("masses", "forecasts", "rewards")
        }
        return replace(self, **sums, groups=self.groups[s : s + 1], atom_groups=one_family(1))

    def violation(self, name: str) -> float:
        if name == PREDICTIVE_PARITY or compares_groups(name):
            _require_two(self.groups)
        if name == PREDICTIVE_PARITY:
            return float(np.ptp([self.of_group(s).precision() for s in range(len(self.groups))]))
        return BUILT_IN[name].measure_for(len(self.groups)).violation(self._mean(BUILT_IN[name]))

    def _mean(self, criterion: Definition) -> np.ndarray:
        if criterion.name != PARITY:
            self.rows.outcomes(whole=not criterion.affine)
        # The rivals are further actions, which nobody played.
        masses = self._with_rivals(self.masses, 0.0)
        divisors = np.where(self.masses > 0, self.masses, 1.0)
        forecasts = self._with_rivals(self.forecasts / divisors, self.rivals)
        rewards = self._with_rivals(self.rewards / divisors, -((self.rivals - _OUTCOMES) ** 2))
        tables = Tables(self.atom_groups, masses.shape[2], forecasts, _OUTCOMES, rewards)
        payoffs, shares = Payoffs([criterion], tables, kinds=1, outcomes=2), masses.sum(axis=2)
        given = payoffs.conditioning_masses(shares.sum(axis=1), shares)
        for empty in np.flatnonzero(given == 0):
            group, outcome = self.groups[payoffs.given_group[empty]], payoffs.given_outcome[empty]
            raise UndefinedError(f"group {listing([group])} has no row with outcome {outcome}")
        mean = payoffs.total(masses[None]) / given
        if RIVALS in payoffs.terms.forms:
            return mean.reshape(-1, tables.actions)[:, -len(self.rivals) :].ravel()
        return mean

    def _with_rivals(self, table: np.ndarray, values: np.ndarray | float) -> np.ndarray:
        shape = (*table.shape[:2], len(self.rivals))
        return np.concatenate([table, np.broadcast_to(values, shape)], axis=2)

    def outcome_rate(self) -> float:
        self.rows.outcomes()
        return self.masses[:, 1].sum()

    def forecast_given(self, outcome: int) -> float:
        self.rows.outcomes()
        if self.rows.is_fractional or not self.masses[:, outcome].any():
            raise UndefinedError(f"it needs rows whose outcome is {outcome}, and none fractional")
        return self.forecasts[:, outcome].sum() / self.masses[:, outcome].sum()

    def precision(self) -> float:
        """P(Y = 1 | decision 1), where a forecast is the chance of decision 1."""
        self.rows.outcomes()
        if not self.forecasts.any():
            raise UndefinedError(f"group {listing(self.groups)} never gets decision 1")
        return self.forecasts[:, 1].sum() / self.forecasts.sum()


def _rivals(rows: Scored, grid: np.ndarray) -> np.ndarray:
    """Of the grid and the forecasts made, those beside an outcome rate: no other can be best."""
    if rows.outcome is None:
        return grid[:1]
    each, candidates = rows.by_group, np.union1d(rows.forecast, grid)
    rates = np.bincount(each.atom, each.mass * each.outcomes()) / np.bincount(each.atom, each.mass)
    above = np.searchsorted(candidates, [*rates, np.average(rows.outcome, weights=rows.mass)])
    return np.unique(candidates.take([above - 1, above], mode="clip"))


def _require_two(groups: tuple[Label, ...]) -> None:
    if len(groups) < 2:
        raise UndefinedError("it compares groups, and there is only one")


def own_violation(criterion: Criterion, rows: Scored, records: Records) -> float:
    """The violation of a user's criterion. Its payoff is called once for each distinct row."""
    if compares_groups(criterion):
        _require_two(rows.groups)
    columns = np.column_stack([rows.forecast, rows.outcomes(whole=True), rows.context, rows.atom])
    distinct, alike = np.unique(columns, axis=0, return_inverse=True)
    contexts, atoms = records.encoder.contexts, records.grouping.atoms
    values = [
        criterion.payoff(a, int(y), contexts[int(x)], atoms[int(s)])
        for a, y, x, s in distinct.tolist()
    ]
    payoffs = _checked_payoffs(values, criterion)
    masses, atom = np.bincount(alike.ravel(), rows.mass), distinct[:, 3].astype(np.int64)
    members = [np.ones(len(atom), dtype=bool)]
    if criterion.by_group:
        members = [(rows.atom_groups == s).any(axis=0)[atom] for s in range(len(rows.groups))]
    means = np.column_stack([np.average(payoffs[m], axis=0, weights=masses[m]) for m in members])
    unused = np.zeros(1)
    tables = Tables(rows.atom_groups, 1, unused, unused, unused, {criterion.name: means})
    return define(criterion, tables).measure.violation(means.ravel())


def _checked_payoffs(values: list, criterion: Criterion) -> np.ndarray:
    what = f"The payoff of {criterion.name!r}"
    try:
        payoffs = np.array(values, dtype=float).reshape(len(values), -1)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must give numbers, as many at every call.") from error
    if not payoffs.size or not np.isfinite(payoffs).all():
        raise InputError(f"{what} must give finite numbers.")
    if criterion.measure == "range" and not criterion.by_group and payoffs.shape[1] == 1:
        raise InputError(f"{what} is one number, whose range is always 0. Add by_group=True.")
    return payoffs

"""A sample: each row's context, group and outcome."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option, spelled
from frontier.base.labels import listing
from frontier.base.paths import PathLike
from frontier.population.atoms import Atoms, mean_outcomes
from frontier.population.encoder import Encoder
from frontier.population.features import bins_of, read_contexts
from frontier.population.fineness import excess_of
from frontier.population.learning import learn_contexts
from frontier.population.observations import Observations, observed
from frontier.population.sampling import is_survey
from frontier.population.screening import refuse_numbered_people, screened
from frontier.tables import checks
from frontier.tables.columns import Table
from frontier.tables.files import table_from_file
from frontier.tables.options import TableOptions, learning

AS_ARGUMENTS: dict[str, Any] = {"outcome": "y_true", "count": "counts", "weight": "sample_weight"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample(Observations):
    """Observations with their contexts. `mass` leaves out what went to learn those."""

    context: np.ndarray  # index into encoder.contexts
    encoder: Encoder

    @staticmethod
    def of(
        rows: Observations, encoder: Encoder, context: np.ndarray, notices: list[str]
    ) -> "Sample":
        told = dict.fromkeys([*rows.notices, *notices])  # a column may be a group and a feature
        rows = replace(rows, features=[], notices=tuple(told))
        return Sample(**vars(rows), encoder=encoder, context=context)

    @cached_property
    def cell(self) -> np.ndarray:
        return self.context.astype(np.intp) * len(self.grouping.atoms) + self.group

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sums of the rows' values, as (contexts, atoms)."""
        shape = len(self.encoder.contexts), len(self.grouping.atoms)
        checks.check_cells(shape[0], max(shape[1], len(self.grouping.groups)))
        return np.bincount(self.cell, values, shape[0] * shape[1]).reshape(shape)

    def added_up(self) -> Atoms:
        totals = checks.mass_table(self.total(self.mass), "The rows' masses", checks.check_cells)
        rates = None
        if self.outcome is not None:
            rates = mean_outcomes(self.total(self.outcome * self.mass), totals)
        return Atoms(
            labels=self.grouping.atoms,
            groups=self.grouping.atom_groups,
            masses=totals / totals.sum(),
            outcome_rates=rates,
            counts=checks.count_table(totals, checks.check_cells) if self.weight is None else None,
            squared_weights=self._squared_weights(),
            outcome_shortfalls=self._shortfalls(totals.sum(axis=0)),
        )

    def _squared_weights(self) -> np.ndarray | None:
        if self.weight is None or not is_survey(self.context, self.group, self.outcome):
            return None
        squares, y = (self.mass / self.mass.sum()) ** 2, 0 if self.outcome is None else self.outcome
        return np.stack([self.total(squares * (1 - y)), self.total(squares * y)], axis=-1)

    def _shortfalls(self, masses: np.ndarray) -> np.ndarray | None:
        if self.outcome is None or not self.has_fractional_outcomes():
            return None
        sums = np.bincount(self.group, self.mass * self.outcome * (1 - self.outcome), len(masses))
        return mean_outcomes(sums, masses)

    def has_fractional_outcomes(self) -> bool:
        y = self.outcome
        return y is not None and bool(self.mass[(y > 0) & (y < 1)].any())


def sample_from_file(path: PathLike, options: TableOptions) -> Sample:
    return sample_of(table_from_file(path, options), options)


def sample_from_data(
    X: Any,
    groups: Any,
    outcomes: Any,
    forecasts: Any,
    counts: Any,
    weights: Any,
    options: TableOptions,
) -> Sample:
    from frontier.tables.arrays import table_from_data  # it imports pandas, which files do without

    with spelled(**AS_ARGUMENTS):
        return sample_of(table_from_data(X, groups, outcomes, forecasts, counts, weights), options)


def sample_of(table: Table, options: TableOptions) -> Sample:
    return with_contexts(screened(observed(table, options), table), options, [])


def with_contexts(rows: Observations, options: TableOptions, notices: list[str]) -> Sample:
    """The rows in the contexts that they themselves define. `notices` join their own.

    Unless the options say, contexts are raw, or learned if raw ones would be too fine.
    """
    excess = None
    if options.learn_contexts is None and not options.asks_to_learn:
        unbinned = [feature for feature in rows.features if bins_of(feature, options) is None]
        is_cut = len(unbinned) < len(rows.features)
        excess = excess_of(replace(rows, features=unbinned), options.keep_case)
        for feature in unbinned:
            refuse_numbered_people(feature, rows, are_learned=bool(excess) and not is_cut)
        if excess and is_cut:  # learned cells would not be the bins that were asked for
            raise InputError(
                f"The features with no bins, {listing([one.name for one in unbinned])}, alone make "
                f"{excess}. Cut or drop those too, leave out {option('bins')} so that contexts are "
                f"learned, or keep the raw contexts with {learning(False)}."
            )
    encoder: Encoder
    if options.asks_to_learn or excess:
        encoder, context, mass = learn_contexts(rows, options, notices, excess)
        rows = replace(rows, mass=mass)
    else:
        encoder, context = read_contexts(rows.features, rows.mass, options, notices)
    return Sample.of(rows, encoder, context, notices)

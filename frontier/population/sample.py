"""A sample: each row's context, group and outcome."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.errors import spelled
from frontier.base.paths import PathLike
from frontier.population.atoms import Atoms, mean_outcomes
from frontier.population.encoder import Encoder
from frontier.population.features import read_contexts, seen_notices
from frontier.population.learning import learn_contexts
from frontier.population.observations import Observations, observed
from frontier.tables import checks
from frontier.tables.columns import Table
from frontier.tables.files import table_from_file
from frontier.tables.options import TableOptions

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

    @property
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
        )

    def has_fractional_outcomes(self) -> bool:
        return self.outcome is not None and bool(self.mass[self.outcome % 1 > 0].any())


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
    rows = observed(table, options)
    return with_contexts(rows, options, seen_notices(table))


def with_contexts(rows: Observations, options: TableOptions, notices: list[str]) -> Sample:
    """The rows in the contexts that they themselves define. `notices` join their own."""
    if options.learn_contexts is None:
        encoder, context = read_contexts(rows.features, rows.mass, options, notices)
    else:
        encoder, context, mass = learn_contexts(rows, options, notices)
        rows = replace(rows, mass=mass)
    return Sample.of(rows, encoder, context, notices)

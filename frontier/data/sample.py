"""From a table's columns to a sample: each row's context, group and outcome."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.data import checks
from frontier.data.atoms import Atoms, mean_outcomes
from frontier.data.cleaning import (
    dropped,
    read_counts,
    read_masses,
    read_outcomes,
    required_numbers,
)
from frontier.data.columns import Table
from frontier.data.encoder import Encoder
from frontier.data.features import read_contexts
from frontier.data.files import table_from_file
from frontier.data.groups import Grouping, group_rows, read_groups
from frontier.data.options import TableOptions
from frontier.data.totals import check_subtotals
from frontier.errors import InputError, option, spelled
from frontier.storage.files import PathLike


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    """The rows that were kept, in the table's order. Each array has one entry for each row."""

    context: np.ndarray  # index into encoder.contexts
    group: np.ndarray  # index into grouping.atoms, which are the groups unless those overlap
    outcome: np.ndarray | None
    forecast: np.ndarray | None
    count: np.ndarray | None
    weight: np.ndarray | None  # as given, not normalised
    line: np.ndarray  # the line in the file from 1, or the position in memory from 0
    encoder: Encoder
    grouping: Grouping
    name: str
    notices: tuple[str, ...]
    mass: np.ndarray  # what each row adds to Q: its count, or its weight on a safe scale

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
    return _sample(table_from_file(path, options), options)


def sample_from_data(
    X: Any,
    groups: Any,
    outcomes: Any,
    forecasts: Any,
    counts: Any,
    weights: Any,
    options: TableOptions,
) -> Sample:
    from frontier.data.arrays import table_from_data  # it imports pandas, which files do without

    with spelled(outcome="y_true", count="counts", weight="sample_weight"):
        return _sample(table_from_data(X, groups, outcomes, forecasts, counts, weights), options)


def _sample(table: Table, options: TableOptions) -> Sample:
    if table.count and table.weight:
        raise InputError(
            "Give counts or weights, not both. If each record has a weight, multiply the two "
            "columns and give the product as the weight."
        )
    if options.positive is not None and not table.outcome:
        raise InputError(f"A positive label needs outcomes: add {option('outcome')}.")
    lines, notices = table.group[0].lines, list(table.notices)
    if not len(lines):
        raise InputError("The table has no rows of data.")

    keep = np.ones(len(lines), dtype=bool)
    labels = read_groups(table.group, keep, options, notices)
    outcome = None
    if table.outcome:
        outcome = read_outcomes(table.outcome, options, notices)
        keep &= ~dropped(keep & np.isnan(outcome), table.outcome, "outcome", options, notices)
        outcome = outcome[keep]
    if not keep.any():
        raise InputError("No row is left once those with missing values are dropped.")
    grouping, group = group_rows(table.group, labels, keep, options.overlap)

    count = read_counts(table.count.take(keep)) if table.count else None
    weight = read_masses(table.weight.take(keep), "a weight") if table.weight else None
    forecast = required_numbers(table.forecast.take(keep), "a forecast") if table.forecast else None
    mass = count if weight is None else checks.scaled(weight)
    features = [column.take(keep) for column in table.features]
    for column in table.group:
        check_subtotals(column.take(keep), mass, features[0].codes if features else None, notices)
    for column in features:
        check_subtotals(column, mass, group, notices)
    encoder, context = read_contexts(features, len(group), mass, options, notices)
    return Sample(
        context=context,
        group=group,
        outcome=outcome,
        forecast=forecast,
        count=count,
        weight=weight,
        line=lines[keep],
        encoder=encoder,
        grouping=grouping,
        mass=np.ones(len(group), dtype=np.int8) if mass is None else mass,
        name=table.name,
        notices=tuple(dict.fromkeys(notices)),  # a column may be both a group and a feature
    )

"""From a table's columns to a sample: each row's context, group and outcome."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from frontier.data import checks
from frontier.data.atoms import Atoms, mean_outcomes
from frontier.data.cleaning import dropped
from frontier.data.columns import Table, require_columns
from frontier.data.encoder import Encoder
from frontier.data.features import read_contexts, tell_if_seen
from frontier.data.files import table_from_file
from frontier.data.groups import Grouping, group_rows, read_groups
from frontier.data.learning import Rows, learn_contexts
from frontier.data.numbers import read_counts, read_masses
from frontier.data.options import TableOptions
from frontier.data.outcomes import read_forecasts, read_outcomes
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
    forecast_dtype: np.dtype  # the precision that the forecasts came in
    forecast_is_label: bool  # whether they were written like the outcomes, and read by `positive`
    count: np.ndarray | None
    weight: np.ndarray | None  # as given, not normalised
    line: np.ndarray  # the line in the file from 1, or the position in memory from 0
    encoder: Encoder
    grouping: Grouping
    name: str
    notices: tuple[str, ...]
    mass: np.ndarray  # its part in Q: its count or scaled weight, less what went to learn contexts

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
    from frontier.data.arrays import table_from_data  # it imports pandas, which files do without

    with spelled(outcome="y_true", count="counts", weight="sample_weight"):
        return sample_of(table_from_data(X, groups, outcomes, forecasts, counts, weights), options)


def sample_of(table: Table, options: TableOptions) -> Sample:
    _check(table, options)
    lines, notices = table.group[0].lines, list(table.notices)
    keep = np.ones(len(lines), dtype=bool)
    labels = read_groups(table.group, keep, options, notices, table.count or table.weight)
    outcome = None
    if table.outcome:
        outcome = read_outcomes(table.outcome, options, notices)
        keep &= ~dropped(keep & np.isnan(outcome), table.outcome, "outcome", options, notices)
        outcome = outcome[keep]
    if not keep.any():
        raise InputError("No row is left once those with missing values are dropped.")
    grouping, group = group_rows(table.group, labels, keep, options.overlap)

    forecast, is_label = None, False
    if table.forecast:
        forecast, is_label = read_forecasts(
            table.forecast.take(keep), table.outcome, options, notices
        )
    if options.positive is not None and not (table.outcome or is_label):
        raise InputError(f"A positive label needs outcomes: add {option('outcome')}.")
    count = read_counts(table.count.take(keep)) if table.count else None
    weight = read_masses(table.weight.take(keep), "a weight") if table.weight else None
    mass = row_masses(len(group), count, weight)
    features = [column.take(keep) for column in table.features]
    sums = mass if table.count or table.weight else None
    for column in table.group:
        check_subtotals(column.take(keep), sums, features[0].codes if features else None, notices)
    for column in features:
        check_subtotals(column, sums, group, notices)
    tell_if_seen(table, notices)

    if options.learn_contexts is None:
        encoder, context = read_contexts(features, mass, options, notices)
    else:
        rows = Rows(features, grouping, group, outcome, mass)
        encoder, context, mass = learn_contexts(rows, options, notices)
    return Sample(
        context=context,
        group=group,
        outcome=outcome,
        forecast=forecast,
        forecast_dtype=table.forecast.precision if table.forecast else np.dtype(float),
        forecast_is_label=is_label,
        count=count,
        weight=weight,
        line=lines[keep],
        encoder=encoder,
        grouping=grouping,
        mass=mass,
        name=table.name,
        notices=tuple(dict.fromkeys(notices)),  # a column may be both a group and a feature
    )


def row_masses(rows: int, count: np.ndarray | None, weight: np.ndarray | None) -> np.ndarray:
    if weight is not None:
        return checks.scaled(weight)
    return np.ones(rows, dtype=np.int64) if count is None else count


def _check(table: Table, options: TableOptions) -> None:
    if table.count and table.weight:
        raise InputError(
            "Give counts or weights, not both. If each record has a weight, multiply the two "
            "columns and give the product as the weight."
        )
    if not len(table.group[0].lines):
        raise InputError("The table has no rows of data.")
    if options.estimator is not None and options.learn_contexts is None:
        raise InputError(f"An estimator learns contexts, so add {option('learn_contexts', 20)}.")
    if isinstance(options.bins, Mapping):
        names = [column.name for column in table.features + table.group]
        advice = "Only features and sensitive columns can be binned."
        require_columns(list(map(str, options.bins)), names, advice)

"""From a table's columns to checked rows, which have groups and outcomes but no contexts yet."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from frontier.base.errors import InputError, option
from frontier.base.labels import plain_label
from frontier.population.atoms import by_group
from frontier.population.binning import Edges
from frontier.population.groups import Grouping, group_edges, group_rows, read_groups
from frontier.tables import checks
from frontier.tables.cleaning import dropped
from frontier.tables.columns import Table, require_columns
from frontier.tables.features import Feature
from frontier.tables.meaning import table_as_meant
from frontier.tables.numbers import read_counts, read_masses
from frontier.tables.options import TableOptions, as_list
from frontier.tables.outcomes import read_forecasts, read_outcomes
from frontier.tables.totals import refuse_closing_total, refuse_subtotals


@dataclass(frozen=True)
class Coding:
    """How groups and outcomes were read."""

    group_columns: tuple[str, ...]
    group_edges: tuple[Edges | None, ...]  # for each of them; None where it is not binned
    overlap: bool
    positive: Any


@dataclass(frozen=True, eq=False, kw_only=True)
class Observations:
    """The rows that were kept, in the table's order. Each array has one entry for each row."""

    features: list[Feature]
    group: np.ndarray  # index into grouping.atoms, which are the groups unless those overlap
    outcome: np.ndarray | None
    forecast: np.ndarray | None
    forecast_is_label: bool  # whether they were written like the outcomes, and read by `positive`
    count: np.ndarray | None
    weight: np.ndarray | None  # as given, not normalised
    mass: np.ndarray  # its part in Q: its count, or its scaled weight
    line: np.ndarray  # the line in the file from 1, or the position in memory from 0
    grouping: Grouping
    coding: Coding
    name: str
    notices: tuple[str, ...]

    @property
    def records(self) -> np.ndarray:
        """How many records each row stands for."""
        return self.mass if self.weight is None else (self.mass > 0).astype(np.int64)

    def group_sizes(self) -> np.ndarray:
        by_atom = np.bincount(self.group, self.records, len(self.grouping.atoms))
        return by_group(by_atom[np.newaxis], self.grouping.atom_groups)[0].astype(np.int64)

    def part(self, records: np.ndarray) -> "Observations":
        """So many of each row's records. A row that is left with none goes."""
        keep = records > 0
        arrays = {name: x[keep] for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        if self.count is not None:
            arrays["count"] = arrays["mass"] = records[keep]
        features = [feature.take(keep) for feature in self.features]
        return replace(self, features=features, **arrays)  # type: ignore[arg-type]


def observed(table: Table, options: TableOptions, used: np.ndarray | None = None) -> Observations:
    """The one way from a table to rows, for every command.

    `used` is the share of each row that may decide the bins of a sensitive column.
    """
    _check(table, options)
    table = table_as_meant(table, options.read_as, options.keep_case)
    for column in table.group + table.features:
        refuse_closing_total(column)
    lines, notices = table.group[0].lines, list(table.notices)
    keep = np.ones(len(lines), dtype=bool)
    edges = group_edges(table, options, used)
    labels = read_groups(table.group, edges, keep, options, notices)
    outcome = None
    if table.outcome:
        outcome = read_outcomes(table.outcome, options, notices)
        if not options.keeps_missing_outcomes:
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
    if table.count or table.weight:
        sensitive = [column.take(keep) for column in table.group]
        labelled = (
            [table.outcome.take(keep)] if table.outcome and options.positive is not None else []
        )
        refuse_subtotals([*sensitive, *features, *labelled], mass, len(sensitive))
    ones = as_list(options.positive)
    positive = plain_label(ones if len(ones) > 1 else next(iter(ones), None))
    return Observations(
        features=list(map(Feature, features)),
        group=group,
        outcome=outcome,
        forecast=forecast,
        forecast_is_label=is_label,
        count=count,
        weight=weight,
        mass=mass,
        line=lines[keep],
        grouping=grouping,
        coding=Coding(tuple(c.name for c in table.group), edges, bool(options.overlap), positive),
        name=table.name,
        notices=tuple(notices),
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
    if options.estimator is not None and options.learn_contexts is False:
        raise InputError(f"An estimator learns contexts: drop it, or {option('learn_contexts')}.")
    if isinstance(options.bins, Mapping):
        names = [column.name for column in table.features + table.group]
        advice = "Only features and sensitive columns can be binned."
        require_columns(list(map(str, options.bins)), names, advice)
